/* Comparisons: what counts as a mismatch, the figures, and the words for where they are. */
#include <math.h>

#include "inspect/wg-difference.h"
#include "protocol/wg-view-codecs.h"
#include "support/wg-test-files.h"
#include "support/wg-test-loop.h"

#define SLICES 3
#define SIDE 256
#define COUNT (SLICES * SIDE * SIDE)

static WgDiff *
compare (WgSource *a, WgSource *b, WgTolerance tolerance)
{
  g_autoptr (WgDiff) diff = wg_diff_compute ("x", a, b, &tolerance, NULL, NULL);
  WgDiff *copy;

  wg_test_copy_through (&wg_diff_codec, &diff, &copy);
  return copy;
}

static WgDiff *
compare_vectors (WgElement a_type, const void *a, WgElement b_type, const void *b, int64_t count,
                 WgTolerance tolerance)
{
  g_autoptr (WgSource) source = wg_test_source_new (a_type, 1, &count, a);
  g_autoptr (WgSource) reference = wg_test_source_new (b_type, 1, &count, b);

  return compare (source, reference, tolerance);
}

static void
assert_pattern (const guint8 *wrong, const char *words)
{
  g_autofree guint8 *zeros = g_malloc0 (COUNT);
  int64_t shape[] = { SLICES, SIDE, SIDE };
  g_autoptr (WgSource) a = wg_test_source_new (WG_ELEMENT_UINT8, 3, shape, wrong);
  g_autoptr (WgSource) b = wg_test_source_new (WG_ELEMENT_UINT8, 3, shape, zeros);
  g_autoptr (WgDiff) diff = compare (a, b, WG_TOLERANCE_DEFAULT);

  wg_assert_contains (diff->summary, words);
}

/* Makes the elements wrong where @condition holds, and looks for @words in the summary. */
#define ASSERT_PATTERN(condition, words)                                                           \
  for (int i = 0; i < COUNT; i++)                                                                  \
    {                                                                                              \
      G_GNUC_UNUSED int slice = i / SIDE / SIDE;                                                   \
      G_GNUC_UNUSED int row = i / SIDE % SIDE;                                                     \
      G_GNUC_UNUSED int column = i % SIDE;                                                         \
      wrong[i] = (condition);                                                                      \
    }                                                                                              \
  assert_pattern (wrong, (words))

static void
test_patterns (void)
{
  g_autofree guint8 *wrong = g_malloc (COUNT);

  ASSERT_PATTERN (column >= 248,
                  "6,144 of 196,608 elements differ (3.12%), all in the last 8 columns.");
  ASSERT_PATTERN (row % 32 == 31, "all in every 32nd row, starting at 31.");
  ASSERT_PATTERN (row % 11 == 0 && row < 50, "all in every 11th row from 0 to 44.");
  ASSERT_PATTERN (column % 32 >= 28, "all in columns 28 to 31 of every 32.");
  ASSERT_PATTERN (column >= 240 || i == 130, "all in the last 126 columns.");
  ASSERT_PATTERN (row % 16 == 3 && row != 35, "all in row 3 of every 16.");
  ASSERT_PATTERN (slice == 1 && row < 4 && column == 255,
                  "all in slice 1 of axis 0, in the first 4 rows, in the last column.");
  ASSERT_PATTERN (row == 3 || row == 90 || row == 101, "all in rows 3, 90 and 101.");
  ASSERT_PATTERN (row >= 64 && row < 128 && column >= 128,
                  "all in rows 64 to 127, in the last 128 columns.");
  ASSERT_PATTERN (row == column, "all on the diagonal.");
  ASSERT_PATTERN (column > row, "all above the diagonal.");
  ASSERT_PATTERN (column <= row && slice == 2,
                  "all on or below the diagonal, in the last slice of axis 0.");
  ASSERT_PATTERN (i >= COUNT - 300, "all at the end, in row-major order.");
  ASSERT_PATTERN (i < 300, "all at the start, in row-major order.");
  ASSERT_PATTERN (i >= 200 && i < 600, "all in one run from [0, 0, 200] to [0, 2, 87].");
  ASSERT_PATTERN (column < row, "all below the diagonal.");
  ASSERT_PATTERN (i == 70000, "1 of 196,608 elements differs, at [1, 17, 112].");
  ASSERT_PATTERN ((i * 2654435761U >> 7) % 101 == 0, "in no evident pattern.");
  ASSERT_PATTERN ((i * 2654435761U >> 7) % 1001 == 0 && row < 200, "all in the first");
  ASSERT_PATTERN (TRUE, "All 196,608 elements differ.");
}

