/* Whatever is not read in a folder, in a split model or at the end of a file must be listed as
 * unread. */
#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "formats/wg-limits.h"
#include "support/wg-test-files.h"

#define RAMP "fuzz/corpus/npy/plain.npy"
#define MODEL "fuzz/corpus/safetensors/ramps.safetensors"
#define CHECKPOINT "data/readers/numbers.pt"

static const char *
write_file (const char *name, const void *contents, gssize length)
{
  g_autofree char *folder = g_path_get_dirname (wg_test_scratch_path (name));

  g_mkdir_with_parents (folder, 0700);
  return wg_test_write (name, contents, length);
}

static GString *
load (const char *sample)
{
  g_autofree char *data = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (wg_test_source_path (sample), &data, &size, NULL));
  return g_string_new_len (data, (gssize) size);
}

static const char *
copy (const char *sample, const char *name)
{
  g_autoptr (GString) data = load (sample);

  return write_file (name, data->str, (gssize) data->len);
}

static WgFile *
open_with (const char *name, const char *raw, int64_t offset)
{
  g_autoptr (GError) error = NULL;
  WgFile *file = wg_file_open (wg_test_scratch_path (name),
                               &(WgFileOptions){ .raw = raw, .offset = offset }, &error);

  g_assert_no_error (error);
  return file;
}

static WgFile *
open_scratch (const char *name)
{
  return open_with (name, NULL, 0);
}

static void
assert_refused (const char *name, WgErrorCode code, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (wg_file_open (wg_test_scratch_path (name), NULL, &error));
  g_assert_error (error, WG_ERROR, (int) code);
  wg_assert_contains (error->message, words);
}

/* @expected is the names of the entries that fail a verdict, each followed by a space. */
static void
assert_unread (const WgFile *file, const char *expected)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < file->entries->len; i++)
    {
      const WgEntry *entry = wg_file_get_entry (file, i);

      if (entry->source == NULL && !entry->is_text)
        g_string_append_printf (names, "%s ", entry->name);
    }
  g_assert_cmpstr (names->str, ==, expected);
}

static void
test_every_file (void)
{
  static const char *const readable[] = { "optimizer.marked", "log", "x", "x.txt" };

  copy (MODEL, "run/model.safetensors");
  copy (CHECKPOINT, "run/optimizer.pt");
  copy (RAMP, "run/rank1/y.npy");
  copy (RAMP, "run/rank1/deep/.hidden");
  copy ("data/readers/x.npy.gz", "run/x.npy.gz");
  write_file ("run/x.txt", "# saved by a script\n1 nan\n", -1);
  write_file ("run/log.csv", "step,loss\n1,nan\n", -1);
  g_assert_cmpint (symlink ("..", wg_test_scratch_path ("run/rank1/circle")), ==, 0);

  g_autoptr (WgFile) file = open_scratch ("run");
  g_autofree const char **paths = wg_file_list_paths (file);
  wg_test_file_assert_ramp (file, "int8", "int8");
  wg_test_file_assert_ramp (file, "rank1/y", "float32");
  wg_test_file_assert_ramp (file, "rank1/deep/.hidden", "float32");
  for (size_t i = 0; i < G_N_ELEMENTS (readable); i++)
    g_assert_nonnull (wg_test_file_get_source (file, readable[i]));
  g_assert_nonnull (wg_file_lookup_number (file, "optimizer.loss"));
  g_assert_cmpuint (g_strv_length ((char **) paths), ==, 7);
  assert_unread (file, "");
}

