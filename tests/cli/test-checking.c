/* diff and stats --check exit with 0 only if they examined all that they were given, and that was
 * more than nothing. Also, no command's output replaces one of its inputs. */
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "support/wg-test-checkpoints.h"

/* Runs a command, and asserts its exit status and that it printed @words on either stream. */
#define EXPECT(expected, words, ...)                                                               \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (WgTestRun) run = wg_test_cli (NULL, __VA_ARGS__);                                   \
    g_autofree char *printed = g_strconcat (run->out, run->err, NULL);                             \
    wg_assert_contains (printed, (words));                                                         \
    g_assert_cmpint (run->status, ==, (expected));                                                 \
  }                                                                                                \
  G_STMT_END

#define ONE_FLOAT(name, from, to)                                                                  \
  "\"" name "\": {\"dtype\": \"F32\", \"shape\": [1], \"data_offsets\": [" #from ", " #to "]}"

static const char *
write_pair (const char *name, float a, float b)
{
  return wg_test_write_safetensors (name, "{" ONE_FLOAT ("a", 0, 4) ", " ONE_FLOAT ("b", 4, 8) "}",
                                    (float[]){ a, b }, 8);
}

static void
test_unread (void)
{
  const char *odd = wg_test_write_safetensors (
      "odd.safetensors",
      "{" ONE_FLOAT ("a", 0,
                     4) ", \"b\": {\"dtype\": \"X9\", \"shape\": [1], \"data_offsets\": [4, 8]}}",
      (float[]){ 1, 2 }, 8);
  const char *plain = write_pair ("plain.safetensors", 1, 2);

  EXPECT (0, "1 entry could not be read", "stats", odd);
  EXPECT (1, "1 entry could not be read", "stats", odd, "--check");
  EXPECT (1, "\"unsupported\"", "stats", odd, "--check", "--json");
  EXPECT (1, "could not be read", "stats", odd, "--check", "--tensor", "b");
  EXPECT (0, "No NaN or infinity.", "stats", odd, "--check", "--tensor", "a");
  EXPECT (1, "b: It cannot be read.", "diff", odd, odd);
  EXPECT (1, "b: The reference cannot be read.", "diff", plain, odd);
  EXPECT (1, "b: It cannot be read.", "diff", odd, plain, "--tensor", "b");
}

/* A shape that is too small must not pass for the whole file, but its tensor can still be used. */
static void
test_bytes_left_over (void)
{
  const char *dump = wg_test_write ("dump.bin", "\1\2\3", -1);
  const char *start = wg_test_write ("start.bin", "\1\2", -1);

  EXPECT (1, "dump.rest", "stats", dump, "--raw", "uint8:2", "--check");
  EXPECT (0, "No NaN", "stats", dump, "--raw", "uint8:2", "--check", "--tensor", "dump");
  EXPECT (1, "Tensors that match: 1.", "diff", dump, start, "--raw", "uint8:2");
  EXPECT (1, "Tensors that match: 1.", "diff", start, dump, "--raw", "uint8:2");
  EXPECT (0, "are equal", "diff", dump, start, "--raw", "uint8:2", "--tensor", "dump");
  EXPECT (0, "", "extract", dump, "--raw", "uint8:2", "-o", wg_test_scratch_path ("start.npy"));
}

static void
test_missing_shard (void)
{
  const char *index =
      wg_test_write ("model.safetensors.index.json",
                     "{\"weight_map\": {\"a\": \"1.safetensors\", \"b\": \"1.safetensors\", "
                     "\"c\": \"2.safetensors\"}}",
                     -1);

  write_pair ("1.safetensors", 1, 2);
  EXPECT (1, "2.safetensors", "stats", index, "--check");
  EXPECT (1, "2.safetensors", "diff", index, index);
}

static void
test_nothing (void)
{
  const char *none = wg_test_write_safetensors ("none.safetensors", "{}", "", 0);

  EXPECT (0, "The file holds no tensors.", "stats", none);
  EXPECT (2, "no tensor to check", "stats", none, "--check");
  EXPECT (2, "no tensor to check", "stats", none, "--check", "--json");
  EXPECT (2, "no pair", "diff", none, none);
  EXPECT (2, "Every tensor is empty", "stats", wg_test_write ("void.json", "[]", -1), "--check");
  EXPECT (1, "only in the reference", "diff", none, write_pair ("some.safetensors", 1, 2));
}

