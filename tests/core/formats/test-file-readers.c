/* The binary readers, on files written by NumPy, PyTorch, safetensors and gguf. */
#include <glib/gstdio.h>
#include <math.h>

#include "support/wg-test-files.h"

static GBytes *
load_sample (const char *name)
{
  g_autofree char *path = g_build_filename (wg_test_source_path ("fuzz/corpus"), name, NULL);
  char *data;
  gsize size;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  return g_bytes_new_take (data, size);
}

/* @raw is a raw layout, or NULL. */
static void
assert_refused (const char *path, const char *raw, WgErrorCode code, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (wg_file_open (path, &(WgFileOptions){ .raw = raw }, &error));
  g_assert_error (error, WG_ERROR, (int) code);
  wg_assert_contains (error->message, words);
}

static void
test_ramps (void)
{
  static const struct
  {
    const char *file;
    const char *tensor;
    const char *dtype;
  } cases[] = {
    { "npy/plain.npy", "plain", "float32" },
    { "npy/fortran-big.npy", "fortran-big", "float64" },
    { "npy/complex.npy", "complex", "complex64" },
    { "npy/records.npy", "数.é", "int16" },
    { "npy/several.npy", "several.0", "uint16" },
    { "npy/several.npy", "several.1", "float16" },
    { "npz/stored.npz", "a", "float32" },
    { "npz/stored.npz", "records.数.é", "int16" },
    { "npz/packed.npz", "a", "float32" },
    { "npz/lone.pt", "lone", "uint16" },
    { "npz/gpu.pt", "gpu", "uint16" },
    { "gguf/big.gguf", "half", "float16" },
    { "gguf/big.gguf", "long", "int64" },
  };
  g_autoptr (WgFile) typed = wg_test_file_open_sample ("safetensors/ramps.safetensors");

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (WgFile) file = wg_test_file_open_sample (cases[i].file);

      wg_test_file_assert_ramp (file, cases[i].tensor, cases[i].dtype);
    }
  g_assert_cmpuint (typed->entries->len, ==, 12);
  for (guint i = 0; i < typed->entries->len; i++)
    wg_test_file_assert_ramp (typed, wg_file_get_entry (typed, i)->name,
                              wg_file_get_entry (typed, i)->name);
  g_assert_cmpstr (wg_json_get_text (typed->metadata, "note", NULL), ==, "<b>");
}

static void
test_checkpoint (const void *name)
{
  static const char *const tensors[][2] = {
    { "state.w", "bfloat16" },       { "list.0", "float32" }, { "list.1.1", "int64" },
    { "window", "float32" },         { "pair.0", "float16" }, { "options.inside", "uint8" },
    { "model.0.weight", "float32" }, { "numpy", "float32" },  { "negated", "float32" },
  };
  g_autoptr (WgFile) file = wg_test_file_open_sample (name);
  WgItem **top = (WgItem **) file->root->children->pdata;

  for (size_t i = 0; i < G_N_ELEMENTS (tensors); i++)
    wg_test_file_assert_ramp (file, tensors[i][0], tensors[i][1]);
  g_assert_cmpuint (file->entries->len, ==, G_N_ELEMENTS (tensors) + 2);
  wg_test_file_assert_ramp (file, "sparse", "float32");
  g_assert_cmpstr (wg_file_lookup (file, "sparse")->saved_as, ==, "sparse_coo");
  wg_assert_contains (wg_file_lookup (file, "meta")->unsupported, "no data");
  g_assert_cmpstr (wg_json_get_text (file->metadata, "options.rate", NULL), ==, "0.25");

  /* The root's children are keys and values in turn. The second value would run code. */
  g_assert_cmpstr (top[0]->text, ==, "epoch");
  g_assert_cmpint (top[1]->integer, ==, 7);
  g_assert_cmpint (top[3]->kind, ==, WG_ITEM_OPAQUE);
  g_assert_cmpstr (top[3]->text, ==, "posix.mkdir");
  g_assert_false (g_file_test ("trap-was-sprung", G_FILE_TEST_EXISTS));
}