static void
test_figures (void)
{
  const double a[] = { 1, 2.5, 100.25, 0.001 };
  const double b[] = { 1, 2, 100, 0 };
  g_autoptr (WgDiff) diff = compare_vectors (WG_ELEMENT_FLOAT64, a, WG_ELEMENT_FLOAT64, b, 4,
                                             (WgTolerance){ .rtol = 0.01, .atol = 0.002 });
  g_autofree char *passing = wg_diff_describe_passing (diff);
  g_autofree char *decade = wg_diff_describe_bin (15);

  g_assert_true (diff->mismatches == 1 && diff->worst_at == 1 && diff->bounds[0] == 1
                 && diff->bounds[1] == 1);
  g_assert_true (diff->max_abs_error == 0.5 && isinf (diff->max_rel_error));
  g_assert_cmpstr (diff->worst_value, ==, "2.5");
  g_assert_cmpfloat_with_epsilon (diff->relative_l2, sqrt (0.312501 / 10005), 1e-15);
  g_assert_true (diff->errors[0] == 1 && diff->errors[15] == 1 && diff->errors[17] == 2);
  g_assert_cmpstr (decade, ==, "1e-03 to 1e-02");
  g_assert_cmpstr (passing, ==, "It would pass with atol 0.481, or else with rtol 0.25.");
}

static gboolean
passes (const float *a, const float *b, int count, double rtol, double atol)
{
  g_autoptr (WgDiff) diff = compare_vectors (WG_ELEMENT_FLOAT32, a, WG_ELEMENT_FLOAT32, b, count,
                                             (WgTolerance){ .rtol = rtol, .atol = atol });

  g_assert_true (wg_diff_was_compared (diff));
  return diff->status == WG_DIFF_MATCH;
}

/* The reported tolerances pass, and slightly smaller ones do not. */
static void
test_passing (void)
{
  for (int trial = 0; trial < 200; trial++)
    {
      float a[8];
      float b[8];

      for (int i = 0; i < 8; i++)
        {
          b[i] = (float) g_test_rand_double_range (1, 9);
          a[i] = b[i] + (float) g_test_rand_double_range (0.1, 1);
        }

      g_autoptr (WgDiff) diff = compare_vectors (WG_ELEMENT_FLOAT32, a, WG_ELEMENT_FLOAT32, b, 8,
                                                 (WgTolerance){ .rtol = 1e-3, .atol = 1e-2 });
      double less = 1 - 1e-12;

      g_assert_true (passes (a, b, 8, 1e-3, diff->passing_atol));
      g_assert_true (passes (a, b, 8, diff->passing_rtol, 1e-2));
      g_assert_false (passes (a, b, 8, 1e-3, diff->passing_atol * less));
      g_assert_false (passes (a, b, 8, diff->passing_rtol * less, 1e-2));
    }
}

static void
test_nonfinite (void)
{
  const float a[] = { 5, INFINITY, NAN, INFINITY, 1, NAN };
  const float b[] = { 1, INFINITY, NAN, -INFINITY, INFINITY, 1 };
  g_autoptr (WgSource) source = wg_test_source_new (WG_ELEMENT_FLOAT32, 1, (int64_t[]){ 6 }, a);
  g_autoptr (WgSource) reference = wg_test_source_new (WG_ELEMENT_FLOAT32, 1, (int64_t[]){ 6 }, b);
  g_autoptr (WgDiff) strict = compare (source, reference, WG_TOLERANCE_DEFAULT);
  g_autoptr (WgDiff) lenient =
      compare (source, reference, (WgTolerance){ .rtol = 1e300, .atol = 1e300, .equal_nan = TRUE });
  g_autoptr (WgSource) errors =
      wg_diff_new_error_source (source, reference, &lenient->tolerance, WG_ERROR_VIEW_SIGNED, NULL);
  g_autofree double *values = wg_test_source_read (errors);

  g_assert_true (strict->mismatches == 5 && strict->nonfinite_mismatches == 4
                 && strict->worst_at == 2 && strict->max_abs_error == 4);
  g_assert_true (lenient->mismatches == 3 && isinf (lenient->passing_atol));
  g_assert_true (values[0] == 4 && values[1] == 0 && values[2] == 0 && values[3] == INFINITY
                 && values[4] == -INFINITY && isnan (values[5]));
}

