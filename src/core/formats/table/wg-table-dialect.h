/* Guesses how a text table is laid out, from its first lines. */
#pragma once

#include "formats/table/wg-table-text.h"

typedef struct
{
  char separator; /* given, or 0 to have it guessed; ' ' for any blanks */
  char mark;      /* the decimal mark: '.' or ',' */
  guint n_fields;
  GByteArray *roles; /* a WgColumnRole for each field */
  guint first_row;   /* the lines before it are titles and headers */
} WgDialect;

typedef enum
{
  WG_COLUMN_NUMBERS,
  WG_COLUMN_LABELS,
  WG_COLUMN_INDEX, /* pandas' or R's */
  WG_COLUMN_EMPTY, /* made by a separator at the start or the end of each line */
} WgColumnRole;

/* @lines holds WgTableLine. Tells @file of doubtful choices. The caller frees the roles. */
gboolean wg_dialect_guess (WgDialect *self, const GPtrArray *lines, WgFile *file, GError **error);

/* The separator, the decimal mark and the number of fields alone. */
gboolean wg_dialect_guess_syntax (WgDialect *self, const GPtrArray *lines, GError **error);

/* The fields of a line, in an array that owns a copy of their text. */
typedef struct
{
  char *text;
  GPtrArray *fields;
} WgTableRow;

WgTableRow wg_table_row_split (const WgTableLine *line, char separator);
void wg_table_row_clear (WgTableRow *self);

/* The number of fields, without any empty ones at the end that go beyond @expected. */
guint wg_table_count_fields (const GPtrArray *fields, guint expected);

gboolean wg_table_fail_no_numbers (GError **error);

/* How many more brackets of any kind @text opens than it closes. */
int wg_table_count_open_brackets (const char *text);

/* Refuses a field that looks like data in a column of text. @column counts from 0. */
typedef struct WgLabelCheck WgLabelCheck;

WgLabelCheck *wg_label_check_new (void);
gboolean wg_label_check_field (WgLabelCheck *self, const char *field, guint column, int64_t line,
                               GError **error);
void wg_label_check_free (WgLabelCheck *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgTableRow, wg_table_row_clear)
