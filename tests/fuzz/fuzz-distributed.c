/* Fuzzes the index of a torch.distributed.checkpoint, beside a sample's ranks. */
#include "fuzz/wg-fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  const char *tests = g_getenv ("G_TEST_SRCDIR");
  g_autofree char *path = g_build_filename (tests != NULL ? tests : "tests",
                                            "data/readers/distributed/.metadata", NULL);
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);

  wg_fuzz_file_at (path, bytes);
  return 0;
}
