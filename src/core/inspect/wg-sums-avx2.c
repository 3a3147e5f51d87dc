/* Sums and extremes of the three common float types, straight from their bits in one loop.
 *
 * The portable loops in wg-sums.c give the same precision, but decode first and pass twice. */
#include "inspect/wg-sums.h"

#ifdef __x86_64__

#include <math.h>

#include "inspect/wg-avx2.h"

/* Elements that each turn of a loop takes. */
#define STEP 16

#define SIGN_BIT 0x8000

/* Four separate sums hide the latency of an addition. */
typedef struct
{
  __m256d sums[4];
  __m256d squares[4];
} Moments;

WG_INLINE_AVX2 void
add_step (Moments *self, const float *values, double origin)
{
#pragma GCC unroll 4
  for (size_t i = 0; i < 4; i++)
    {
      __m256d value = _mm256_cvtps_pd (_mm_loadu_ps (values + 4 * i)) - origin;

      /* Conversions keep the adders busy, so half of the additions go to the multipliers. */
      if (i % 2 == 0)
        self->sums[i] = _mm256_fmadd_pd (value, _mm256_set1_pd (1), self->sums[i]);
      else
        self->sums[i] += value;
      self->squares[i] = _mm256_fmadd_pd (value, value, self->squares[i]);
    }
}

WG_INLINE_AVX2 uint16_t
least_unsigned (__m256i lanes)
{
  __m128i half =
      _mm_min_epu16 (_mm256_castsi256_si128 (lanes), _mm256_extracti128_si256 (lanes, 1));

  return (uint16_t) _mm_cvtsi128_si32 (_mm_minpos_epu16 (half));
}

WG_INLINE_AVX2 uint16_t
greatest_unsigned (__m256i lanes)
{
  return (uint16_t) ~least_unsigned (~lanes);
}

WG_INLINE_AVX2 uint16_t
greatest_signed (__m256i lanes)
{
  return greatest_unsigned (lanes ^ _mm256_set1_epi16 (G_MININT16)) ^ SIGN_BIT;
}

/* The order of the decoded values does not matter to a sum. */
WG_INLINE_AVX2 void
decode_halves (WgElement element, const uint16_t *bits, __m256i loaded, float *values)
{
  if (element == WG_ELEMENT_BFLOAT16)
    {
      _mm256_store_si256 ((__m256i *) values, _mm256_slli_epi32 (loaded, 16));
      _mm256_store_si256 ((__m256i *) values + 1, loaded & _mm256_set1_epi32 (~0xffff));
    }
  else
    for (size_t i = 0; i < STEP; i += 8)
      _mm256_store_ps (values + i,
                       _mm256_cvtph_ps (_mm_loadu_si128 ((const __m128i *) (bits + i))));
}

WG_INLINE_AVX2 int
count_zero_halves (const uint16_t *bits, int count)
{
  uint16_t zeros = 0;

#pragma omp simd reduction(+ : zeros)
  for (int i = 0; i < count; i++)
    zeros += (bits[i] & ~SIGN_BIT) == 0;
  return zeros;
}

/* The bits of a float grow with its magnitude, so integer comparisons find the extremes: read as
 * signed, the greatest is the largest positive value; read as unsigned, the most negative one. */
WG_INLINE_AVX2 WgSums
sum_halves (WgElement element, const uint16_t *bits, int count)
{
  __m256i as_signed = _mm256_set1_epi16 (G_MININT16);
  __m256i as_unsigned = _mm256_setzero_si256 ();
  __m256i without_sign = _mm256_set1_epi16 (-1);
  Moments moments = { 0 };

  for (const uint16_t *next = bits; next < bits + count; next += STEP)
    {
      __m256i loaded = _mm256_loadu_si256 ((const __m256i *) next);
      _Alignas(32) float values[STEP];

      as_signed = _mm256_max_epi16 (as_signed, loaded);
      as_unsigned = _mm256_max_epu16 (as_unsigned, loaded);
      without_sign = _mm256_min_epu16 (without_sign, _mm256_add_epi16 (loaded, loaded));
      decode_halves (element, next, loaded, values);
      WG_KEEP_IN_MEMORY (values);
      add_step (&moments, values, 0);
    }

  uint16_t nearest_zero = least_unsigned (without_sign) >> 1;
  /* The bits of the minimum and the maximum. Where all values have one sign, the extreme on the
   * other side is the value that is nearest to zero. */
  uint16_t ends[] = { greatest_unsigned (as_unsigned), greatest_signed (as_signed) };
  double extremes[2];

  if (!(ends[0] & SIGN_BIT))
    ends[0] = nearest_zero;
  if (ends[1] & SIGN_BIT)
    ends[1] = nearest_zero | SIGN_BIT;
  wg_element_to_doubles (element, ends, 2, extremes);
  return (WgSums){ .min = extremes[0],
                   .max = extremes[1],
                   .zeros = nearest_zero == 0 ? count_zero_halves (bits, count) : 0,
                   .sum = wg_avx2_add_up (moments.sums),
                   .squares = wg_avx2_add_up (moments.squares) };
}

static WG_AVX2 WgSums
sum_bfloat16 (const void *raw, int count)
{
  return sum_halves (WG_ELEMENT_BFLOAT16, raw, count);
}

static WG_AVX2 WgSums
sum_float16 (const void *raw, int count)
{
  return sum_halves (WG_ELEMENT_FLOAT16, raw, count);
}

static WG_AVX2 WgSums
sum_float32 (const void *raw, int count)
{
  const float *values = raw;
  __m256 low = _mm256_set1_ps (values[0]);
  __m256 high = low;
  __v8si zeros = { 0 };
  Moments moments = { 0 };
  WgSums result = { .min = values[0], .max = values[0], .origin = values[0] };

  for (const float *next = values; next < values + count; next += STEP)
    {
      __m256 first = _mm256_loadu_ps (next);
      __m256 second = _mm256_loadu_ps (next + 8);

      low = _mm256_min_ps (low, _mm256_min_ps (first, second));
      high = _mm256_max_ps (high, _mm256_max_ps (first, second));
      /* A true comparison gives -1. */
      zeros -= (first == 0) + (second == 0);
      add_step (&moments, next, result.origin);
    }
  for (int lane = 0; lane < 8; lane++)
    {
      result.min = MIN (result.min, low[lane]);
      result.max = MAX (result.max, high[lane]);
      result.zeros += zeros[lane];
    }
  result.sum = wg_avx2_add_up (moments.sums);
  result.squares = wg_avx2_add_up (moments.squares);
  return result;
}

gboolean
wg_sums_try_raw (WgElement element, const void *raw, int count, WgSums *sums)
{
  static WgSums (*const loops[WG_N_ELEMENTS]) (const void *raw, int count) = {
    [WG_ELEMENT_BFLOAT16] = sum_bfloat16,
    [WG_ELEMENT_FLOAT16] = sum_float16,
    [WG_ELEMENT_FLOAT32] = sum_float32,
  };

  if (loops[element] == NULL || count % STEP != 0 || !wg_avx2_is_usable ())
    return FALSE;
  *sums = loops[element](raw, count);
  return isfinite (sums->sum);
}

#else

gboolean
wg_sums_try_raw (WgElement element, const void *raw, int count, WgSums *sums)
{
  return FALSE;
}

#endif