/* Each entry NAME has a twin NAME.expected, with the values that the format's own library reads. */
static void
test_decoding (const void *name)
{
  g_autoptr (WgFile) file = wg_test_file_open_sample (name);
  guint n_checked = 0;

  for (guint i = 0; i < file->entries->len; i++)
    {
      const WgEntry *entry = wg_file_get_entry (file, i);
      g_autofree char *twin = g_strconcat (entry->name, ".expected", NULL);

      if (wg_file_lookup (file, twin) == NULL)
        continue;

      g_autofree double *got = wg_test_source_read (entry->source);
      g_autofree double *expected = wg_test_source_read (wg_test_file_get_source (file, twin));
      float middle[30];
      g_assert_cmpstr (entry->dtype, ==, entry->name);
      g_assert_true (
          wg_source_read_floats (entry->source, 17, G_N_ELEMENTS (middle), middle, NULL));
      for (int j = 0; j < entry->source->count; j++)
        g_assert_true (got[j] == expected[j] || (isnan (got[j]) && isnan (expected[j])));
      for (size_t j = 0; j < G_N_ELEMENTS (middle); j++)
        g_assert_true (middle[j] == got[17 + j] || isnan (got[17 + j]));
      n_checked++;
    }
  g_assert_cmpuint (2 * n_checked, ==, file->entries->len);
}

static void
test_unsupported (void)
{
  g_autoptr (WgFile) npz = wg_test_file_open_sample ("npz/stored.npz");
  g_autoptr (WgFile) objects = wg_test_file_open_sample ("npy/objects.npy");
  g_autoptr (WgFile) gguf = wg_test_file_open_sample ("gguf/big.gguf");

  wg_assert_contains (wg_file_lookup (npz, "words")->unsupported, "text");
  g_autofree double *decimals = wg_test_source_read (wg_test_file_get_source (objects, "objects"));

  g_assert_true (isnan (decimals[0]));
  g_assert_true (wg_file_lookup (npz, "words")->is_text);
  g_assert_cmpstr (wg_json_get_text (gguf->metadata, "nested", NULL), ==, "[[1, -2], [3]]");
  g_assert_cmpstr (wg_json_get_text (gguf->metadata, "tokens", NULL), ==,
                   "[a, b, c, d, e, f, g, h, … +2]");
}