static void
test_chosen (void)
{
  const char *bad = write_pair ("bad.safetensors", NAN, 2);
  const char *good = write_pair ("good.safetensors", 1, 2);

  EXPECT (1, "a: the first is at", "stats", bad, "--check", "--tensor", "a", "--tensor", "b");
  EXPECT (1, "a: the first is at", "stats", bad, "--check", "--tensor", "[ab]");
  EXPECT (0, "No NaN", "stats", bad, "--check", "--tensor", "b*");
  EXPECT (2, "no tensor named “c*”", "stats", bad, "--check", "--tensor", "b", "--tensor", "c*");
  EXPECT (1, "match: 1. That differ: 1.", "diff", bad, good, "--tensor", "a", "--tensor", "b");
  EXPECT (2, "no tensor named “c”", "diff", good, good, "--tensor", "a", "--tensor", "c");
  EXPECT (2, "takes one tensor", "extract", bad, "--tensor", "*", "-o",
          wg_test_scratch_path ("chosen.npy"));
  EXPECT (1, "\"max_abs_error\": null", "diff", bad, good, "--tensor", "a", "--json");
  EXPECT (1, "\"relative_l2\": null", "diff", bad, good, "--tensor", "a", "--json");
}

static void
test_types (void)
{
  const char *single = write_pair ("single.safetensors", 1, 2);
  const char *mixed = wg_test_write_safetensors (
      "mixed.safetensors",
      "{" ONE_FLOAT ("a", 0,
                     4) ", \"b\": {\"dtype\": \"BF16\", \"shape\": [1], \"data_offsets\": [4, 6]}}",
      (uint16_t[]){ 0, 0x3f80, 0x4000 }, 6);

  EXPECT (0, "types differ: 1. “b” is bfloat16 here, and float32 in the reference.", "diff", mixed,
          single);
  EXPECT (0, "\"dtype\": \"bfloat16\", \"reference_dtype\": \"float32\"", "diff", mixed, single,
          "--json");
}

static void
test_numbers (void)
{
  const char *good = wg_test_write_pickle ("good.pkl", "Vloss\nF2.3\nVnote\nVfine\n");
  const char *lost = wg_test_write_pickle ("lost.pkl", "Vloss\nFnan\n");
  const char *higher = wg_test_write_pickle ("higher.pkl", "Vloss\nF2.4\n");
  const char *bare = wg_test_write_pickle ("bare.pkl", "");
  const char *layer = wg_test_write_pickle ("layer.pkl", "Vnorm\ncnn\nNorm\n)\x81(Veps\nF0.1\ndb");
  const char *dump = wg_test_write ("w.bin", "\1\2", -1);

  EXPECT (0, "No NaN or infinity.", "stats", good, "--check");
  EXPECT (1, "1 Python number is a NaN or an infinity.\n  loss", "stats", lost, "--check");
  EXPECT (1, "\"nonfinite_numbers\": [{\"name\": \"loss\"", "stats", lost, "--check", "--json");
  EXPECT (0, "No NaN or infinity.", "stats", lost, "--check", "--tensor", "w");
  EXPECT (1, "1 tensor holds a NaN or an infinity.\n  loss", "stats", lost, "--check", "--tensor",
          "loss");
  EXPECT (2, "no tensor to check", "stats",
          wg_test_write ("only.pkl", "\x80\x03(Vloss\nF2.3\nd.", -1), "--check");

  EXPECT (0, "Python numbers that match: 1.", "diff", good, good);
  EXPECT (1, "loss: The only element differs.", "diff", lost, good);
  EXPECT (1, "loss: The only element differs.", "diff", higher, good, "-o",
          wg_test_scratch_path ("loss.png"));
  EXPECT (0, "numbers that match: 1.", "diff", higher, good, "--rtol", "0.1");
  EXPECT (0, "numbers that match: 1.", "diff", lost, lost, "--equal-nan");
  EXPECT (1, "loss: It is only in the reference.", "diff", bare, good);
  EXPECT (0, "no place for: 1.", "diff", layer, bare);
  EXPECT (0, "no place for: 1.", "diff", good, dump, "--raw", "uint8");
}

