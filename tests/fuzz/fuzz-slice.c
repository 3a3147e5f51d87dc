/* Fuzzes slices, and the layouts of raw dumps. */
#include "formats/source/wg-slice.h"
#include "fuzz/wg-fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static const int64_t shape[] = { 3, 1, 4, 5 };
  static const float zeros[60];
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (GBytes) bytes = g_bytes_new_static (zeros, sizeof zeros);
  g_autoptr (WgStore) store = wg_store_new_bytes (bytes);
  g_autoptr (WgSource) source =
      wg_source_new (store, WG_ELEMENT_FLOAT32, G_N_ELEMENTS (shape), shape, NULL, 0, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (WgSource) view = wg_source_slice (source, text, &error);
  float values[G_N_ELEMENTS (zeros)];

  wg_fuzz_check_outcome (view, error);
  g_assert_true (view == NULL || wg_source_read_floats (view, 0, view->count, values, NULL));
  g_clear_error (&error);

  g_autoptr (WgFile) file = wg_file_open_store (
      store, "dump", &(WgFileOptions){ .raw = text, .offset = (int64_t) size % 5 }, &error);
  wg_fuzz_check_outcome (file, error);
  return 0;
}