static void
test_companions (void)
{
  static const char *const files[][2] = {
    { "hub/.git/objects/ab", "\1\2\3" },
    { "hub/.gitattributes", "*.bin filter=lfs\n" },
    { "hub/README.md", "1 2 3\n" },
    { "hub/config.json", "{\n \"layers\": 12}" },
    { "hub/labels.csv", "cat,dog\n" },
    { "hub/merges.txt", "#version: 0.2\n1 0\n0 0\n" },
    { "hub/modules.json", "[{\"idx\": 0, \"name\": \"first\", \"type\": \"Pooling\"}]" },
    { "hub/notes.txt", "Trained for 3 days.\n" },
    { "hub/plot.png", "\x89PNG\r\n\x1a\n" },
    { "hub/pytorch_model.bin.index.json", "{\"weight_map\": {\"int8\": \"absent.bin\"}}" },
    { "hub/tokenizer.model", "\n\x0e\n\5<unk>\x15" },
  };

  copy (MODEL, "hub/model.safetensors");
  for (size_t i = 0; i < G_N_ELEMENTS (files); i++)
    write_file (files[i][0], files[i][1], -1);

  g_autoptr (WgFile) file = open_scratch ("hub");
  assert_unread (file, "");
  g_assert_cmpuint (file->entries->len, ==, 12);
  g_assert_cmpuint (file->passed_over->len, ==, G_N_ELEMENTS (files));
  wg_assert_contains (file->notice->str, "config.json");
}

/* Text is read even if most of it is words. */
static void
test_wordy_tables (void)
{
  copy (MODEL, "wordy/model.safetensors");
  write_file ("wordy/header.txt", "alpha beta gamma\n1 nan 2\n", -1);
  write_file ("wordy/print.txt", "tensor([nan], device='cuda:0', grad_fn=<AddBackward0>)\n", -1);
  write_file ("wordy/short.txt", "out: tensor([1., ..., 2.], device='cuda:0')\n", -1);
  write_file ("wordy/void.csv", "a,b\n,\n,\n", -1);
  write_file ("wordy/train.sh", "python train.py --lr 0.1\n", -1);

  g_autoptr (WgFile) file = open_with ("wordy", "uint8", 0);
  g_assert_cmpint (wg_test_file_get_source (file, "header")->count, ==, 3);
  g_assert_cmpint (wg_test_file_get_source (file, "print")->count, ==, 1);
  assert_unread (file, "short.txt void.csv ");
  g_assert_cmpuint (file->passed_over->len, ==, 1);
}

static void
test_dumps_named_like_companions (void)
{
  static const char *const tables[][2] = {
    { "latest.csv", "1,nan\n" },
    { "vocab_logits.txt", "1 nan\n" },
    { "rows.jsonl", "[1, NaN]\n" },
    { "loss.txt", "loss\nnan\n" },
    { "labelled.txt", "a 1\nb nan\n" },
    { "printed.txt", "tensor([nan], device='cuda:0', grad_fn=<AddBackward0>)\n" },
  };

  copy (MODEL, "named/model.safetensors");
  copy ("data/readers/zlib.joblib", "named/version2.joblib");
  write_file ("named/latest.bin", "\1\2\3\4", -1);
  write_file ("named/latest", "global_step500", -1);
  write_file ("named/count.c", "int a[] = { 1, 2, 3, 4 };\nint b;\n", -1);
  for (size_t i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_autofree char *name = g_strconcat ("named/", tables[i][0], NULL);

      write_file (name, tables[i][1], -1);
    }

  g_autoptr (WgFile) file = open_scratch ("named");
  assert_unread (file, "latest.bin ");
  wg_test_file_get_source (file, "version2.x");
  g_assert_cmpuint (file->passed_over->len, ==, 2);
  for (size_t i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_autofree char *name = g_strndup (tables[i][0], strcspn (tables[i][0], "."));
      WgSource *source = wg_test_file_get_source (file, name);
      g_autofree double *values = wg_test_source_read (source);

      g_assert_true (isnan (values[source->count - 1]));
    }
}