/* NumPy's generators keep a state of 128 bits. */
static void
test_huge_integers (void)
{
  const char *seed = wg_test_write_pickle ("seed.pkl", "Vseed\n\x8a\x09"
                                                       "123456789");
  const char *next = wg_test_write_pickle ("next.pkl", "Vseed\n\x8a\x09"
                                                       "223456789");
  const char *text = wg_test_write_pickle ("text.pkl", "Vseed\nL100000000000000000000L\n");
  const char *more = wg_test_write_pickle ("more.pkl", "Vseed\nL100000000000000000001L\n");

  EXPECT (0, "Python numbers that match: 1.", "diff", seed, seed);
  EXPECT (1, "seed: 1 of", "diff", next, seed);
  EXPECT (1, "seed: 1 of", "diff", more, text);

  g_autofree char *script = g_strdup_printf ("import numpy as np\nnp.load('%s')['seed']\n", seed);
  EXPECT (1, "more than 64 bits", "run", wg_test_write ("seed.py", script, -1));
}

static void
test_folder (void)
{
  const char *folder = wg_test_scratch_path ("run");

  g_assert_no_errno (g_mkdir_with_parents (wg_test_scratch_path ("run/rank1"), 0700));
  write_pair ("run/model.safetensors", 1, 2);
  wg_test_write ("run/tokenizer.json", "{\"vocab\": {\"a\": 1}}", -1);
  EXPECT (0, "\"passed_over\": [\"tokenizer.json\"]", "stats", folder, "--check", "--json");
  write_pair ("run/rank1/y.safetensors", 1, NAN);
  EXPECT (1, "1 tensor holds a NaN", "stats", folder, "--check");
  write_pair ("run/rank1/y.safetensors", 1, 2);
  wg_test_write ("run/optimizer.pt", "PK\3\4 cut short", -1);
  EXPECT (1, "optimizer.pt", "stats", folder, "--check");
  EXPECT (1, "optimizer.pt", "diff", folder, folder);
}

static void
assert_unchanged (const char *path, const char *contents)
{
  g_autofree char *now = NULL;

  g_assert_true (g_file_get_contents (path, &now, NULL, NULL));
  g_assert_cmpstr (now, ==, contents);
}

static void
test_inputs_are_kept (void)
{
  const char *table = wg_test_write ("m.csv", "1,2\n3,4\n", -1);
  const char *other = wg_test_write ("other.csv", "1,2\n3,5\n", -1);
  const char *soft = wg_test_scratch_path ("soft.png");
  const char *hard = wg_test_scratch_path ("hard.npy");

  g_assert_no_errno (symlink (table, soft));
  g_assert_no_errno (link (table, hard));
  EXPECT (2, "would replace the input", "extract", table, "--slice", "0", "-o", table);
  EXPECT (2, "would replace the input", "extract", table, "-o", wg_test_scratch_path ("./m.csv"));
  EXPECT (2, "would replace the input", "extract", table, "-o", hard);
  EXPECT (2, "would replace the input", "heatmap", table, "-o", soft);
  EXPECT (2, "would replace the input", "diff", table, other, "-o", soft);
  EXPECT (2, "would replace the input", "diff", other, table, "-o", soft);
  assert_unchanged (table, "1,2\n3,4\n");
  EXPECT (0, "", "extract", table, "--slice", "0", "-o", other);
  assert_unchanged (other, "1.0\n2.0\n");
}

static void
test_shards_are_kept (void)
{
  const char *folder = wg_test_scratch_path ("model");
  const char *alias = wg_test_scratch_path ("alias.npy");

  g_assert_no_errno (g_mkdir (folder, 0700));
  g_assert_no_errno (symlink (write_pair ("model/1.safetensors", 1, 2), alias));
  wg_test_write_safetensors ("model/2.safetensors", "{" ONE_FLOAT ("c", 0, 4) "}", (float[]){ 3 },
                             4);
  wg_test_write ("model/config.json", "{\"layers\": 2}", -1);
  EXPECT (2, "would replace the input", "extract", folder, "--tensor", "c", "-o", alias);
  EXPECT (0, "No NaN or infinity.", "stats", folder, "--check");
  EXPECT (0, "match: 3.", "diff", folder, folder);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/checking/unread", test_unread);
  g_test_add_func ("/checking/bytes-left-over", test_bytes_left_over);
  g_test_add_func ("/checking/missing-shard", test_missing_shard);
  g_test_add_func ("/checking/nothing", test_nothing);
  g_test_add_func ("/checking/chosen", test_chosen);
  g_test_add_func ("/checking/types", test_types);
  g_test_add_func ("/checking/numbers", test_numbers);
  g_test_add_func ("/checking/huge-integers", test_huge_integers);
  g_test_add_func ("/checking/folder", test_folder);
  g_test_add_func ("/checking/inputs-are-kept", test_inputs_are_kept);
  g_test_add_func ("/checking/shards-are-kept", test_shards_are_kept);
  return g_test_run ();
}
