/* The prefilter's limits, and its loops for AVX2. Other processors compare every tile exactly. */
#include "inspect/wg-prefilter.h"

#include <float.h>
#include <math.h>

#include "backend/wg-half.h"

/* Two floats subtract exactly if they differ by at most this share of one of them. */
#define EXACT_SHARE 0.5

/* Covers the rounding of a limit that is worked out in float32. */
#define MARGIN 0x1p-20

#define FRACTION_BITS 0x7fffff

/* A float that is safely below @limit. */
static float
lower (double limit)
{
  return limit < FLT_MIN ? 0 : (float) (MIN (limit, FLT_MAX) * (1 - MARGIN));
}

/* Multiplying by a power of two is exact, so such a ratio needs no margin. That matters for speed:
 * errors of one rounding step keep reaching the same largest ratio, and would all be picked out. */
static float
lower_ratio (double ratio)
{
  float nearest = (float) ratio;
  gboolean is_power_of_two = (wg_float_to_bits (nearest) & FRACTION_BITS) == 0;

  return is_power_of_two && nearest == ratio ? nearest : lower (ratio);
}

WgPrefilterLimits
wg_prefilter_make_limits (const WgTolerance *tolerance, const WgErrorMaxima *maxima)
{
  return (WgPrefilterLimits){
    .relative = lower_ratio (MIN (maxima->max_rel, EXACT_SHARE)),
    .fixed_atol = lower (tolerance->atol),
    .passing_rtol = lower (MIN (maxima->passing_rtol, EXACT_SHARE)),
    /* With the tolerance's own atol, this limit is that of a mismatch. */
    .passing_atol = lower (MIN (maxima->passing_atol, tolerance->atol)),
    .fixed_rtol = lower (MIN (tolerance->rtol, EXACT_SHARE)),
  };
}

#ifdef __x86_64__

#include "inspect/wg-avx2.h"

gboolean
wg_prefilter_accepts (const WgPair *pair)
{
  return wg_element_fits_float (pair->source->element)
         && wg_element_fits_float (pair->reference->element) && wg_avx2_is_usable ();
}

/* Eight elements from the @i-th on. */
WG_INLINE_AVX2 __m256
load_floats (WgElement element, const void *raw, size_t i)
{
  if (element == WG_ELEMENT_FLOAT32)
    return _mm256_loadu_ps ((const float *) raw + i);

  __m128i halves = _mm_loadu_si128 ((const __m128i *) ((const uint16_t *) raw + i));
  if (element == WG_ELEMENT_FLOAT16)
    return _mm256_cvtph_ps (halves);

  /* Each bfloat16 moves to the upper half of a lane, and -1 clears a byte. */
  const __m256i byte_order =
      _mm256_setr_epi8 (-1, -1, 0, 1, -1, -1, 2, 3, -1, -1, 4, 5, -1, -1, 6, 7, -1, -1, 8, 9, -1,
                        -1, 10, 11, -1, -1, 12, 13, -1, -1, 14, 15);
  return (__m256) _mm256_shuffle_epi8 (_mm256_broadcastsi128_si256 (halves), byte_order);
}

WG_INLINE_AVX2 __m256
get_magnitudes (__m256 values)
{
  return _mm256_andnot_ps (_mm256_set1_ps (-0.0F), values);
}

/* Floats that are not negative are in the order of their bits, and integers compare faster. */
WG_INLINE_AVX2 __m256i
get_limits (const WgPrefilterLimits *self, __m256 scale)
{
  __m256 relative = scale * self->relative;
  __m256 by_rtol = _mm256_fmadd_ps (scale, _mm256_set1_ps (self->passing_rtol),
                                    _mm256_set1_ps (self->fixed_atol));
  __m256 by_atol = _mm256_fmadd_ps (scale, _mm256_set1_ps (self->fixed_rtol),
                                    _mm256_set1_ps (self->passing_atol));

  return _mm256_min_epi32 ((__m256i) relative,
                           _mm256_min_epi32 ((__m256i) by_rtol, (__m256i) by_atol));
}

WG_INLINE_AVX2 void
find_unusual (WgPrefilterLimits limits, WgElement element, const void *raw_a, const void *raw_b,
              WgPrefilteredTile *result)
{
  guint8 *unusual = (guint8 *) result->unusual;

#pragma GCC unroll 2
  for (size_t i = 0; i < WG_TILE; i += 8)
    {
      __m256 a = load_floats (element, raw_a, i);
      __m256 b = load_floats (element, raw_b, i);
      __m256 errors = get_magnitudes (a - b);
      __m256i beyond =
          _mm256_cmpgt_epi32 ((__m256i) errors, get_limits (&limits, get_magnitudes (b)));

      _mm256_store_ps (result->a + i, a);
      _mm256_store_ps (result->b + i, b);
      _mm256_store_ps (result->errors + i, errors);
      unusual[i / 8] = (guint8) _mm256_movemask_ps ((__m256) beyond);
    }
}

