/* Sources and files for the tests of readers and scans. */
#pragma once

#include "formats/wg-file.h"
#include "support/wg-test.h"

/* A row-major source over a copy of @data. */
WgSource *wg_test_source_new (WgElement element, int ndim, const int64_t *shape, const void *data);

/* A vector of @values, rounded to float16 or bfloat16, or left as float32. */
WgSource *wg_test_source_round (WgElement element, int64_t count, const float *values);

/* All of a source's elements, for g_free(). */
double *wg_test_source_read (WgSource *source);

/* Opens bytes as a file named "sample". A negative @length means a string. */
WgFile *wg_test_file_parse (const void *data, gssize length, GError **error);

/* Asserts that the bytes are refused with that code, in a message that holds @words. */
void wg_test_file_refused (const void *data, gssize length, WgErrorCode code, const char *words);

/* Opens a file of tests/fuzz/corpus, which must succeed. */
WgFile *wg_test_file_open_sample (const char *name);

/* The source of an entry that must be readable; not a new reference. */
WgSource *wg_test_file_get_source (const WgFile *file, const char *name);

/* Asserts that an entry has that type, the shape [2, 3, 4] and the values 0 to 23. */
void wg_test_file_assert_ramp (const WgFile *file, const char *name, const char *dtype);
