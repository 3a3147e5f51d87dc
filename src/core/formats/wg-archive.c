/* Reads a zip archive: PyTorch's if it holds a data.pkl, and otherwise NumPy's .npz. */
#include "base/wg-text.h"
#include "formats/folder/wg-folder.h"
#include "formats/pickle/wg-checkpoint.h"

/* Folders, and what macOS adds when it packs one. */
static gboolean
is_clutter (const char *name)
{
  return g_str_has_suffix (name, "/") || g_str_has_prefix (name, "__MACOSX/")
         || g_str_has_suffix (name, ".DS_Store");
}

static gboolean
add_member (WgFile *file, WgZip *zip, int64_t index, const char *prefix, GError **error)
{
  const char *path = wg_zip_get_name (zip, index);
  g_autofree char *key =
      g_strndup (path, strlen (path) - (wg_text_has_extension (path, ".npy") ? 4 : 0));
  g_autofree char *name = wg_join_names (prefix, key);
  g_autoptr (GError) failure = NULL;
  g_autoptr (WgStore) member = wg_zip_open_member (zip, index, &failure);

  if (member == NULL)
    return wg_file_add_unsupported (file, name, NULL, -1, NULL, failure->message, error);
  if (!wg_text_has_extension (path, ".npy") && wg_classify_file (path, member) == WG_FILE_HARMLESS)
    return wg_file_add_text (file, name, NULL, -1, NULL, error);
  return wg_npy_add_member (file, member, name, error);
}

static gboolean
read_npz (WgFile *file, WgZip *zip, const char *prefix, GError **error)
{
  int64_t count = wg_zip_count (zip);
  gboolean has_array = count == 0;

  if (!wg_check_entry_count (count, error))
    return FALSE;
  for (int64_t i = 0; i < count; i++)
    {
      const char *name = wg_zip_get_name (zip, i);

      if (is_clutter (name))
        continue;
      if (!add_member (file, zip, i, prefix, error))
        return FALSE;
      has_array |= wg_text_has_extension (name, ".npy");
    }
  for (guint i = 0; i < file->entries->len; i++)
    has_array |= wg_file_get_entry (file, i)->source != NULL;
  if (has_array)
    return TRUE;
  if (wg_zip_find (zip, "xl/workbook.xml") >= 0 || wg_zip_find (zip, "content.xml") >= 0)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("Spreadsheets are not supported. Save the sheet as CSV."));
  return wg_fail (
      error, WG_ERROR_FORMAT,
      _ ("The zip archive holds neither NumPy arrays nor a PyTorch checkpoint. Unpack it first."));
}

static gboolean
read_one (WgFile *file, WgStore *store, const char *prefix, GError **error)
{
  g_autoptr (WgZip) zip = wg_zip_open (store, error);

  if (zip == NULL)
    return FALSE;
  for (int64_t i = 0; i < wg_zip_count (zip); i++)
    {
      const char *name = wg_zip_get_name (zip, i);

      if (!is_clutter (name)
          && (g_str_has_suffix (name, "/data.pkl") || g_str_equal (name, "data.pkl")))
        return wg_checkpoint_read_zip (file, zip, i, prefix, error);
    }
  return read_npz (file, zip, prefix, error);
}

gboolean
wg_read_archive (WgFile *file, WgStore *store, GError **error)
{
  g_autoptr (GPtrArray) archives = wg_zip_split (store, error);
  g_autofree char *stem = wg_file_dup_stem (file);

  if (archives == NULL)
    return FALSE;
  for (guint i = 0; i < archives->len; i++)
    {
      g_autofree char *prefix = archives->len > 1 ? g_strdup_printf ("%s.%u", stem, i) : NULL;

      if (!read_one (file, archives->pdata[i], prefix, error))
        return FALSE;
    }
  return TRUE;
}
