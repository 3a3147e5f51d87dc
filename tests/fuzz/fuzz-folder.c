/* Fuzzes what a folder asks of each of its files. The input's first line is the file's name. */
#include "formats/folder/wg-folder.h"
#include "fuzz/wg-fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const uint8_t *line_end = size > 0 ? memchr (data, '\n', size) : NULL;

  if (line_end == NULL)
    return 0;

  g_autofree char *name = g_strndup ((const char *) data, line_end - data);
  g_autofree char *path = g_strconcat ("/dev/null/", g_strdelimit (name, "/", '_'), NULL);
  g_autoptr (GBytes) bytes = g_bytes_new (line_end + 1, data + size - line_end - 1);
  g_autoptr (WgStore) store = wg_store_new_bytes (bytes);
  g_autoptr (WgFile) file = wg_file_new (path);
  g_autoptr (GHashTable) checked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  g_assert_cmpint (wg_classify_file (path, store), <=, WG_FILE_HARMLESS);
  wg_add_missing_parts (file, "", path, checked, NULL);
  g_assert_cmpuint (file->entries->len, <=, WG_MAX_FILES);
  return 0;
}
