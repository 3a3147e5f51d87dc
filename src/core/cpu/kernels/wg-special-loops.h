/* Loops that take the place of those which wg-map-ops.def gives. Part of wg-kernel-set.h. */
#pragma once

/* gelu (x) is x times the chance that a normal number is below x. The smaller of that chance and
 * its complement is 2^p / 2, where p is a polynomial in |x|. Both polynomials are minimax fits. */
WG_INLINE float
vector_gelu_f32 (float x)
{
  static const float tail_terms[] = {
    -0x1.413cc8p-19F, 0x1.2440f4p-15F, -0x1.602cacp-13F,
    -0x1.6c0a2ap-13F, 0x1.d174b4p-8F,  -0x1.ae38c4p-5F,
    -0x1.d63950p-2F,  -0x1.26aedcp+0F, 0,
  };
  static const float half_exp2_terms[] = {
    0x1.5bba2ep-11F, 0x1.3cea92p-8F, 0x1.c6b752p-6F, 0x1.ebf9bcp-4F, 0x1.62e42ap-2F, 0.5F,
  };
  float size = fabsf (x);
  float p = tail_terms[0];
  float fraction = half_exp2_terms[0];

  UNROLLED
  for (size_t i = 1; i < sizeof tail_terms / sizeof (float); i++)
    p = fused_f32 (p, size, tail_terms[i]);

  float rounded = p + ROUNDER_F32;
  float r = p - (rounded - ROUNDER_F32);

  UNROLLED
  for (size_t i = 1; i < sizeof half_exp2_terms / sizeof (float); i++)
    fraction = fused_f32 (fraction, r, half_exp2_terms[i]);

  float tail =
      wg_float_from_bits (wg_float_to_bits (fraction) + (wg_float_to_bits (rounded) << 23));

  tail = size < 6 ? tail : 0;
  return x * (x < 0 ? tail : 1 - tail);
}

static void
special_gelu_f32 (void *out, const void *const *inputs, const WgImmediate *parameters, int64_t n,
                  bool streams)
{
  const float *x = inputs[0];
  int64_t first = 0;

  for (; n - first >= STRETCH; first += STRETCH)
    {
      float stretch[STRETCH];

      PRAGMA (GCC unroll 4)
      for (int i = 0; i < STRETCH; i++)
        stretch[i] = vector_gelu_f32 (x[first + i]);
      write_stretch ((float *) out + first, stretch, sizeof stretch, streams);
    }
  for (int64_t i = first; i < n; i++)
    ((float *) out)[i] = vector_gelu_f32 (x[i]);
}

/* A processor overlaps the iterations of a loop only if each is short. So the longest functions are
 * split into several loops, each over this many elements. */
#define PASS_LENGTH 128

static void
special_pow_f32 (void *out, const void *const *inputs, const WgImmediate *parameters, int64_t n,
                 bool streams)
{
  for (int64_t first = 0; first < n; first += PASS_LENGTH)
    {
      const float *x = (const float *) inputs[0] + first;
      const float *y = (const float *) inputs[1] + first;
      int64_t count = LESSER (PASS_LENGTH, n - first);
      double logarithms[PASS_LENGTH];
      float powers[PASS_LENGTH];

      for (int64_t i = 0; i < count; i++)
        logarithms[i] = log_of_power (x[i], y[i]);
      for (int64_t i = 0; i < count; i++)
        powers[i] = short_exp (logarithms[i]);
      INDEPENDENT
      for (int64_t i = 0; i < count; i++)
        ((float *) out)[first + i] = complete_power (x[i], y[i], powers[i]);
    }
}

#ifdef HAS_FUSED_MULTIPLY_ADD

#define DEFINE_HYPERBOLIC_LOOP(name, factor)                                                       \
  static void special_##name##_f64 (void *out, const void *const *inputs,                          \
                                    const WgImmediate *parameters, int64_t n, bool streams)        \
  {                                                                                                \
    for (int64_t first = 0; first < n; first += PASS_LENGTH)                                       \
      {                                                                                            \
        const double *x = (const double *) inputs[0] + first;                                      \
        int64_t count = LESSER (PASS_LENGTH, n - first);                                           \
        double highs[PASS_LENGTH];                                                                 \
        double lows[PASS_LENGTH];                                                                  \
        double scales[PASS_LENGTH];                                                                \
        for (int64_t i = 0; i < count; i++)                                                        \
          {                                                                                        \
            Precise m = scaled_expm1 (at_most (fabs (x[i]) * (factor), 720), &scales[i]);          \
            highs[i] = m.high;                                                                     \
            lows[i] = m.low;                                                                       \
          }                                                                                        \
        INDEPENDENT                                                                                \
        for (int64_t i = 0; i < count; i++)                                                        \
          ((double *) out)[first + i] =                                                            \
              name##_from_expm1 (x[i], (Precise){ .high = highs[i], .low = lows[i] }, scales[i]);  \
      }                                                                                            \
  }

/* A stretch is computed in vectors, and then the C library redoes any angle that was too large. */
#define DEFINE_CIRCULAR_LOOP(name)                                                                 \
  static void special_##name##_f64 (void *out, const void *const *inputs,                          \
                                    const WgImmediate *parameters, int64_t n, bool streams)        \
  {                                                                                                \
    for (int64_t first = 0; first < n; first += PASS_LENGTH)                                       \
      {                                                                                            \
        const double *angles = (const double *) inputs[0] + first;                                 \
        int64_t count = LESSER (PASS_LENGTH, n - first);                                           \
        int64_t n_large = 0;                                                                       \
        double stretch[PASS_LENGTH];                                                               \
        for (int64_t i = 0; i < count; i++)                                                        \
          {                                                                                        \
            stretch[i] = moderate_##name (angles[i]);                                              \
            n_large += fabs (angles[i]) > LARGEST_ANGLE;                                           \
          }                                                                                        \
        for (int64_t i = 0; i < count && n_large > 0; i++)                                         \
          if (fabs (angles[i]) > LARGEST_ANGLE)                                                    \
            stretch[i] = name (angles[i]);                                                         \
        copy_bytes ((char *) out + first * sizeof (double), (char *) stretch,                      \
                    count * (int64_t) sizeof (double));                                            \
      }                                                                                            \
  }

/* clang-format off */
DEFINE_HYPERBOLIC_LOOP (sinh, 1)
DEFINE_HYPERBOLIC_LOOP (cosh, 1)
DEFINE_HYPERBOLIC_LOOP (tanh, 2)
DEFINE_CIRCULAR_LOOP (sin)
DEFINE_CIRCULAR_LOOP (cos)
DEFINE_CIRCULAR_LOOP (tan)
/* clang-format on */

#endif

static const WgMapLoop special_loops[WG_N_COMPUTES][WG_N_MAP_OPS] = {
  [WG_COMPUTE_F32][WG_MAP_GELU] = special_gelu_f32,
  [WG_COMPUTE_F32][WG_MAP_POW] = special_pow_f32,
#ifdef HAS_FUSED_MULTIPLY_ADD
  [WG_COMPUTE_F64][WG_MAP_SINH] = special_sinh_f64,
  [WG_COMPUTE_F64][WG_MAP_COSH] = special_cosh_f64,
  [WG_COMPUTE_F64][WG_MAP_TANH] = special_tanh_f64,
  [WG_COMPUTE_F64][WG_MAP_SIN] = special_sin_f64,
  [WG_COMPUTE_F64][WG_MAP_COS] = special_cos_f64,
  [WG_COMPUTE_F64][WG_MAP_TAN] = special_tan_f64,
#endif
};
