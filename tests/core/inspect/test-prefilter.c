/* The fast comparison of floats gives what the exact one does, on any number of threads. */
#include <float.h>
#include <math.h>

#include "cpu/wg-parallel.h"
#include "inspect/wg-difference.h"
#include "support/wg-test-files.h"

/* Three runs and part of a tile. */
#define COUNT (3 * 65536 + 100)

typedef struct
{
  double size;    /* of the reference's values */
  double decades; /* over which they spread below that */
  double relative;
  double absolute;
  float special; /* replaces a few values on each side */
} Errors;

static const Errors kinds[] = {
  { .size = 1, .decades = 1 },
  { .size = 1, .decades = 2, .relative = 3e-7 },
  { .size = 1, .decades = 2, .relative = 4e-3, .special = 1 },
  { .size = 10, .relative = 1e-3, .absolute = 1e-4 },
  { .size = 1, .decades = 3, .absolute = 1.2e-5, .special = -0.0F },
  { .size = 1, .relative = 3 },
  { .size = 1e4, .decades = 30, .relative = 1e-2 },
  { .size = 1e-39, .decades = 4, .relative = 0.1, .absolute = 1e-45 },
  { .size = 1, .decades = 1, .relative = 1e-2, .special = NAN },
  { .size = 1, .decades = 1, .relative = 1e-2, .special = INFINITY },
  { .size = 3e38, .decades = 1, .relative = 1e-2, .special = -FLT_MAX },
};

static double
draw (void)
{
  return g_test_rand_double_range (-1, 1);
}

static void
fill (const Errors *kind, float *a, float *b)
{
  for (int i = 0; i < COUNT; i++)
    {
      b[i] = (float) (kind->size * draw () * pow (10, -kind->decades * fabs (draw ())));
      a[i] = (float) (b[i] * (1 + kind->relative * draw ()) + kind->absolute * draw ());
    }
  for (int i = 0; i < 4 && g_test_rand_bit (); i++)
    {
      float *side = i % 2 == 0 ? a : b;

      side[g_test_rand_int_range (0, COUNT)] = kind->special;
    }
}

/* The prefilter does not take float64, so a float64 copy is compared exactly. */
static WgSource *
widen (WgSource *source)
{
  g_autofree double *values = wg_test_source_read (source);

  return wg_test_source_new (WG_ELEMENT_FLOAT64, 1, source->shape, values);
}

static json_t *
describe (const WgDiff *diff)
{
  static const char *const by_type[] = { "dtype",       "reference_dtype", "summary",
                                         "worst_value", "worst_reference", "relative_l2" };
  json_t *object = wg_diff_to_json (diff);

  for (size_t i = 0; i < G_N_ELEMENTS (by_type); i++)
    json_object_del (object, by_type[i]);
  return object;
}

static void
assert_same (const WgDiff *diff, const WgDiff *expected, double l2_error)
{
  g_autoptr (json_t) ours = describe (diff);
  g_autoptr (json_t) theirs = describe (expected);
  g_autofree char *our_text = wg_json_to_line (ours);
  g_autofree char *their_text = wg_json_to_line (theirs);

  g_assert_cmpstr (our_text, ==, their_text);
  g_assert_cmpint (isfinite (diff->relative_l2), ==, isfinite (expected->relative_l2));
  if (isfinite (expected->relative_l2))
    g_assert_cmpfloat (fabs (diff->relative_l2 - expected->relative_l2), <=,
                       l2_error * expected->relative_l2);
}

static void
check_pair (WgSource *a, WgSource *b, WgTolerance tolerance)
{
  g_autoptr (WgSource) wide_a = widen (a);
  g_autoptr (WgSource) wide_b = widen (b);

  wg_parallel_set_threads (1);
  g_autoptr (WgDiff) alone = wg_diff_compute ("x", a, b, &tolerance, NULL, NULL);
  wg_parallel_set_threads (3);
  g_autoptr (WgDiff) shared = wg_diff_compute ("x", a, b, &tolerance, NULL, NULL);
  wg_parallel_set_threads (0);
  g_autoptr (WgDiff) exact = wg_diff_compute ("x", wide_a, wide_b, &alone->tolerance, NULL, NULL);

  assert_same (shared, alone, 0);
  assert_same (alone, exact, 1e-14);
}

static void
test_as_exact (const void *types)
{
  const WgTolerance tolerances[] = {
    WG_TOLERANCE_DEFAULT,
    { .rtol = 0, .atol = 0 },
    { .rtol = 1e-2, .atol = 1e-4 },
    { .rtol = 2, .atol = 0 },
  };
  const WgElement *elements = types;
  g_autofree float *values = g_new (float, COUNT);
  g_autofree float *references = g_new (float, COUNT);

  for (size_t i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      fill (&kinds[i], values, references);

      g_autoptr (WgSource) a = wg_test_source_round (elements[0], COUNT, values);
      g_autoptr (WgSource) b = wg_test_source_round (elements[1], COUNT, references);
      check_pair (a, b, tolerances[g_test_rand_int_range (0, G_N_ELEMENTS (tolerances))]);
    }
}

int
main (int argc, char **argv)
{
  static const WgElement pairs[][2] = {
    { WG_ELEMENT_BFLOAT16, WG_ELEMENT_BFLOAT16 }, { WG_ELEMENT_FLOAT16, WG_ELEMENT_FLOAT16 },
    { WG_ELEMENT_FLOAT32, WG_ELEMENT_FLOAT32 },   { WG_ELEMENT_BFLOAT16, WG_ELEMENT_FLOAT32 },
    { WG_ELEMENT_FLOAT32, WG_ELEMENT_FLOAT16 },
  };

  wg_test_init (&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      g_autofree char *path = g_strdup_printf ("/prefilter/%s-%s", wg_element_name (pairs[i][0]),
                                               wg_element_name (pairs[i][1]));

      g_test_add_data_func (path, pairs[i], test_as_exact);
    }
  return g_test_run ();
}
