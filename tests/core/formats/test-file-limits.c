/* Small files that ask for too much are refused, with the limit named. */
#include "base/wg-fields.h"
#include "formats/wg-limits.h"
#include "support/wg-test-files.h"

static GString *
repeat (GString *text, const char *piece, size_t length, int64_t times)
{
  for (int64_t i = 0; i < times; i++)
    g_string_append_len (text, piece, (gssize) length);
  return text;
}

/* These take string literals, which may hold NULs. */
#define REPEAT(text, piece, times) repeat ((text), (piece), sizeof (piece) - 1, (times))
#define START(piece) REPEAT (g_string_new (NULL), (piece), 1)

/* Takes over @text. */
static void
assert_past_limit (GString *text, const char *words)
{
  wg_test_file_refused (text->str, (gssize) text->len, WG_ERROR_LIMIT, words);
  g_string_free (text, TRUE);
}

static GString *
as_safetensors (GString *header)
{
  guint64 length = GUINT64_TO_LE (header->len);

  return g_string_prepend_len (header, (char *) &length, sizeof length);
}

static void
test_headers (void)
{
  assert_past_limit (REPEAT (START ("\x93NUMPY\1\0\0\1"), "(", 256), "nested");
  assert_past_limit (START ("\x93NUMPY\2\0\0\0\0\1{"), "header is longer");
  assert_past_limit (as_safetensors (REPEAT (START ("{\"a\":"), "[", 100)), "nested");
  assert_past_limit (as_safetensors (REPEAT (START ("{"), "\"\":0,", WG_MAX_ENTRIES + 1)),
                     "tensors");
  assert_past_limit (
      as_safetensors (REPEAT (REPEAT (START ("{\"a\":["), "0,", WG_MAX_METADATA), "0]}", 1)),
      "parts");
  assert_past_limit (START ("GGUF\3\0\0\0"
                            "\0\0\0\1\0\0\0\0"
                            "\0\0\0\0\0\0\0\0"),
                     "tensors");
  assert_past_limit (START ("GGUF\3\0\0\0"
                            "\0\0\0\0\0\0\0\0"
                            "\0\0\0\1\0\0\0\0"),
                     "metadata");
  assert_past_limit (REPEAT (START ("GGUF\3\0\0\0"
                                    "\0\0\0\0\0\0\0\0"
                                    "\1\0\0\0\0\0\0\0"
                                    "\0\0\0\0\0\0\0\0"
                                    "\11\0\0\0"),
                             "\11\0\0\0\1\0\0\0\0\0\0\0", 100),
                     "nested");
  assert_past_limit (REPEAT (START ("1"), "0,0,0,0,0,0,0,0,", WG_MAX_LINE / 16 + 1), "line 1");
}

/* The members' values are damaged. So an error about the limit shows that the names were refused
 * before any value was parsed. */
static void
test_names (void)
{
  g_autofree char *name = g_strnfill (WG_MIB, 'n');
  g_autofree char *member = g_strdup_printf ("\"%s\":?,", name);

  assert_past_limit (as_safetensors (repeat (START ("{"), member, strlen (member), 65)), "names");
}

static void
test_arrays (void)
{
  assert_past_limit (
      REPEAT (g_string_new (NULL),
              "\x93NUMPY\1\0\x30\0{'descr':'|u1','fortran_order':False,'shape':()}\7",
              WG_MAX_NPY_ARRAYS + 1),
      "arrays");
}

static void
test_pickles (void)
{
  assert_past_limit (REPEAT (REPEAT (START ("\x80\2N"), "\x85", 2000), ".", 1), "nested");
  assert_past_limit (REPEAT (START ("\x80\2N"), "2", WG_MAX_PICKLE_SLOTS), "at hand");
  assert_past_limit (START ("\x80\2Nr\xff\xff\xff\x7f."), "at hand");

  /* Each step pairs a value with itself, and so doubles what it unfolds to. */
  assert_past_limit (REPEAT (REPEAT (START ("\x80\2N"), "2\x86", 100), ".", 1), "unfolds");
}

static void
test_long_history (void)
{
  g_autoptr (GString) pickle =
      REPEAT (REPEAT (START ("\x80\2]("), "K\1", WG_MAX_PICKLE_ITEMS), "e.", 1);
  g_autoptr (WgFile) file = wg_test_file_parse (pickle->str, (gssize) pickle->len, NULL);

  g_assert_cmpint (file->root->kind, ==, WG_ITEM_OPAQUE);
}

static void
test_impossible_shapes (void)
{
  static const char npy[] =
      "\x93NUMPY\1\0\x4c\0{'descr':'<f8','fortran_order':False,'shape':(4611686018427387904,4,)}      ";
  g_autoptr (GString) header = as_safetensors (
      START ("{\"a\":{\"dtype\":\"F32\",\"shape\":[4294967296,4294967296],\"data_offsets\":[0,0]},"
             "\"a\":{\"dtype\":\"U8\",\"shape\":[0],\"data_offsets\":[0,0]}}"));
  g_autoptr (WgFile) file = wg_test_file_parse (header->str, (gssize) header->len, NULL);

  wg_test_file_refused (npy, sizeof npy - 1, WG_ERROR_FORMAT, "impossibly large");
  wg_assert_contains (wg_file_lookup (file, "a")->unsupported, "do not fit");
  g_assert_cmpint (wg_test_file_get_source (file, "a#1")->count, ==, 0);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/limits/headers", test_headers);
  g_test_add_func ("/limits/names", test_names);
  g_test_add_func ("/limits/arrays", test_arrays);
  g_test_add_func ("/limits/pickles", test_pickles);
  g_test_add_func ("/limits/long-history", test_long_history);
  g_test_add_func ("/limits/impossible-shapes", test_impossible_shapes);
  return g_test_run ();
}
