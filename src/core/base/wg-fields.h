/* Text tables as people save them: any common line ending, separator and decimal mark. */
#pragma once

#include <stdint.h>

#include "base/wg-error.h"

#define WG_MAX_LINE ((int64_t) 32 << 20)

/* Fills @buffer with the @length bytes at @offset. */
typedef gboolean (*WgLinesRead) (void *user_data, int64_t offset, int64_t length, void *buffer,
                                 GError **error);

/* Reads text a line at a time, decoded as base/wg-decoder.h says. */
typedef struct WgLines WgLines;

WgLines *wg_lines_new (int64_t size, WgLinesRead read, void *user_data);

/* Borrows @data. */
WgLines *wg_lines_new_for_data (const char *data, int64_t size);
void wg_lines_free (WgLines *self);

/* Sets @line, which the caller may change and which lasts until the next call, or NULL at the end.
 * A quoted field may span lines. Fails with WG_ERROR_UNSUPPORTED if the data are not text. */
gboolean wg_lines_next (WgLines *self, char **line, GError **error);

/* The number of the line just read, from 1. */
int64_t wg_lines_get_number (const WgLines *self);

/* Cuts @line in place into unquoted, trimmed fields, which replace the contents of @fields. A
 * @separator of ' ' means any run of spaces and tabs. */
void wg_fields_split (char *line, char separator, GPtrArray *fields);

/* Reads a whole field as a number with that decimal @mark ('.' or ','). Digits may be grouped in
 * threes. Also reads the usual spellings of NaN and infinity, and of true and false. */
gboolean wg_fields_parse_number (const char *field, char mark, double *value);

/* Whether a field is empty, or a word such as NA or null, or a spreadsheet's error. */
gboolean wg_fields_is_missing (const char *field);

/* Whether @line starts with #, % or //, other than as a spreadsheet's error such as #REF! does. */
gboolean wg_fields_is_comment (const char *line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgLines, wg_lines_free)
