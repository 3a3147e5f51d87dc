/* Reads a text table, or a printed array, as one tensor. */
#include "formats/table/wg-table-text.h"

static gboolean
read_text (WgFile *file, WgStore *store, WgTableValues *values, GArray *shape, GError **error)
{
  g_autoptr (WgTableText) text = wg_table_text_new (file, store, error);

  if (text == NULL)
    return FALSE;
  if (wg_table_is_printed_array (text))
    return wg_table_read_printed_array (text, values, shape, error);
  return wg_table_read_rows (text, values, shape, error);
}

/* Reads the values as @element, and sets @needed to the type that holds them all exactly. The
 * tensor is listed only if the two are the same. */
static gboolean
read_as (WgFile *file, WgStore *store, WgElement element, WgElement *needed, GError **error)
{
  g_autoptr (WgTableValues) values = wg_table_values_new (element);
  g_autoptr (GArray) shape = g_array_new (FALSE, FALSE, sizeof (int64_t));

  if (!read_text (file, store, values, shape, error)
      || !wg_table_values_choose_element (values, needed, error))
    return FALSE;
  if (*needed != element)
    return TRUE;

  g_autofree char *name = wg_file_dup_stem (file);
  WgSource *source = wg_table_values_finish (values, shape, error);

  return source != NULL && wg_file_add (file, name, source, error);
}

/* Nearly every file is float64, so the few that are not are read a second time. */
static gboolean
read_table (WgFile *file, WgStore *store, GError **error)
{
  size_t earlier_notices = file->notice->len;
  WgElement needed;

  if (!read_as (file, store, WG_ELEMENT_FLOAT64, &needed, error))
    return FALSE;
  if (needed == WG_ELEMENT_FLOAT64)
    return TRUE;
  g_string_truncate (file->notice, earlier_notices);
  return read_as (file, store, needed, &needed, error);
}

static gboolean
is_anything (const WgHead *head)
{
  return TRUE;
}

const WgFileFormat wg_file_format_table = {
  .name = "table",
  .flags = WG_FORMAT_BARE_ARRAY,
  .matches = is_anything,
  .signature = WG_SIGNATURE_NONE,
  .read = read_table,
};
