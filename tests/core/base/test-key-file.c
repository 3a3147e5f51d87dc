/* Key files as people edit them. */
#include "base/wg-key-file.h"
#include "support/wg-test.h"

#define CLEAN "[general]\nwidth=800\n\n[console]\nhistory=['a; b # c']\n"

static gboolean
is_variant (const char *group, const char *key, const char *text)
{
  g_autoptr (GVariant) value = g_variant_parse (NULL, text, NULL, NULL, NULL);

  return value != NULL;
}

static void
assert_contents (const char *path, const char *expected, size_t expected_length)
{
  g_autofree char *contents = NULL;
  gsize length;

  g_assert_true (g_file_get_contents (path, &contents, &length, NULL));
  g_assert_cmpmem (contents, length, expected, expected_length);
}

/* All cases use one folder, so that test_edited() can check that no copy replaces an earlier
 * one. */
static void
assert_repaired (const char *bytes, size_t length, int first_lost)
{
  const char *path = wg_test_write ("settings.ini", bytes, (gssize) length);
  g_auto (WgKeyFileRepair) repair = { NULL };
  g_auto (WgKeyFileRepair) again = { NULL };
  g_autoptr (GKeyFile) file = g_key_file_new ();

  g_assert_true (wg_key_file_repair (path, is_variant, &repair, NULL));
  g_assert_cmpint (repair.first_lost, ==, first_lost);
  assert_contents (repair.copy, bytes, length);
  g_assert_true (g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL));

  g_autofree char *history = g_key_file_get_value (file, "console", "history", NULL);

  g_assert_cmpint (g_key_file_get_integer (file, "general", "width", NULL), ==, 800);
  g_assert_cmpstr (history, ==, "['a; b # c']");
  g_assert_true (wg_key_file_repair (path, is_variant, &again, NULL));
  g_assert_null (again.copy);
}

static void
test_edited (void)
{
  static const struct
  {
    const char *text;
    int first_lost;
  } cases[] = {
    { "\xef\xbb\xbf" CLEAN, 0 },
    { "; mine\n" CLEAN "  ;width=1\n", 0 },
    { "[general] ; main\rwidth=800 # wide\r[console]\rhistory=['a; b # c'] ; kept", 0 },
    { "# Gr\xf6\xdf"
      "e\n" CLEAN,
      0 },
    { "early=1\n" CLEAN, 1 },
    { CLEAN "just words\n[broken\n", 6 },
    { CLEAN "hosts={'a': 'b'\n", 6 },
  };
  gsize length;
  g_autofree char *wide = g_convert (CLEAN, -1, "UTF-16", "UTF-8", NULL, &length, NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_repaired (cases[i].text, strlen (cases[i].text), cases[i].first_lost);
  assert_repaired (wide, length, 0);
  assert_contents (wg_test_scratch_path ("settings.ini.old"), cases[0].text,
                   strlen (cases[0].text));
}

static void
test_untouched (void)
{
  const char *clean = wg_test_write ("clean/settings.ini", "# mine\n" CLEAN, -1);
  g_auto (WgKeyFileRepair) repair = { NULL };

  g_assert_true (wg_key_file_repair (clean, is_variant, &repair, NULL));
  g_assert_null (repair.copy);
  g_assert_true (wg_key_file_repair (wg_test_scratch_path ("absent"), is_variant, &repair, NULL));

  g_autoptr (GError) error = NULL;
  g_assert_false (wg_key_file_repair (wg_test_scratch_path ("clean"), is_variant, &repair, &error));
  g_assert_error (error, G_FILE_ERROR, G_FILE_ERROR_ISDIR);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/key-file/edited", test_edited);
  g_test_add_func ("/key-file/untouched", test_untouched);
  return g_test_run ();
}
