/* Indices as people type them, and slices as they are shown. */
#include "base/wg-error.h"
#include "support/wg-test.h"
#include "view/wg-view.h"

static const int64_t shape[] = { 4, 5, 6 };

static void
test_typed (void)
{
  static const char *const spellings[] = { "1, 2, 5", "[1][2][-1]", " (1 -3 5) ", "47", "-73" };
  static const struct
  {
    const char *text;
    const char *cause;
  } mistakes[] = {
    { "", "a whole number for each axis" },
    { "1, 2", "a whole number for each axis" },
    { "1, 2, 3, 4", "a whole number for each axis" },
    { "1.5", "a whole number for each axis" },
    { "1.5, 2, 3", "a whole number for each axis" },
    { "99999999999999999999", "a whole number for each axis" },
    { "1, 5, 0", "on axis 1 must be below 5" },
    { "-5, 0, 0", "on axis 0 must be below 4" },
    { "120", "A position must be below 120" },
  };
  int64_t index[WG_MAX_RANK];

  for (size_t i = 0; i < G_N_ELEMENTS (spellings); i++)
    {
      g_assert_true (wg_index_parse (spellings[i], shape, 3, index, NULL));
      g_assert_cmpmem (index, sizeof shape, ((int64_t[]){ 1, 2, 5 }), sizeof shape);
    }
  for (size_t i = 0; i < G_N_ELEMENTS (mistakes); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (wg_index_parse (mistakes[i].text, shape, 3, index, &error));
      g_assert_error (error, WG_ERROR, WG_ERROR_INDEX);
      wg_assert_contains (error->message, mistakes[i].cause);
    }
}

static void
test_shown (void)
{
  WgView view = { .ndim = 3, .start = { 2, 4, 1 }, .count = { 1, 3, 2 }, .step = { 1, -2, 3 } };
  g_autofree char *text = wg_view_to_text (&view, shape);

  g_assert_cmpstr (text, ==, "2, 4::-2, 1:5:3");
  g_assert_false (wg_view_is_whole (&view, shape));
  wg_view_init (&view, shape, 3);
  g_assert_true (wg_view_is_whole (&view, shape));
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/indices/typed", test_typed);
  g_test_add_func ("/indices/shown", test_shown);
  return g_test_run ();
}