WG_INLINE_AVX2 void
sum_squares (WgPrefilteredTile *result)
{
  __m256d errors[4] = { 0 };
  __m256d references[4] = { 0 };

  for (size_t i = 0; i < WG_TILE; i += 16)
#pragma GCC unroll 4
    for (size_t part = 0; part < 4; part++)
      {
        __m256d b = _mm256_cvtps_pd (_mm_load_ps (result->b + i + 4 * part));
        __m256d a = _mm256_cvtps_pd (_mm_load_ps (result->a + i + 4 * part));
        /* Conversions keep the adders busy, so the subtraction goes to the multipliers. */
        __m256d error = _mm256_fmsub_pd (a, _mm256_set1_pd (1), b);

        errors[part] = _mm256_fmadd_pd (error, error, errors[part]);
        references[part] = _mm256_fmadd_pd (b, b, references[part]);
      }
  result->error_squares = wg_avx2_add_up (errors);
  result->reference_squares = wg_avx2_add_up (references);
}

WG_AVX2 gboolean
wg_prefilter_tile (const WgPrefilterLimits *self, const WgPair *pair, const WgPairRun *run,
                   int64_t done, WgPrefilteredTile *result)
{
  WgElement a = pair->source->element;
  WgElement b = pair->reference->element;
  const char *raw_a = run->source + done * wg_element_size (a);
  const char *raw_b = run->reference + done * wg_element_size (b);

  if (a == b && a == WG_ELEMENT_BFLOAT16)
    find_unusual (*self, WG_ELEMENT_BFLOAT16, raw_a, raw_b, result);
  else if (a == b && a == WG_ELEMENT_FLOAT16)
    find_unusual (*self, WG_ELEMENT_FLOAT16, raw_a, raw_b, result);
  else
    find_unusual (*self, WG_ELEMENT_FLOAT32, wg_element_view_floats (a, raw_a, WG_TILE, result->a),
                  wg_element_view_floats (b, raw_b, WG_TILE, result->b), result);
  sum_squares (result);
  return isfinite (result->error_squares);
}

WG_AVX2 WgErrorRange
wg_prefilter_find_range (const WgPrefilteredTile *tile)
{
  uint32_t least = G_MAXUINT32;
  uint32_t greatest = 0;
  int zeros = 0;

#pragma GCC unroll 4
  for (int i = 0; i < WG_TILE; i++)
    {
      uint32_t bits = wg_float_to_bits (tile->errors[i]);

      /* Subtracting one takes zero to the far end. */
      least = MIN (least, bits - 1);
      greatest = MAX (greatest, bits);
      zeros += bits == 0;
    }
  return (WgErrorRange){ .n_nonzero = WG_TILE - zeros,
                         .least = wg_float_from_bits (least + 1),
                         .greatest = wg_float_from_bits (greatest) };
}

WG_AVX2 int
wg_prefilter_count_reaching (const WgPrefilteredTile *tile, float edge)
{
  int32_t just_below = (int32_t) wg_float_to_bits (edge) - 1;
  __v8si counts[4] = { 0 };
  int total = 0;

#pragma GCC unroll 2
  for (size_t i = 0; i < WG_TILE; i += 32)
#pragma GCC unroll 4
    for (size_t part = 0; part < 4; part++)
      /* A true comparison gives -1. */
      counts[part] -= (__v8si) _mm256_load_ps (tile->errors + i + 8 * part) > just_below;

  __v8si lanes = (counts[0] + counts[1]) + (counts[2] + counts[3]);
  for (int lane = 0; lane < 8; lane++)
    total += lanes[lane];
  return total;
}

#else

gboolean
wg_prefilter_accepts (const WgPair *pair)
{
  return FALSE;
}

gboolean
wg_prefilter_tile (const WgPrefilterLimits *self, const WgPair *pair, const WgPairRun *run,
                   int64_t done, WgPrefilteredTile *result)
{
  g_assert_not_reached ();
}

WgErrorRange
wg_prefilter_find_range (const WgPrefilteredTile *tile)
{
  g_assert_not_reached ();
}

int
wg_prefilter_count_reaching (const WgPrefilteredTile *tile, float edge)
{
  g_assert_not_reached ();
}

#endif
