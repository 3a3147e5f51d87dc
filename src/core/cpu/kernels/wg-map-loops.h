/* One dense loop for each pointwise op. Part of wg-typed-loops.h. */

#if IS_FLOATING
#define EXPRESSION(floating, integer) (floating)
#else
#define EXPRESSION(floating, integer) (integer)
#endif

/* The compiler drops the loads of whatever an expression does not use. */
#define COMPUTE_AT(to, i, floating, integer)                                                       \
  {                                                                                                \
    MAYBE_UNUSED T a = as[i];                                                                      \
    MAYBE_UNUSED T b = bs[i];                                                                      \
    MAYBE_UNUSED T c = cs[i];                                                                      \
    (to) = (T) EXPRESSION (floating, integer);                                                     \
  }

/* Whole stretches are computed in registers and then written. The first input stands in for any
 * that the op lacks. */
#define WG_MAP_OP(id, name, n_inputs, rule, floating, integer)                                     \
  static void TYPED (map_##id) (void *out, const void *const *inputs,                              \
                                const WgImmediate *parameters, int64_t n, bool streams)            \
  {                                                                                                \
    const T *as = inputs[0];                                                                       \
    const T *bs = inputs[n_inputs > 1 ? 1 : 0];                                                    \
    const T *cs = inputs[n_inputs > 2 ? 2 : 0];                                                    \
    MAYBE_UNUSED T p = (T) parameters[0].NUMBER;                                                   \
    MAYBE_UNUSED T q = (T) parameters[1].NUMBER;                                                   \
    MAYBE_UNUSED T r = (T) parameters[2].NUMBER;                                                   \
    int64_t first = 0;                                                                             \
    for (; n - first >= STRETCH; first += STRETCH)                                                 \
      {                                                                                            \
        T stretch[STRETCH];                                                                        \
        PRAGMA (GCC unroll 8)                                                                      \
        for (int i = 0; i < STRETCH; i++)                                                          \
          COMPUTE_AT (stretch[i], first + i, floating, integer)                                    \
        write_stretch ((T *) out + first, stretch, sizeof stretch, streams);                       \
      }                                                                                            \
    INDEPENDENT                                                                                    \
    for (int64_t i = first; i < n; i++)                                                            \
      COMPUTE_AT (((T *) out)[i], i, floating, integer)                                            \
  }
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
#undef COMPUTE_AT
#undef EXPRESSION

static const WgMapLoop TYPED (map_loops)[WG_N_MAP_OPS] = {
#define WG_MAP_OP(id, name, n_inputs, rule, floating, integer) TYPED (map_##id),
#include "backend/wg-map-ops.def" /* NOLINT(readability-duplicate-include) */
#undef WG_MAP_OP
};

static void
TYPED (cube) (void *out, const void *const *inputs, const WgImmediate *parameters, int64_t n,
              bool streams)
{
  const T *bases = inputs[0];

  INDEPENDENT
  for (int64_t i = 0; i < n; i++)
    ((T *) out)[i] = (T) ((Wide) bases[i] * (Wide) bases[i] * (Wide) bases[i]);
}