static void
test_unread_files (void)
{
  write_file ("odd/config.json", "{\"layers\": 12}", -1);
  assert_refused ("odd", WG_ERROR_NOT_FOUND, "no checkpoint");

  copy (MODEL, "odd/model.safetensors");
  write_file ("odd/optimizer.pt", "PK\3\4", -1);
  write_file ("odd/dump.dat", "\1\2\3\4", -1);
  write_file ("odd/empty.npy", "", 0);
  write_file ("odd/ragged.txt", "1 2\n3\n4 5\n", -1);
  write_file ("odd/weights.tflite", "version https://git-lfs.github.com/spec/v1\n", -1);
  g_assert_cmpint (symlink ("nowhere", wg_test_scratch_path ("odd/link.npz")), ==, 0);

  g_autoptr (WgFile) file = open_scratch ("odd");
  g_autoptr (WgFile) with_layout = open_with ("odd", "uint8", 0);
  assert_unread (file, "optimizer.pt link.npz empty.npy dump.dat ragged.txt weights.tflite ");
  wg_assert_contains (wg_file_lookup (file, "optimizer.pt")->unsupported, "truncated");
  wg_assert_contains (wg_file_lookup (file, "link.npz")->unsupported, g_strerror (ENOENT));
  wg_assert_contains (wg_file_lookup (file, "empty.npy")->unsupported, "empty");
  wg_assert_contains (wg_file_lookup (file, "dump.dat")->unsupported, "not recognised");
  wg_assert_contains (wg_file_lookup (file, "ragged.txt")->unsupported, "uneven");
  wg_assert_contains (wg_file_lookup (file, "weights.tflite")->unsupported, "LFS");
  g_assert_cmpint (wg_test_file_get_source (with_layout, "dump")->count, ==, 4);

  write_file ("odd/model.safetensors", "", 0);
  assert_refused ("odd", WG_ERROR_FORMAT, "model.safetensors: The file is empty");
}

static void
test_indexes (void)
{
  copy (MODEL, "two/a");
  copy (MODEL, "two/b");
  write_file ("two/model.safetensors.index.json", "{\"weight_map\": {\"int8\": \"a\"}}", -1);
  write_file ("two/ema.safetensors.index.json",
              "{\"weight_map\": {\"int8\": \"b\", \"lost\": \"c\"}}", -1);
  write_file ("two/unet/unet.index.json", "{\"weight_map\": {\"int8\": \"absent\"}}", -1);

  g_autoptr (WgFile) file = open_scratch ("two");
  assert_unread (file, "lost unet/int8 ");
  g_assert_cmpuint (file->entries->len, ==, 2 * 12 + 2);
}

static void
test_numbered_parts (void)
{
  copy (MODEL, "parts/model-00001-of-00003.safetensors");
  copy (MODEL, "parts/model-00003-of-00003.safetensors");
  copy ("data/reported/gguf_split-00002-of-00003.gguf", "split/m-00002-of-00003.gguf");
  copy ("data/reported/gguf_split-00001-of-00003.gguf", "split/m-00001-of-00003.gguf");
  copy ("data/reported/gguf_split-00001-of-00003.gguf", "renamed.gguf");

  g_autoptr (WgFile) parts = open_scratch ("parts");
  g_autoptr (WgFile) folder = open_scratch ("split");
  g_autoptr (WgFile) second = open_scratch ("split/m-00002-of-00003.gguf");
  g_autoptr (WgFile) renamed = open_scratch ("renamed.gguf");
  assert_unread (parts, "model-00002-of-00003.safetensors ");
  assert_unread (folder, "m-00003-of-00003.gguf ");
  assert_unread (second, "m-00003-of-00003.gguf ");
  assert_unread (renamed, "split ");
  g_assert_cmpuint (folder->entries->len, ==, 5);
  g_assert_cmpuint (second->entries->len, ==, 5);
}

static void
test_missing_rank (void)
{
  copy ("data/readers/distributed/.metadata", "ranks/.metadata");
  copy ("data/readers/distributed/__0_0.distcp", "ranks/__0_0.distcp");

  g_autoptr (WgFile) file = open_scratch ("ranks");
  wg_assert_contains (wg_file_lookup (file, "tiles")->unsupported, "__1_0.distcp, is missing");
  g_assert_cmpstr (wg_file_lookup (file, "tiles")->dtype, ==, "bfloat16");
}

