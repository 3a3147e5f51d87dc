/* The scalar code that every back end shares, against values known from elsewhere. */
#include "backend/wg-philox.h"
#include "backend/wg-scalar-math.h"
#include "support/wg-test.h"

static double
decode_half (unsigned bits, int fraction_bits)
{
  int exponent_bits = 15 - fraction_bits;
  int bias = (1 << (exponent_bits - 1)) - 1;
  int exponent = (int) (bits >> fraction_bits);
  int fraction = (int) (bits & ((1U << fraction_bits) - 1));

  if (exponent == 0)
    return ldexp (fraction, 1 - bias - fraction_bits);
  return ldexp (fraction + (1 << fraction_bits), exponent - bias - fraction_bits);
}

static unsigned
narrow (float value, WgDtype dtype)
{
  return dtype == WG_DTYPE_FLOAT16 ? wg_float_to_float16 (value) : wg_float_to_bfloat16 (value);
}

static double
widen (uint16_t bits, WgDtype dtype)
{
  return dtype == WG_DTYPE_FLOAT16 ? wg_float16_to_float (bits) : wg_bfloat16_to_float (bits);
}

/* Converts every finite value, the tie between it and the next, and the floats on either side of
 * that tie. */
static void
test_halves (gconstpointer data)
{
  WgDtype dtype = (WgDtype) GPOINTER_TO_INT (data);
  int fraction_bits = wg_dtype_precision (dtype) - 1;
  uint16_t infinity = (uint16_t) (0x7fff >> fraction_bits << fraction_bits);

  for (uint16_t bits = 0; bits < infinity; bits++)
    {
      uint16_t negated = bits | 0x8000;
      double value = decode_half (bits, fraction_bits);
      float tie = (float) ((value + decode_half (bits + 1U, fraction_bits)) / 2);

      g_assert_cmpfloat (widen (bits, dtype), ==, value);
      g_assert_cmpfloat (widen (negated, dtype), ==, -value);
      g_assert_cmphex (narrow ((float) value, dtype), ==, bits);
      g_assert_cmphex (narrow ((float) -value, dtype), ==, negated);
      g_assert_cmphex (narrow (tie, dtype), ==, bits + bits % 2);
      g_assert_cmphex (narrow (nextafterf (tie, 0), dtype), ==, bits);
      g_assert_cmphex (narrow (nextafterf (tie, INFINITY), dtype), ==, bits + 1);
    }

  g_assert_cmpfloat (widen (infinity, dtype), ==, INFINITY);
  g_assert_cmphex (narrow (INFINITY, dtype), ==, infinity);
  for (uint16_t bits = infinity + 1; bits < 0x8000; bits++)
    g_assert_true (isnan (widen (bits, dtype)));
  g_assert_cmphex (narrow (wg_float_from_bits (0x7f800001), dtype), >, infinity);
  g_assert_cmphex (narrow (wg_float_from_bits (0xffffffff), dtype) & 0x7fff, >, infinity);
}

static int64_t
cast (double value, WgDtype dtype)
{
  int64_t element = 0;

  wg_store_f64 (&element, dtype, value);
  return wg_load_i64 (&element, dtype);
}

static void
test_casts (void)
{
  uint8_t untidy_bool = 7;

  g_assert_cmpint (cast (-2.9, WG_DTYPE_INT32), ==, -2);
  g_assert_cmpint (cast (-1, WG_DTYPE_UINT8), ==, 255);
  g_assert_cmpint (cast (300.5, WG_DTYPE_INT8), ==, 44);
  g_assert_cmpint (cast (0.25, WG_DTYPE_BOOL), ==, 1);
  g_assert_cmpint (cast (NAN, WG_DTYPE_BOOL), ==, 1);
  g_assert_cmpint (cast (-0.0, WG_DTYPE_BOOL), ==, 0);
  g_assert_cmpint (cast (NAN, WG_DTYPE_INT64), ==, INT64_MIN);
  g_assert_cmpint (cast (0x1p63, WG_DTYPE_INT64), ==, INT64_MIN);
  g_assert_cmpint (wg_load_i64 (&untidy_bool, WG_DTYPE_BOOL), ==, 1);
}

