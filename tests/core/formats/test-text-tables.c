/* Text tables as people save them. */
#include <locale.h>

#include "base/wg-fields.h"
#include "base/wg-format.h"
#include "support/wg-test-files.h"

/* @expected spells rows as "1 2 / 3 4". @notice is part of the file's notice, or NULL if it has
 * none. */
static void
assert_table (const char *text, gssize length, const char *expected, const char *notice)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WgFile) file = wg_test_file_parse (text, length, &error);
  g_autoptr (GString) got = g_string_new (NULL);

  g_test_message ("%.60s", expected);
  g_assert_no_error (error);

  WgSource *source = wg_test_file_get_source (file, "sample");
  g_autofree double *values = wg_test_source_read (source);
  for (int64_t i = 0; i < source->count; i++)
    {
      g_autofree char *number = wg_format_significant (values[i], 12);

      if (i > 0)
        g_string_append (got, i % source->shape[1] == 0 ? " / " : " ");
      g_string_append (got, number);
    }
  g_assert_cmpstr (got->str, ==, expected);
  if (notice != NULL)
    wg_assert_contains (file->notice->str, notice);
  else
    g_assert_cmpstr (file->notice->str, ==, "");
}

/* Each text holds the same table. The second column is part of the notice, if there is one. */
static void
test_spellings (void)
{
  static const char *const cases[][2] = {
    { "1234.5,-2\n0.25,4" },
    { "1234.5,-2\r0.25,4\r" },
    { "1234.5,-2\r\r\n0.25,4\r\r\n\x1a" },
    { "\xef\xbb\xbf"
      "1234.5, -2\r\n0.25, 4\r\n" },
    { "1234,5;-2\n0,25;4\n" },
    { "1.234,5\t−2\n0,25\t4\n" },
    { "\"1,234.5\",\"-2\"\n\"0.25\",\"4\"\n" },
    { "\"1234,5\",-2\n\"0,25\",4\n" },
    { "1 234,5;-2\n0,25;4\n" },
    { "  1234,5  -2\n\t0,25 \t 4\n" },
    { "1.2345D3 -2e0\n0x1p-2 +4.\n" },
    { "|1234.5|-2|\n|.25|4|\n" },
    { "1234.5,-2,\n0.25,4,\n" },
    { "１２３４．５,－２\n0.25,4\n" },
    { "sep=;\na;b\n1234.5;-2\n0.25;4\n" },
    { "# note, 1\nRun 12 of 2024\n\nGr\xf6\xdf"
      "e,b\n-,-\n1234.5,-2\n\n0.25,4\n\n" },
    { "\"a,\nb\",\"c \"\"d\"\"\"\n1234.5,-2\n0.25,4\n" },
    { "a,b\n1234.5,-2\na,b\n0.25,4\n" },
    { ",a,b\n7,1234.5,-2\n3,0.25,4\n" },
    { ",0,1\n0,1234.5,-2\n1,0.25,4\n" },
    { ",2020,2021\nx,1234.5,-2\ny,0.25,4\n" },
    { "Unnamed: 0,a,b\n0,1234.5,-2\n1,0.25,4\n" },
    { "\"a\" \"b\"\n\"1\" 1234.5 -2\n\"2\" 0.25 4\n" },
    { "name\ta\tb\nlayer 1\t1234.5\t-2\nlayer 2\t0.25\t4\n", "1 column of text" },
    { "1234.5 -2 # first\n0.25 4\t#\n" },
    { "tensor(1234.5),np.float32(-2.0)\n\"tensor(0.25, device='cuda:0')\",tensor(4)\n" },
    { "| a | b |\n|---|--:|\n| 1234.5 | -2 |\n| 0.25 | 4 |\n" },
    { "Title,\n,\ntrue,pred\n1234.5,-2\n0.25,4\n" },
    { "        a  b\n0 1234.5 -2\n1   0.25  4\n" },
    { "       0  1\n0 1234.5 -2\n1   0.25  4\n" },
    { "n,a,b\n\"#1\",1234.5,-2\n# a, b, c\n\"% done\",0.25,4\n", "1 column of text" },
    { "#n,1,2\ninfo,1234.5,-2\nCUDA 12.4,0.25,4\n", "1 column of text" },
    { "1234.5,-2\n#7,8\n0.25,4\n" },
    { "\t1234.5\t-2\n\t0.25\t4\n" },
    { "0: 1234.5 -2\n1: 0.25 4\n", "1 column of text" },
    { "rate is 0.5\n1234.5 -2\n0.25 4\n", "Line 1 was taken for a header" },
    { "a,b\n1234.5,-2,\n0.25,4,\n" },
    { "model,when,a,b\n7B,2024-01-31,1234.5,-2\nRun # 2,12:30,0.25,4\n", "2 columns of text" },
    { "1234.5,-2\n0.25,4\nSource: a run\n", "after the last row" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_table (cases[i][0], -1, "1234.5 -2 / 0.25 4", cases[i][1]);
}

static void
test_encodings (void)
{
  static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE",
                                           "UTF-32BE" };

  for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      gsize length;
      g_autofree char *text = g_convert ("\ufeff𝛼\tb\r\n1234.5\t-2\r\n0.25\t4\r\n", -1,
                                         encodings[i], "UTF-8", NULL, &length, NULL);

      assert_table (text, (gssize) length, "1234.5 -2 / 0.25 4", NULL);
    }
}

