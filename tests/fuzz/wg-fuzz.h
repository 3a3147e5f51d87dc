/* What the fuzz targets share. */
#pragma once

#include "formats/wg-file.h"

/* Each fuzz-NAME.c defines this. It returns 0, and aborts on a finding. */
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

/* Opens the bytes, with @magic in place of their first ones, and uses whatever they hold. */
void wg_fuzz_file (const char *magic, const uint8_t *data, size_t size);

/* The same for bytes as they are, as if they were the file at @path. */
void wg_fuzz_file_at (const char *path, GBytes *bytes);

/* Fails unless there is either a result or an error with a message that can be shown. */
void wg_fuzz_check_outcome (const void *result, const GError *error);
