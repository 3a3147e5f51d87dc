/* Runs a fuzz target without libFuzzer: on its corpus, and on seeded damage to it. */
#include "fuzz/wg-fuzz.h"
#include "support/wg-test.h"

#define DAMAGED_COPIES 40

static void
run_copy (const char *data, size_t size, int n_changes, GRand *random)
{
  /* A copy of the exact size lets ASan see a read past the end. */
  g_autofree uint8_t *copy = g_malloc (MAX (size, 1));

  memcpy (copy, data, size);
  for (int i = 0; i < n_changes && size > 0; i++)
    copy[g_rand_int_range (random, 0, (gint32) size)] = (uint8_t) g_rand_int (random);
  g_assert_cmpint (LLVMFuzzerTestOneInput (copy, size), ==, 0);
}

static void
test_corpus (void)
{
  const char *folder = wg_test_source_path ("fuzz/corpus/" WG_FUZZ_TARGET);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  int n_files = 0;

  g_assert_nonnull (listing);
  for (const char *name = g_dir_read_name (listing); name != NULL; name = g_dir_read_name (listing))
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *data = NULL;
      g_autoptr (GRand) random = g_rand_new_with_seed (g_str_hash (name));
      gsize size;

      g_test_message ("%s", name);
      g_assert_true (g_file_get_contents (path, &data, &size, NULL));
      run_copy (data, size, 0, random);
      for (int i = 0; i < DAMAGED_COPIES; i++)
        {
          run_copy (data, size * i / DAMAGED_COPIES, 0, random);
          run_copy (data, size, 1 + i % 4, random);
        }
      n_files++;
    }
  g_assert_cmpint (n_files, >, 0);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/fuzz/" WG_FUZZ_TARGET, test_corpus);
  return g_test_run ();
}