/* Nothing guesses an encoding, and the message says what may be wrong. */
static void
test_utf16_without_mark (void)
{
  static const char *const encodings[] = { "UTF-16LE", "UTF-16BE" };

  for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      gsize length;
      g_autofree char *text =
          g_convert ("a,b\n1,2\n", -1, encodings[i], "UTF-8", NULL, &length, NULL);

      wg_test_file_refused (text, (gssize) length, WG_ERROR_UNSUPPORTED,
                            "UTF-16 without a byte order mark");
    }
}

static void
test_near_misses (void)
{
  assert_table ("0,1,2\n3,4,5\n", -1, "0 1 2 / 3 4 5", "taken for data");
  assert_table ("0,1,2\n0.5,1.5,2.0\n", -1, "0.5 1.5 2", "taken for a header");
  assert_table ("0\n0.5\n1\n", -1, "0 / 0.5 / 1", NULL);
  assert_table ("0.0,1,2\n7,8,9\n", -1, "0 1 2 / 7 8 9", NULL);
  assert_table ("Wert\n1,5\n2,25\n", -1, "1.5 / 2.25", NULL);
  assert_table ("Title\n\n1,5\n2,25\n", -1, "1 5 / 2 25", NULL);
  assert_table ("sep=,\nMy pairs\n1,5\n2,25\n", -1, "1 5 / 2 25", NULL);
  assert_table ("step,loss\n0,1.5,\n1,2.5,\n", -1, "0 1.5 / 1 2.5", NULL);
  assert_table ("My results\n1 1.5 2.5\n2 3.5 4.5\n", -1, "1 1.5 2.5 / 2 3.5 4.5", NULL);
  assert_table ("1,5\n2,5\n", -1, "1 5 / 2 5", NULL);
  assert_table ("1,05\n2,5\n3\n", -1, "1.05 / 2.5 / 3", NULL);
  assert_table (",1.5\n2.5,NA\n#N/A,-inf\n-nan(ind),true\n", -1,
                "nan 1.5 / 2.5 nan / nan -inf / nan 1", NULL);
  assert_table ("x\n1.5\n\"\"\n2\n", -1, "1.5 / nan / 2", "1 row without");
  assert_table ("1\t\t3\n4\t5\t6\n", -1, "1 nan 3 / 4 5 6", NULL);
  assert_table ("1.5\t\t2\n3.25\t4\n5\t\t\t6\n", -1, "1.5 2 / 3.25 4 / 5 6", NULL);
  assert_table ("100 200 300\n400 500 600\n", -1, "100 200 300 / 400 500 600", NULL);
  assert_table ("     a\n0  1.5\n1  NaN\n", -1, "1.5 / nan", NULL);
  assert_table ("     0\n0  1.5\n1  2.5\n", -1, "1.5 / 2.5", NULL);
  assert_table ("max,1\nmin,2\nNaN,3\n", -1, "1 / 2 / 3", "1 column of text");
  assert_table ("7", -1, "7", NULL);
}