static void
test_packed (void)
{
  g_autoptr (GBytes) bytes = load_sample ("npz/packed.npz");
  g_autofree char *data = g_memdup2 (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  g_autoptr (WgFile) file = wg_test_file_parse (data, g_bytes_get_size (bytes), NULL);
  g_autofree double *values = wg_test_source_read (wg_test_file_get_source (file, "large"));
  g_autoptr (GError) error = NULL;

  for (int i = 0; i < 48000; i++)
    g_assert_cmpfloat (values[i], ==, i % 24);

  /* The checksum is 16 bytes into the last record of the directory. */
  char *record = data + g_bytes_get_size (bytes) - 4;
  while (memcmp (record, "PK\1\2", 4) != 0)
    record--;
  record[16] ^= 1;
  g_autoptr (WgFile) damaged = wg_test_file_parse (data, g_bytes_get_size (bytes), NULL);
  g_assert_false (wg_source_read_doubles (wg_test_file_get_source (damaged, "large"), 0, 48000,
                                          values, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_FORMAT);
  wg_assert_contains (error->message, "CRC");
  wg_test_file_assert_ramp (damaged, "a", "float32");
}

static void
test_truncated (void)
{
  static const char *const names[] = { "npy/plain.npy", "npz/stored.npz",
                                       "npz/nested.pt", "pickle/legacy.pt",
                                       "gguf/big.gguf", "safetensors/ramps.safetensors" };

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (GBytes) bytes = load_sample (names[i]);

      for (gssize length = g_bytes_get_size (bytes) - 1; length > 8; length -= 1 + length / 50)
        wg_test_file_refused (g_bytes_get_data (bytes, NULL), length, WG_ERROR_FORMAT, "truncated");
    }
}

static void
test_stand_ins (void)
{
  wg_test_file_refused ("", 0, WG_ERROR_FORMAT, "empty");
  wg_test_file_refused (" \n\n", -1, WG_ERROR_FORMAT, "empty");
  wg_test_file_refused ("version https://git-lfs.github.com/spec/v1\nsize 12\n", -1,
                        WG_ERROR_FORMAT, "LFS");
  wg_test_file_refused ("\xef\xbb\xbf\n\n<!DOCTYPE html>\n<p>404", -1, WG_ERROR_FORMAT, "HTML");
  wg_test_file_refused ("\x1f\x8b\x08\0\0", 5, WG_ERROR_FORMAT, "truncated: its gzip");
  wg_test_file_refused ("{\"layers\": 12}", -1, WG_ERROR_UNSUPPORTED, "not recognised");
  wg_test_file_refused ("\1\2\3\4\5\6\7\0\1\2", 10, WG_ERROR_UNSUPPORTED, "raw dump");
}

static void
test_objects (void)
{
  static const char *const ramps[] = { "slots.a", "subclass", "negated", "parameter", "pairs.1" };
  g_autoptr (WgFile) file =
      wg_file_open (wg_test_source_path ("data/formats/objects.pt"), NULL, NULL);
  const WgEntry *parameter = wg_file_lookup (file, "parameter");
  const WgEntry *leaf = wg_file_lookup (file, "leaf");

  for (size_t i = 0; i < G_N_ELEMENTS (ramps); i++)
    wg_test_file_assert_ramp (file, ramps[i], "float32");
  g_assert_cmpint (wg_test_file_get_source (file, "listed.0")->count, ==, 6);
  g_assert_cmpint (wg_test_file_get_source (file, "storage")->count, ==, 3);
  g_assert_true (parameter->is_parameter && parameter->requires_grad);
  g_assert_true (!leaf->is_parameter && leaf->requires_grad);
  g_assert_false (wg_file_lookup (file, "subclass")->requires_grad);
  wg_assert_contains (wg_file_lookup (file, "meta")->unsupported, "meta device");
  g_assert_nonnull (wg_file_lookup (file, "masked")->source);
  g_assert_cmpstr (wg_json_get_text (file->metadata, "step", NULL), ==, "7");
  g_assert_cmpstr (wg_json_get_text (file->metadata, "done", NULL), ==, "True");
}

/* Each field that cannot be decoded must still move the later ones by its size. */
static void
test_fields_after_others (void)
{
  static const char header[] =
      "{'descr': [('s', '<U2'), ('t', '<M8[s]'), ('l', '<f16'), ('v', '|V3'), ('b', '|S5'), "
      "('\xe9\\t\\u540d', '|u1')], 'fortran_order': False, 'shape': (1,)}";
  g_autoptr (GString) npy = g_string_new_len ("\x93NUMPY\1\0", 8);

  g_string_append_len (npy, ((char[]){ sizeof header - 1, 0 }), 2);
  g_string_append (npy, header);
  for (int offset = 0; offset <= 8 + 8 + 16 + 3 + 5; offset++)
    g_string_append_c (npy, (char) offset);

  g_autoptr (WgFile) file = wg_test_file_parse (npy->str, (gssize) npy->len, NULL);
  g_autofree double *values = wg_test_source_read (wg_test_file_get_source (file, "é\t名"));

  g_assert_cmpfloat (values[0], ==, 40);
  g_assert_cmpstr (wg_file_lookup (file, "t")->dtype, ==, "datetime64");
}

static void
test_repeated_headers (void)
{
#define HEADER(shape) "\x93NUMPY\1\0\x32\0{'descr':'|u1','fortran_order':False,'shape':" shape "}"
  static const char bytes[] = HEADER ("(1,)") "\1" HEADER ("(1,)") "\2" HEADER ("(2,)") "\3\4";
  g_autoptr (WgFile) file = wg_test_file_parse (bytes, sizeof bytes - 1, NULL);
  g_autofree double *second = wg_test_source_read (wg_test_file_get_source (file, "sample.1"));
  g_autofree double *third = wg_test_source_read (wg_test_file_get_source (file, "sample.2"));

  g_assert_cmpfloat (second[0], ==, 2);
  g_assert_cmpint (wg_file_lookup (file, "sample.2")->ndim, ==, 1);
  g_assert_cmpfloat (third[1], ==, 4);
}

static void
test_float4 (void)
{
  static const char bytes[] =
      "\x35\0\0\0\0\0\0\0{\"a\":{\"dtype\":\"F4\",\"shape\":[4],\"data_offsets\":[0,2]}}\x21\xf7";
  g_autoptr (WgFile) file = wg_test_file_parse (bytes, sizeof bytes - 1, NULL);
  g_autofree double *values = wg_test_source_read (wg_test_file_get_source (file, "a"));

  g_assert_cmpmem (values, 4 * sizeof *values, ((double[]){ 0.5, 1, 6, -6 }), 4 * sizeof *values);
}

static void
test_shards (void)
{
  g_autoptr (GBytes) shard = load_sample ("safetensors/ramps.safetensors");

  g_mkdir (wg_test_scratch_path ("model"), 0700);
  const char *index =
      wg_test_write ("model/model.safetensors.index.json",
                     "{\"weight_map\": {\"int8\": \"one\", \"lost\": \"two\"}}", -1);
  assert_refused (index, NULL, WG_ERROR_IO, "one, is missing");

  wg_test_write ("model/one", g_bytes_get_data (shard, NULL), g_bytes_get_size (shard));
  g_autoptr (WgFile) file = wg_file_open (wg_test_scratch_path ("model"), NULL, NULL);
  wg_test_file_assert_ramp (file, "int8", "int8");
  wg_assert_contains (wg_file_lookup (file, "lost")->unsupported, "two, is missing");
  g_assert_false (wg_file_has_changed (file));

  wg_test_write ("model/one", g_bytes_get_data (shard, NULL), g_bytes_get_size (shard) - 1);
  g_assert_true (wg_file_has_changed (file));
  assert_refused (index, NULL, WG_ERROR_FORMAT, "one: The file is truncated");
  wg_test_file_refused ("{\"weight_map\": {\"a\": \"../one\"}}", -1, WG_ERROR_FORMAT,
                        "in its folder");
}

static void
test_raw (void)
{
  /* The first two bytes are those of a pickle. */
  guint8 data[26] = { 0x80, 2 };

  for (int i = 0; i < 24; i++)
    data[2 + i] = i;

  const char *path = wg_test_write ("dump.bin", data, sizeof data);
  g_autoptr (WgFile) file =
      wg_file_open (path, &(WgFileOptions){ .raw = "int8:2x-1x4", .offset = 2 }, NULL);
  wg_test_file_assert_ramp (file, "dump", "int8");

  path = wg_test_write ("dump.bin", data + 2, 24);
  g_autoptr (WgFile) part = wg_file_open (path, &(WgFileOptions){ .raw = "f32:2x2" }, NULL);
  wg_assert_contains (part->notice->str, "8 bytes follow");
  assert_refused (path, "float32:7", WG_ERROR_FORMAT, "truncated");
  assert_refused (path, "flaot32:6", WG_ERROR_USAGE, "“float32”?");
}

static void
test_bare_arrays (void)
{
  static const struct
  {
    const char *path;
    gboolean is_bare;
  } cases[] = {
    { "fuzz/corpus/npy/plain.npy", TRUE },    { "fuzz/corpus/npy/objects.npy", TRUE },
    { "data/readers/pattern.mtx", TRUE },     { "fuzz/corpus/npy/records.npy", FALSE },
    { "fuzz/corpus/npy/several.npy", FALSE }, { "fuzz/corpus/npz/lone.pt", FALSE },
    { "data/readers/dict.npy", FALSE },
  };

  /* Its only field has the file's name. */
  static const char record[] =
      "\x93NUMPY\1\0\x3d\0{'descr':[('sample','|u1')],'fortran_order':False,'shape':()}\7";
  g_autoptr (WgFile) named = wg_test_file_parse (record, sizeof record - 1, NULL);

  g_assert_cmpstr (wg_file_get_lone_entry (named)->name, ==, "sample");
  g_assert_false (wg_file_is_bare_array (named));
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (WgFile) file = wg_file_open (wg_test_source_path (cases[i].path), NULL, NULL);

      g_assert_cmpint (wg_file_is_bare_array (file), ==, cases[i].is_bare);
    }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/readers/ramps", test_ramps);
  g_test_add_data_func ("/readers/checkpoint/zip", "npz/nested.pt", test_checkpoint);
  g_test_add_data_func ("/readers/checkpoint/legacy", "pickle/legacy.pt", test_checkpoint);
  g_test_add_data_func ("/readers/checkpoint/pickle", "pickle/plain.pkl", test_checkpoint);
  g_test_add_data_func ("/readers/decoding/quantised", "gguf/quantised.gguf", test_decoding);
  g_test_add_data_func ("/readers/decoding/float8", "safetensors/float8.safetensors",
                        test_decoding);
  g_test_add_func ("/readers/unsupported", test_unsupported);
  g_test_add_func ("/readers/packed", test_packed);
  g_test_add_func ("/readers/truncated", test_truncated);
  g_test_add_func ("/readers/stand-ins", test_stand_ins);
  g_test_add_func ("/readers/checkpoint/objects", test_objects);
  g_test_add_func ("/readers/fields-after-others", test_fields_after_others);
  g_test_add_func ("/readers/decoding/float4", test_float4);
  g_test_add_func ("/readers/repeated-headers", test_repeated_headers);
  g_test_add_func ("/readers/shards", test_shards);
  g_test_add_func ("/readers/bare-arrays", test_bare_arrays);
  g_test_add_func ("/readers/raw", test_raw);
  return g_test_run ();
}