static void
test_integer_arithmetic (void)
{
  static const struct
  {
    int64_t a;
    int64_t b;
    int64_t floor_quotient;
    int64_t remainder;
    int64_t trunc_quotient;
    int64_t fmod;
  } cases[] = {
    { 7, 2, 3, 1, 3, 1 },
    { -7, 2, -4, 1, -3, -1 },
    { 7, -2, -4, -1, -3, 1 },
    { -7, -2, 3, -1, 3, -1 },
    { -6, 3, -2, 0, -2, 0 },
    { -5, 0, 0, 0, 0, 0 },
    { INT64_MIN, -1, INT64_MIN, 0, INT64_MIN, 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_assert_cmpint (wg_floor_divide_i64 (cases[i].a, cases[i].b), ==, cases[i].floor_quotient);
      g_assert_cmpint (wg_remainder_i64 (cases[i].a, cases[i].b), ==, cases[i].remainder);
      g_assert_cmpint (wg_trunc_divide_i64 (cases[i].a, cases[i].b), ==, cases[i].trunc_quotient);
      g_assert_cmpint (wg_fmod_i64 (cases[i].a, cases[i].b), ==, cases[i].fmod);
    }
  g_assert_cmpint (wg_pow_i64 (-3, 5), ==, -243);
  g_assert_cmpint (wg_pow_i64 (0, 0), ==, 1);
  g_assert_cmpint (wg_pow_i64 (2, 64), ==, 0);
  g_assert_cmpint (wg_pow_i64 (2, -1), ==, 0);
  g_assert_cmpint (wg_pow_i64 (-1, -3), ==, -1);
  g_assert_cmpint (wg_left_shift_i64 (-1, 3), ==, -8);
  g_assert_cmpint (wg_left_shift_i64 (1, 64), ==, 0);
  g_assert_cmpint (wg_right_shift_i64 (-8, 100), ==, -1);
}

static void
test_floating_division (void)
{
  g_assert_cmpfloat (wg_floor_divide_f64 (1, 0.1), ==, 9);
  g_assert_cmpfloat (wg_floor_divide_f32 (-7.5F, 2), ==, -4);
  g_assert_cmpfloat (wg_floor_divide_f64 (-1, INFINITY), ==, -1);
  g_assert_cmpfloat (wg_floor_divide_f64 (1, 0), ==, INFINITY);
  g_assert_true (signbit (wg_floor_divide_f64 (-0.0, 3)));
  g_assert_cmpfloat (wg_remainder_f32 (-7.5F, 2), ==, 0.5);
  g_assert_cmpfloat (wg_remainder_f64 (7.5, -2), ==, -0.5);
  g_assert_true (isnan (wg_remainder_f64 (1, 0)));
}

/* The known answers that Philox's authors publish with their Random123 library. */
static void
test_philox (void)
{
  static const struct
  {
    WgPhiloxBlock counter;
    uint64_t key;
    WgPhiloxBlock answer;
  } cases[] = {
    { { 0, 0, 0, 0 }, 0, { 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8 } },
    { { ~0U, ~0U, ~0U, ~0U }, UINT64_MAX, { 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd } },
    { { 0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344 },
      0x299f31d0a4093822,
      { 0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1 } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      WgPhiloxBlock block = wg_philox (cases[i].counter, cases[i].key);

      g_assert_cmpmem (&block, sizeof block, &cases[i].answer, sizeof block);
    }
}

static void
test_ranges (void)
{
  for (WgDtype dtype = WG_DTYPE_FLOAT16; dtype <= WG_DTYPE_FLOAT64; dtype++)
    {
      g_assert_cmpfloat (wg_generate_uniform (0, 0, 1, dtype), ==, 0);
      g_assert_cmpfloat (wg_generate_uniform (UINT64_MAX, 0, 1, dtype), ==,
                         1 - ldexp (1, -wg_dtype_precision (dtype)));
      g_assert_cmpfloat (wg_generate_uniform (UINT64_MAX, 100, 101, dtype), <, 101);
    }
  g_assert_cmpint (wg_generate_integer (0, -3, 4), ==, -3);
  g_assert_cmpint (wg_generate_integer (UINT64_MAX, -3, 4), ==, 3);
  g_assert_cmpint (wg_generate_integer (UINT64_MAX, INT64_MIN, INT64_MAX), ==, INT64_MAX - 1);
}

static void
test_normal_moments (void)
{
  WgGeneratePlan plan = { .op = WG_GENERATE_NORMAL,
                          .dtype = WG_DTYPE_FLOAT64,
                          .count = 100000,
                          .first.f = 0,
                          .second.f = 1,
                          .seed = 1 };
  double mean = 0;
  double second = 0;
  double fourth = 0;
  double neighbours = 0;
  double previous = 0;
  double x;

  for (int64_t i = 0; i < plan.count; i++)
    {
      wg_generate_element (&plan, i, &x);
      mean += x / (double) plan.count;
      second += x * x / (double) plan.count;
      fourth += x * x * x * x / (double) plan.count;
      neighbours += x * previous / (double) plan.count;
      previous = x;
    }
  g_assert_cmpfloat_with_epsilon (mean, 0, 0.015);
  g_assert_cmpfloat_with_epsilon (second, 1, 0.02);
  g_assert_cmpfloat_with_epsilon (fourth, 3, 0.15);
  g_assert_cmpfloat_with_epsilon (neighbours, 0, 0.015);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_data_func ("/scalars/float16", GINT_TO_POINTER (WG_DTYPE_FLOAT16), test_halves);
  g_test_add_data_func ("/scalars/bfloat16", GINT_TO_POINTER (WG_DTYPE_BFLOAT16), test_halves);
  g_test_add_func ("/scalars/casts", test_casts);
  g_test_add_func ("/scalars/integer-arithmetic", test_integer_arithmetic);
  g_test_add_func ("/scalars/floating-division", test_floating_division);
  g_test_add_func ("/scalars/philox", test_philox);
  g_test_add_func ("/scalars/ranges", test_ranges);
  g_test_add_func ("/scalars/normal-moments", test_normal_moments);
  return g_test_run ();
}
