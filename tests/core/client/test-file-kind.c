/* Which page a file is opened on. */
#include "client/wg-file-kind.h"
#include "support/wg-test.h"

#define RESULTS_HEADER "{\"type\": \"header\", \"format\": \"warpglass-results\"}\n"

static void
test_files (void)
{
  static const struct
  {
    const char *contents;
    WgFileKind kind;
  } cases[] = {
    { RESULTS_HEADER, WG_FILE_KIND_RESULTS },
    { "Size;Variant;Seconds\r\n1;a;2\r\n", WG_FILE_KIND_RESULTS },
    { "My run\nkernel,N,Time (ms)\na,1,2\n", WG_FILE_KIND_RESULTS },
    { "{\n  \"devices\": [", WG_FILE_KIND_REPORT },
    { "\x80\2}q\nkernel n s\n", WG_FILE_KIND_TENSORS },
    { "{\"weight_map\": {}}", WG_FILE_KIND_TENSORS },
    { "size,seconds\n1,2\n", WG_FILE_KIND_TENSORS },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *path = wg_test_write ("file", cases[i].contents, -1);

      g_assert_cmpint (wg_file_kind_detect (path), ==, cases[i].kind);
    }
  g_assert_cmpint (wg_file_kind_detect (wg_test_scratch_path ("absent")), ==, WG_FILE_KIND_TENSORS);
}

static void
test_folder_of_results (void)
{
  wg_test_write ("runs/a.jsonl", RESULTS_HEADER, -1);
  g_assert_cmpint (wg_file_kind_detect (wg_test_scratch_path ("runs")), ==, WG_FILE_KIND_RESULTS);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/file-kind/files", test_files);
  g_test_add_func ("/file-kind/folder-of-results", test_folder_of_results);
  return g_test_run ();
}
