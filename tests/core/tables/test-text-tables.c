/* Text tables as people save them. */
#include <locale.h>

#include "base/wg-fields.h"
#include "base/wg-format.h"
#include "support/wg-test-files.h"

/* @expected spells rows as "1 2 / 3 4". */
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

      g_string_append_printf (got, "%s%s",
                              i == 0                      ? ""
                              : i % source->shape[1] == 0 ? " / "
                                                          : " ",
                              number);
    }
  g_assert_cmpstr (got->str, ==, expected);
  if (notice != NULL)
    wg_assert_contains (file->notice->str, notice);
  else
    g_assert_cmpstr (file->notice->str, ==, "");
}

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
    { "a,b\n1234.5,-2\n,\n0.25,4\n", "1 row without" },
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

static void
test_near_misses (void)
{
  assert_table ("0,1,2\n3,4,5\n", -1, "0 1 2 / 3 4 5", NULL);
  assert_table ("0,1\n0.5,1.5\n", -1, "0.5 1.5", "header");
  assert_table ("1,5\n2,5\n", -1, "1 5 / 2 5", NULL);
  assert_table ("1,05\n2,5\n3\n", -1, "1.05 / 2.5 / 3", NULL);
  assert_table (",1.5\n2.5,NA\n#N/A,-inf\n-nan(ind),true\n", -1,
                "nan 1.5 / 2.5 nan / nan -inf / nan 1", NULL);
  assert_table ("x\n1.5\n\"\"\n2\n", -1, "1.5 / nan / 2", NULL);
  assert_table ("1\t\t3\n4\t5\t6\n", -1, "1 nan 3 / 4 5 6", NULL);
  assert_table ("1.5\t\t2\n3.25\t4\n5\t\t\t6\n", -1, "1.5 2 / 3.25 4 / 5 6", NULL);
  assert_table ("100 200 300\n400 500 600\n", -1, "100 200 300 / 400 500 600", NULL);
  assert_table ("7", -1, "7", NULL);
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

/* Past the sample, the pieces of decoding, and the part of the values that stays in memory. */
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
  g_autofree char *blanks = g_strnfill (1 << 18, '\n'), *text = g_strconcat ("1,2\n", blanks, NULL);
  WgFileOptions options = { "uint8", 0, &(WgProgress){ stop_halfway } };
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
  g_test_add_func ("/tables/near-misses", test_near_misses);
  g_test_add_func ("/tables/refusals", test_refusals);
  g_test_add_func ("/tables/large", test_large);
  g_test_add_func ("/tables/cancelled", test_cancelled);
  g_test_add_func ("/tables/rounding", test_rounding);
  g_test_add_func ("/tables/comma-locale", test_comma_locale);
  return g_test_run ();
}