static void
test_types (void)
{
  g_autoptr (WgDiff) wide =
      compare_vectors (WG_ELEMENT_INT64, (int64_t[]){ G_MAXINT64, -1 }, WG_ELEMENT_UINT64,
                       (uint64_t[]){ G_MAXINT64 - 1, G_MAXUINT64 }, 2, WG_TOLERANCE_DEFAULT);
  g_autoptr (WgDiff) turned =
      compare_vectors (WG_ELEMENT_COMPLEX64, (float[]){ 3, 0 }, WG_ELEMENT_COMPLEX128,
                       (double[]){ 0, 4 }, 1, WG_TOLERANCE_DEFAULT);
  g_autoptr (WgDiff) coarse =
      compare_vectors (WG_ELEMENT_BFLOAT16, (uint16_t[]){ 0x3f80 }, WG_ELEMENT_FLOAT64,
                       (double[]){ 1.01 }, 1, WG_TOLERANCE_DEFAULT);

  g_assert_cmpint (wide->mismatches, ==, 2);
  g_assert_cmpfloat (turned->max_abs_error, ==, 5);
  g_assert_true (coarse->status == WG_DIFF_MATCH && coarse->tolerance.rtol == 1.6e-2
                 && coarse->tolerance.atol == 1e-5);
}

static void
test_arrangements (void)
{
  const guint8 ramp[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8 };
  g_autoptr (WgSource) square = wg_test_source_new (WG_ELEMENT_UINT8, 2, (int64_t[]){ 3, 3 }, ramp);
  g_autoptr (WgSource) flat = wg_test_source_new (WG_ELEMENT_UINT8, 1, (int64_t[]){ 9 }, ramp);
  g_autoptr (WgSource) turned = wg_source_permute (square, (int[]){ 1, 0 });
  g_autoptr (WgSource) wide = wg_source_narrow (square, 0, 0, 2, 1);
  g_autoptr (WgSource) tall = wg_source_permute (wide, (int[]){ 1, 0 });
  g_autoptr (WgDiff) in_place = compare (turned, square, WG_TOLERANCE_DEFAULT);
  g_autoptr (WgDiff) oblong = compare (wide, tall, WG_TOLERANCE_DEFAULT);
  g_autoptr (WgDiff) reshaped = compare (square, flat, WG_TOLERANCE_DEFAULT);
  g_autoptr (WgDiff) unrelated = compare (turned, flat, WG_TOLERANCE_DEFAULT);
  g_autoptr (WgSource) errors =
      wg_diff_new_error_source (turned, square, &WG_TOLERANCE_DEFAULT, WG_ERROR_VIEW_SIGNED, NULL);
  g_autofree double *values = wg_test_source_read (errors);

  g_assert_true (in_place->status == WG_DIFF_MISMATCH && in_place->transposed);
  g_assert_cmpstr (
      oblong->summary, ==,
      "The shapes differ: [2, 3] here, and [3, 2] in the reference. The data match when transposed.");
  wg_assert_contains (reshaped->summary, "match when reshaped");
  g_assert_null (strstr (unrelated->summary, "match"));
  g_assert_true (values[1] == 2 && values[3] == -2);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/difference/patterns", test_patterns);
  g_test_add_func ("/difference/figures", test_figures);
  g_test_add_func ("/difference/passing", test_passing);
  g_test_add_func ("/difference/nonfinite", test_nonfinite);
  g_test_add_func ("/difference/types", test_types);
  g_test_add_func ("/difference/arrangements", test_arrangements);
  return g_test_run ();
}
