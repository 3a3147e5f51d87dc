/* The numbers of a text file: how one is read, and where they are all kept. */
#pragma once

#include "formats/wg-reader.h"

typedef struct
{
  double real;
  double imaginary;
  gboolean is_complex;
} WgTableValue;

/* Reads a whole field as a real number with that decimal @mark, or as a complex one. */
gboolean wg_table_value_parse (const char *field, char mark, WgTableValue *value);

/* A regular expression for a NaN or an infinity among other words. */
#define WG_NONFINITE_WORD "\\b(?i:nan|inf|infinity)\\b"

/* Whether @text has a digit, a NaN or an infinity. */
gboolean wg_table_mentions_number (const char *text);

/* Whether @field is the "..." that stands for the values that a print left out. */
gboolean wg_table_is_ellipsis (const char *field);

/* Fails with a message that shows @field. A @position of 0 is left out of it. */
gboolean wg_table_fail_not_a_number (const char *field, guint position, int64_t line,
                                     GError **error);

/* Keeps values as one element type, and notes whether that type holds them all exactly. */
typedef struct WgTableValues WgTableValues;

WgTableValues *wg_table_values_new (WgElement element);
void wg_table_values_free (WgTableValues *self);

/* Adds @field, which is a number or a missing value. It is field @position of that @line. */
gboolean wg_table_values_add (WgTableValues *self, const char *field, char mark, guint position,
                              int64_t line, GError **error);

/* Sets @element to the type that holds every value so far: float64 if it does. Fails if none does.
 */
gboolean wg_table_values_choose_element (const WgTableValues *self, WgElement *element,
                                         GError **error);

/* The values as a source. Call this only if they were kept as the type that they need. */
WgSource *wg_table_values_finish (WgTableValues *self, const GArray *shape, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgTableValues, wg_table_values_free)