static void
test_after_the_end (void)
{
  static const char *const cases[][2] = {
    { RAMP, "sample.rest " },
    { MODEL, "sample.rest " },
    { CHECKPOINT, "sample.rest " },
    { "data/readers/appended.npz", "sample.rest " },
    { "data/readers/packed.zip", "sample.rest " },
    { "data/readers/types.gguf", "sample.rest " },
    { "data/readers/lone1.pkl", "sample.1 " },
    { "data/readers/legacy.pt", "sample.3 " },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) data = g_string_append_len (load (cases[i][0]), "\n\0", 2);
      g_autoptr (WgFile) padded = wg_test_file_parse (data->str, (gssize) data->len, NULL);

      g_string_append (data, "\x80\4}");

      g_autoptr (WgFile) longer = wg_test_file_parse (data->str, (gssize) data->len, NULL);
      assert_unread (padded, "");
      assert_unread (longer, cases[i][1]);
    }
}

static void
test_between_archives (void)
{
  g_autoptr (GString) archive = load (CHECKPOINT);
  g_autoptr (GString) data = g_string_append (load (CHECKPOINT), "\x80\4}.");

  g_string_append_len (data, archive->str, (gssize) archive->len);

  g_autoptr (WgFile) file = wg_test_file_parse (data->str, (gssize) data->len, NULL);
  assert_unread (file, "sample.start ");
  wg_test_file_get_source (file, "marked");
}

/* Replaces @data with a pickle of one bytes object that holds them. */
static void
pickle_bytes (GString *data)
{
  guint32 length = GUINT32_TO_LE (data->len);

  g_string_prepend_len (data, (const char *) &length, sizeof length);
  g_string_prepend (data, "\x80\3B");
  g_string_append_c (data, '.');
}

static void
test_bytes_in_pickles (void)
{
  static const float untyped[100] = { NAN };
  g_autoptr (GString) dump = g_string_new_len ((const char *) untyped, sizeof untyped);
  g_autoptr (GString) array = load (RAMP);

  pickle_bytes (dump);
  g_autoptr (WgFile) of_dump = wg_test_file_parse (dump->str, (gssize) dump->len, NULL);
  assert_unread (of_dump, "sample ");

  pickle_bytes (array);
  g_autoptr (WgFile) once = wg_test_file_parse (array->str, (gssize) array->len, NULL);
  wg_test_file_assert_ramp (once, "sample", "float32");

  pickle_bytes (array);
  g_autoptr (WgFile) twice = wg_test_file_parse (array->str, (gssize) array->len, NULL);
  wg_assert_contains (wg_file_lookup (twice, "sample")->unsupported, "limit");
}

static void
assert_read_as (const char *name, const char *raw, int64_t offset, const char *dtype, int ndim)
{
  g_autoptr (WgFile) file = open_with (name, raw, offset);

  g_assert_cmpstr (wg_file_get_entry (file, 0)->dtype, ==, dtype);
  g_assert_cmpint (wg_file_get_entry (file, 0)->ndim, ==, ndim);
}

static void
test_raw_layouts (void)
{
  static const char fp8[] =
      "\x93NUMPY\1\0\x33\0{'descr':'|V1','fortran_order':False,'shape':(2,2)}\x38\x40\xb8\x7f";

  write_file ("digits.bin", "12345678", -1);
  write_file ("digits.csv", "12345678", -1);
  assert_read_as ("digits.bin", "float16:4", 0, "float16", 1);
  assert_read_as ("digits.csv", "float16:4", 0, "float64", 2);

  write_file ("fp8.npy", fp8, sizeof fp8 - 1);
  assert_read_as ("fp8.npy", NULL, 0, "void", 2);
  assert_read_as ("fp8.npy", "float32", 0, "void", 2);
  assert_read_as ("fp8.npy", "float8_e4m3fn", 0, "float8_e4m3fn", 2);
  assert_read_as ("fp8.npy", "float8_e5m2:4", 0, "float8_e5m2", 1);
  assert_read_as ("fp8.npy", "float16", sizeof fp8 - 5, "float16", 1);

  g_autoptr (WgFile) file = open_with ("fp8.npy", "float8_e4m3fn:4", 0);
  g_autofree double *values = wg_test_source_read (wg_test_file_get_source (file, "fp8"));
  g_assert_true (values[0] == 1 && values[1] == 2 && values[2] == -1 && isnan (values[3]));
}

