/* info, stats, extract and diff, as a script would use them. */
#include "base/wg-json.h"
#include "support/wg-test.h"

#define SAMPLE(name) wg_test_source_path ("fuzz/corpus/" name)

/* Asserts the status, and that the output or else the messages hold @words. */
#define EXPECT(status_, words, ...)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (WgTestRun) run = wg_test_cli (NULL, __VA_ARGS__);                                   \
    wg_assert_contains ((status_) == 2 ? run->err : run->out, (words));                            \
    g_assert_cmpint (run->status, ==, (status_));                                                  \
  }                                                                                                \
  G_STMT_END

static void
test_info (void)
{
  EXPECT (0, "general.alignment     64", "info", SAMPLE ("gguf/big.gguf"));
  EXPECT (0, "{\"name\": \"plain\", \"dtype\": \"float32\", \"shape\": [2, 3, 4]}", "info",
          SAMPLE ("npy/plain.npy"), "--json");
  EXPECT (2, "Did you mean “state.w”?", "info", SAMPLE ("npz/nested.pt"), "--tensor", "stat.w");
  EXPECT (2, "No such file", "info", wg_test_scratch_path ("absent"));
  EXPECT (2, "needs --raw", "info", SAMPLE ("npy/plain.npy"), "--offset", "4");
}

static void
test_stats (void)
{
  const char *path = wg_test_write ("caf\xe9 \033[1m.csv", "1,0\nnan,5\n", -1);
  g_autoptr (WgTestRun) listing =
      wg_test_cli (NULL, "stats", SAMPLE ("npz/nested.pt"), "--json", "--check");
  g_autoptr (json_t) json = wg_json_parse (listing->out, strlen (listing->out), NULL);

  /* One of its tensors is on the meta device. */
  g_assert_cmpint (listing->status, ==, 1);
  g_assert_cmpuint (json_array_size (json_object_get (json, "tensors")), ==, 11);
  EXPECT (0, "\"min\": 0.0, \"max\": 5.0, \"mean\": 2.0,", "stats", path, "--json");
  EXPECT (1, "\"zeros\": 1, \"first_nonfinite\": [1, 0]", "stats", path, "--json", "--check");
  EXPECT (1, "caf� \\x1b[1m: the first is at [1, 0]", "stats", path, "--check");
}

static void
test_extract (void)
{
  const char *out = wg_test_scratch_path ("part.csv");
  g_autofree char *text = NULL;

  EXPECT (0, "", "extract", SAMPLE ("pickle/legacy.pt"), "--tensor", "list.1.1", "--slice",
          "1, :2, ::3", "-o", out);
  EXPECT (2, "Choose one", "extract", SAMPLE ("pickle/legacy.pt"), "-o", out);
  EXPECT (2, "meta device", "extract", SAMPLE ("pickle/legacy.pt"), "--tensor", "meta", "-o", out);
  EXPECT (2, ".npy or .csv", "extract", SAMPLE ("npy/plain.npy"), "-o",
          wg_test_scratch_path ("part.txt"));
  g_assert_true (g_file_get_contents (out, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "12,15\n16,19\n");
}

static void
test_diff (void)
{
  const char *dump = wg_test_write ("out.bin", (float[]){ 1, 0, 3, 0 }, 16);
  const char *table = wg_test_write ("expected.csv", "1,2\n3,4\n", -1);
  const char *picture = wg_test_scratch_path ("error.png");

  EXPECT (0, "All elements are equal.", "diff", SAMPLE ("npy/plain.npy"),
          SAMPLE ("npy/fortran-big.npy"));
  EXPECT (1, "match: 10. That differ: 0. Not compared: 1.", "diff", SAMPLE ("npz/nested.pt"),
          SAMPLE ("pickle/legacy.pt"));
  EXPECT (0, "window: All", "diff", SAMPLE ("npz/nested.pt"), SAMPLE ("npy/plain.npy"), "--tensor",
          "window");
  EXPECT (1, "large: It is only in the reference.", "diff", SAMPLE ("npz/stored.npz"),
          SAMPLE ("npz/packed.npz"));
  EXPECT (1, "all in the last column. Each of them is zero", "diff", dump, table, "--raw",
          "float32:2x2", "-o", picture);
  EXPECT (
      1,
      "\"mismatches\": 2, \"max_abs_error\": 4.0, \"worst_index\": [1, 1], \"bounds\": [[0, 1], [1, 1]]",
      "diff", dump, table, "--raw", "float32:2x2", "--json");
  EXPECT (0, "within the tolerance", "diff", dump, table, "--raw", "float32:2x2", "--atol", "4");
  EXPECT (2, "not negative", "diff", table, table, "--rtol", "-1");
  EXPECT (1, "It cannot be read.", "diff", SAMPLE ("pickle/legacy.pt"), table, "--tensor", "meta");
  g_assert_true (g_file_test (picture, G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/files/info", test_info);
  g_test_add_func ("/files/stats", test_stats);
  g_test_add_func ("/files/extract", test_extract);
  g_test_add_func ("/files/diff", test_diff);
  return g_test_run ();
}