static void
test_missing_values_stay (void)
{
  assert_table ("1,2\n#REF!,3\n#NAME?,4\n#WERT!,5\n", -1, "1 2 / nan 3 / nan 4 / nan 5", NULL);
  assert_table ("#REF!,#REF!\n1,2\n", -1, "nan nan / 1 2", NULL);
  assert_table ("a,b\n,\n1,2\n,\n3,4\n,\n", -1, "nan nan / 1 2 / nan nan / 3 4 / nan nan",
                "3 rows without");
  assert_table ("a\tb\n1\t2\n\t\n3\t4\n", -1, "1 2 / nan nan / 3 4", "1 row without");
  assert_table ("loss\n\"\"\n1.5\n", -1, "nan / 1.5", "1 row without");
  assert_table ("a,b,c\n1,2,\n3,4,\n", -1, "1 2 nan / 3 4 nan", NULL);
  assert_table ("a\tb\n1\t\n3\t\n", -1, "1 nan / 3 nan", NULL);
  assert_table ("0,1,2\n1.5,2.5,\n3.5,4.5,\n", -1, "1.5 2.5 nan / 3.5 4.5 nan", "header");
  assert_table (",a,b\n0,1.5,\n1,,\n", -1, "1.5 nan / nan nan", NULL);
  assert_table (",1.5\n,2.5\n", -1, "nan 1.5 / nan 2.5", NULL);
}

