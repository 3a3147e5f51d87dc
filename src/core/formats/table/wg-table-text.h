/* The lines of a text file that are not blank or comments. The first ones can be looked at before
 * they are read. */
#pragma once

#include "base/wg-fields.h"
#include "formats/table/wg-table-values.h"

typedef struct
{
  int64_t number;
  char text[];
} WgTableLine;

typedef struct
{
  WgFile *file;
  GPtrArray *sample; /* of WgTableLine; never empty */
  char separator;    /* from a first line such as "sep=;", or 0 */

  /* Of WgTableLine: the comments passed so far, up to a limit. The caller may empty it. */
  GPtrArray *comments;

  WgStore *store;
  WgLines *lines;
  guint n_replayed;
  int64_t comment_bytes;
  GRegex *scalar_call;
  char *unwrapped;
} WgTableText;

WgTableText *wg_table_text_new (WgFile *file, WgStore *store, GError **error);
void wg_table_text_free (WgTableText *self);

/* Passes over the first @count lines of the sample. */
void wg_table_text_skip (WgTableText *self, guint count);

/* Sets @line, which the caller may change and which lasts until the next call, or NULL at the end.
 */
gboolean wg_table_text_next (WgTableText *self, char **line, int64_t *number, GError **error);

/* The two ways to read the text. Each adds to @values, and to @shape, an array of int64_t. */

/* Rows of fields, as in CSV. */
gboolean wg_table_read_rows (WgTableText *text, WgTableValues *values, GArray *shape,
                             GError **error);

/* Nested brackets: JSON, or an array as Python, NumPy or PyTorch prints it. */
gboolean wg_table_is_printed_array (const WgTableText *text);
gboolean wg_table_read_printed_array (WgTableText *text, WgTableValues *values, GArray *shape,
                                      GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgTableText, wg_table_text_free)