/* These start as zlib, bzip2 and an old pickle do. */
static void
test_tables_like_signatures (void)
{
  static const char *const tables[] = { "x^2,y\n1,2\n", "BZh9,y\n1,2\n", "cost,temp1\n1,2\n" };

  for (size_t i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      g_autoptr (WgFile) file = wg_test_file_parse (tables[i], -1, NULL);

      g_assert_cmpstr (file->format, ==, "table");
    }
}

static void
write_encoded (const char *folder, const char *name, const char *text, const char *encoding)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *marked = g_strconcat ("\ufeff", text, NULL);
  gsize length;
  g_autofree char *bytes = g_convert (marked, -1, encoding, "UTF-8", NULL, &length, NULL);

  write_file (path, bytes, (gssize) length);
}

/* A file is recognised by its text, in any encoding that a byte order mark gives. */
static void
test_encoded_text (const void *encoding)
{
  const char *folder = encoding;
  g_autofree char *shard = g_build_filename (folder, "shard", NULL);

  copy (MODEL, shard);
  write_encoded (folder, "model.index.json", "{\"weight_map\": {\"int8\": \"shard\"}}", encoding);
  write_encoded (folder, "config.json", "{\"layers\": 12}", encoding);
  write_encoded (folder, "page.dat", "<!DOCTYPE html>\n<p>404", encoding);
  write_encoded (folder, "print.txt", "tensor([1., ..., 2.], device='cuda:0')\n", encoding);
  write_encoded (folder, "matrix.mtx",
                 "%%MatrixMarket matrix coordinate real general\n2 2 1\n2 1 7\n", encoding);

  g_autoptr (WgFile) file = open_scratch (folder);
  WgSource *matrix = wg_test_file_get_source (file, "matrix");
  g_autofree double *values = wg_test_source_read (matrix);
  const double expected[] = { 0, 0, 7, 0 };

  g_assert_cmpmem (values, matrix->count * sizeof *values, expected, sizeof expected);
  wg_test_file_assert_ramp (file, "int8", "int8");
  assert_unread (file, "page.dat print.txt ");
  wg_assert_contains (wg_file_lookup (file, "page.dat")->unsupported, "web page");
  g_assert_cmpuint (file->passed_over->len, ==, 1);
}

static void
test_depth_limit (void)
{
  g_autoptr (GString) name = g_string_new ("deep/");

  for (int i = 0; i <= WG_MAX_NESTING; i++)
    g_string_append (name, "a/");
  copy (RAMP, g_string_append (name, "x.npy")->str);
  assert_refused ("deep", WG_ERROR_LIMIT, "nested deeper");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/folders/every-file", test_every_file);
  g_test_add_func ("/folders/companions", test_companions);
  g_test_add_func ("/folders/wordy-tables", test_wordy_tables);
  g_test_add_func ("/folders/named-like-companions", test_dumps_named_like_companions);
  g_test_add_func ("/folders/unread-files", test_unread_files);
  g_test_add_func ("/folders/indexes", test_indexes);
  g_test_add_func ("/folders/numbered-parts", test_numbered_parts);
  g_test_add_func ("/folders/missing-rank", test_missing_rank);
  g_test_add_data_func ("/folders/encoded/utf-8", "UTF-8", test_encoded_text);
  g_test_add_data_func ("/folders/encoded/utf-16", "UTF-16LE", test_encoded_text);
  g_test_add_data_func ("/folders/encoded/utf-32", "UTF-32BE", test_encoded_text);
  g_test_add_func ("/folders/depth-limit", test_depth_limit);
  g_test_add_func ("/files/after-the-end", test_after_the_end);
  g_test_add_func ("/files/between-archives", test_between_archives);
  g_test_add_func ("/files/bytes-in-pickles", test_bytes_in_pickles);
  g_test_add_func ("/files/raw-layouts", test_raw_layouts);
  g_test_add_func ("/files/tables-like-signatures", test_tables_like_signatures);
  return g_test_run ();
}