/* Each text could be misread, and so is refused. The second column is part of the message. */
static void
test_doubts (void)
{
  static const char *const cases[][2] = {
    { "1,2,3,4O\n5,6,7,8\n9,10,11,12\n", "“4O” in field 4 of line 1" },
    { "1,2,3,4O\n5,6,7,8\n", "“4O” in field 4 of line 1" },
    { "nan,oops\n1,2\n", "line 1" },
    { "$1.5\n2.5\n", "line 1" },
    { "4O\n1\n2\n", "line 1" },
    { "1\n2\n4O\n", "line 3" },
    { "1,2\n3,4\nab,cd\n", "line 3" },
    { "1,2\n3,4\nnan\n", "line 3" },
    { "1,2\n####,4\n5,6\n", "line 2" },
    { "1,ERR\n2,ERR\n3,1.5\n", "Field 2 of line 3 is a number" },
    { "n,t\n1,1.5 ms\n2,2.5 ms\n", "“1.5 ms” in field 2 of line 2" },
    { "n,t\n1,50%\n2,60%\n", "“50%”" },
    { "1,loss=0.5\n2,loss=0.4\n", "“loss=0.5”" },
    { "1,loss=nan\n2,loss=nan\n", "“loss=nan”" },
    { "1,[inf]\n2,[inf]\n", "“[inf]”" },
    { "1,nan ms\n2,nan ms\n", "“nan ms”" },
    { "1,1.5 GFLOPS\n2,2.5 GFLOPS\n", "“1.5 GFLOPS”" },
    { "1,tensor([1])\n2,tensor([2])\n", "“tensor([1])”" },
    { "1,2\n3,4\nloss=nan\n", "line 3" },
    { "1,2x\n1,2,3\n4,5,6\n", "line 1" },
    { "ans =\n 1.0e+03 *\n 1.5 2.5 1\n 3.5 4.5 1\n", "line 2" },
    { "      0\n0   1.5\n1   2.5\n..  ...\n99  3.5\n", "shortened with “...” on line 4" },
    { "1.5 2.5 ... 3.5\n", "shortened" },
    { "n,a,b\n#1,nan,2\nx,3,4\n", "Line 2 starts like a comment" },
    { "x 1 2\ny 3 4\n%done 5 6\n", "Line 3 starts like a comment" },
    { "nan\n[1, 2]\n", "line" },
    { "(1.5, 2.5, 3.5, 4.5)\n", "“(1.5”" },
    { "7,[1.5, 2.5, 3.5]\n", "“[1.5”" },
    { "import torch\nx = torch.randn(1, 2, 3, 4, 5)\nprint(x)\n", "line 2" },
    { "0,1,2\n7,8,9\n", "line 1 count from 0" },
    { "0\n0.5\n0.25\n", "line 1 count from 0" },
    { "My pairs\n1,5\n2,25\n", "From line 2 on" },
    { "a b c\n1 2 3\n...\n4 5 6\n", "shortened" },
    { "9007199254740993,0.5\n", "9007199254740993 on line 1" },
    { "1\n123456789012345678901234567890\n", "on line 2" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    wg_test_file_refused (cases[i][0], -1, WG_ERROR_FORMAT, cases[i][1]);
  wg_test_file_refused ("import sys\nsizes = [\n  1, 2, 3,\n]\n", -1, WG_ERROR_UNSUPPORTED,
                        "no rows of numbers");
  wg_test_file_refused ("loss 0.5 out: [1, 2]\n", -1, WG_ERROR_UNSUPPORTED, "no rows of numbers");
  wg_test_file_refused ("def main():\n    return 0\n", -1, WG_ERROR_UNSUPPORTED,
                        "no rows of numbers");
}

/* @expected is the type, the shape and the exact values. */
static void
assert_tensor (const char *text, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WgFile) file = wg_test_file_parse (text, -1, &error);

  if (file == NULL)
    g_error ("%s\n%s", error->message, text);

  WgSource *source = wg_test_file_get_source (file, "sample");
  g_autofree char *shape = wg_format_integers (source->shape, source->ndim);
  g_autoptr (GString) got = g_string_new (NULL);

  g_string_printf (got, "%s %s", source->dtype, shape);
  for (int64_t i = 0; i < source->count; i++)
    {
      g_autofree char *value = NULL;

      g_assert_true (wg_source_read_text (source, i, &value, NULL, NULL));
      g_string_append_printf (got, " %s", value);
    }
  g_assert_cmpstr (got->str, ==, expected);
}

static void
test_exact_types (void)
{
  assert_tensor ("9007199254740993,-9223372036854775808\n",
                 "int64 [1, 2] 9007199254740993 -9223372036854775808");
  assert_tensor ("[0xffffffffffffffff, 1]", "uint64 [2] 18446744073709551615 1");
  assert_tensor ("9007199254740992,0.5,1e30\n", "float64 [1, 3] 9007199254740992.0 0.5 1e+30");
  assert_tensor (" (1e-1-2e+0j)  (3+-4j)\n 5 1+2i\n",
                 "complex128 [2, 2] 0.1-2.0j 3.0-4.0j 5.0+0.0j 1.0+2.0j");
  assert_tensor ("[1.  +2.j 0.25-1.j]", "complex128 [2] 1.0+2.0j 0.25-1.0j");
  assert_tensor ("[(1+2j), 3j]", "complex128 [2] 1.0+2.0j 0.0+3.0j");
}

static void
test_printed_arrays (void)
{
  static const char *const matrices[] = {
    "[[1.5, -2], [NaN, 4]]",
    "[\n  [\n    1.5,\n    -2\n  ],\n  [\n    null,\n    \"4\"\n  ]\n]\n",
    "[[ 1.5\n  -2. ]\n [ nan  4. ]]\n",
    "[1.5, -2]\n[nan, 4] # last\n",
    "[(1.5, -2), (None, 4)]",
    "array([[ 1.5, -2. ],\n       [ nan,  4. ]], dtype=float32)",
    "Parameter containing:\ntensor([[ 1.5000, -2.0000],\n [nan, 4.]], device='cuda:0',\n grad_fn=<A>)",
    "[tensor([1.5, -2.0]), tensor([nan, 4.0])]",
    "x = [[np.float64(1.5), np.int64(-2)], [tensor(nan), tensor(4., requires_grad=True)]]",
    "tf.Tensor(\n[[1.5 -2.]\n [nan 4.]], shape=(2, 2), dtype=float32)",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (matrices); i++)
    assert_tensor (matrices[i], "float64 [2, 2] 1.5 -2.0 nan 4.0");
  assert_tensor ("[1.5, 2.5, 3.5, 4.5]", "float64 [4] 1.5 2.5 3.5 4.5");
  assert_tensor ("[[[ True]\n  [False]]\n\n [[False]\n  [ True]]]",
                 "float64 [2, 2, 1] 1.0 0.0 0.0 1.0");
  assert_tensor ("[[], []]", "float64 [2, 0]");
  assert_tensor ("[ms],[s]\n1,2\n", "float64 [1, 2] 1.0 2.0");
}

static void
test_faulty_arrays (void)
{
  static const char *const cases[][2] = {
    { "[[0 1 ... 8 9]\n [0 1 ... 8 9]]", "shortened with “...” on line 1" },
    { "tensor([[1., 2.],\n ...,\n [3., 4.]])", "shortened with “...” on line 2" },
    { "[[1, 2],\n [3]]", "ends on line 2 has a length of 1" },
    { "[[1, 2], 3]", "nested differently" },
    { "[1, [2]]", "nested differently" },
    { "[[1, 2],\n [3, 4", "truncated" },
    { "[1, 2]]", "“]” on line 1" },
    { "[1,, 2]", "“,” on line 1" },
    { "[1,5 2,5]", "commas" },
    { "[1, 2]\n3\n", "Line 2 has text outside" },
    { "array([1], [2])", "“[” on line 1" },
    { "[1, 2O]", "“2O” on line 1" },
    { "[{\"a\": 1}]", "not a number" },
  };
  g_autofree char *deep = g_strnfill (1000, '[');

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    wg_test_file_refused (cases[i][0], -1, WG_ERROR_FORMAT, cases[i][1]);
  wg_test_file_refused (deep, -1, WG_ERROR_LIMIT, "limit of 31 levels");
}

static void
test_refusals (void)
{
  wg_test_file_refused ("1,2,3\n4,5\n6,7,8\n", -1, WG_ERROR_FORMAT, "line 2 has 2 fields");
  wg_test_file_refused ("1,2\n3,4,5\n6,7,8\n", -1, WG_ERROR_FORMAT, "line 1 has 2 fields");
  wg_test_file_refused ("\"a\nb\",c\n\n1,2\n3,4\n5\n", -1, WG_ERROR_FORMAT, "line 6 has 1 field");
  wg_test_file_refused ("n,a,b\nx,1.5,(2)\ny,3,4\nz,5,6\n", -1, WG_ERROR_FORMAT,
                        "“(2)” in field 3 of line 2");
  wg_test_file_refused ("1\n2\noops\n3\n", -1, WG_ERROR_FORMAT, "line 3");
  wg_test_file_refused ("1,234\t5\n6\t7\n", -1, WG_ERROR_FORMAT, "line 1 could be");
  wg_test_file_refused ("a,b\n", -1, WG_ERROR_UNSUPPORTED, "no rows of numbers");
  wg_test_file_refused ("Version 2 of this text is prose.\n", -1, WG_ERROR_UNSUPPORTED,
                        "no rows of numbers");
}

/* The table is longer than the sample of lines, than a piece of decoded text, and than the part of
 * a spool that stays in memory. */
static void
test_large (void)
{
  g_autoptr (GString) text = g_string_new ("a,b,c,d\r\n");

  for (int i = 0; i < 560000; i++)
    g_string_append_printf (text, i % 4 == 3 ? "\"%d\"\r\n" : "%d,", i);

  g_autoptr (WgFile) file = wg_test_file_parse (text->str, (gssize) text->len, NULL);
  g_autofree double *values = wg_test_source_read (wg_test_file_get_source (file, NULL));
  g_assert_cmpint (wg_file_get_entry (file, 0)->shape[0], ==, 140000);
  for (int i = 0; i < 560000; i++)
    g_assert_cmpfloat (values[i], ==, i);
}

static gboolean
stop_halfway (double fraction, void *user_data)
{
  return fraction < 0.5;
}

static void
test_cancelled (void)
{
  g_autofree char *blanks = g_strnfill (1 << 18, '\n');
  g_autofree char *text = g_strconcat ("1,2\n", blanks, NULL);
  WgFileOptions options = { .raw = "uint8",
                            .offset = 0,
                            .progress = &(WgProgress){ .report = stop_halfway } };
  g_autoptr (GError) error = NULL;

  g_assert_null (wg_file_open (wg_test_write ("long.csv", text, -1), &options, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_CANCELLED);
}

static void
test_rounding (void)
{
  for (int i = 0; i < 20000; i++)
    {
      g_autofree char *text = g_strdup_printf (
          "%d%d.%de%d", g_test_rand_int_range (0, 1000), g_test_rand_int_range (0, 1 << i % 30),
          g_test_rand_int_range (0, 1 << i % 29), g_test_rand_int_range (-i % 400 - 1, i % 400));
      double value;

      g_assert_true (wg_fields_parse_number (text, '.', &value));
      g_assert_cmpfloat (value, ==, g_ascii_strtod (text, NULL));
    }
}

static void
test_comma_locale (void)
{
  const char *folder = wg_test_scratch_path ("de_DE");
  g_autofree char *parent = g_path_get_dirname (folder);
  g_autoptr (WgTestRun) run =
      wg_test_run (NULL, (const char *[]){ "/usr/bin/env", "localedef", "-i", "de_DE", "-f",
                                           "ISO-8859-1", folder, NULL });

  g_setenv ("LOCPATH", parent, TRUE);
  if (run->status != 0 || setlocale (LC_NUMERIC, "de_DE") == NULL)
    {
      g_test_skip ("The sources of the de_DE locale are not installed");
      return;
    }
  g_assert_cmpstr (localeconv ()->decimal_point, ==, ",");
  test_spellings ();
  test_rounding ();
  setlocale (LC_NUMERIC, "C");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/tables/spellings", test_spellings);
  g_test_add_func ("/tables/encodings", test_encodings);
  g_test_add_func ("/tables/utf16-without-mark", test_utf16_without_mark);
  g_test_add_func ("/tables/near-misses", test_near_misses);
  g_test_add_func ("/tables/refusals", test_refusals);
  g_test_add_func ("/tables/missing-values-stay", test_missing_values_stay);
  g_test_add_func ("/tables/doubts", test_doubts);
  g_test_add_func ("/tables/exact-types", test_exact_types);
  g_test_add_func ("/tables/printed-arrays", test_printed_arrays);
  g_test_add_func ("/tables/faulty-arrays", test_faulty_arrays);
  g_test_add_func ("/tables/large", test_large);
  g_test_add_func ("/tables/cancelled", test_cancelled);
  g_test_add_func ("/tables/rounding", test_rounding);
  g_test_add_func ("/tables/comma-locale", test_comma_locale);
  return g_test_run ();
}
