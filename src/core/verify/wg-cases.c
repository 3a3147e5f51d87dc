/* What the selftest's cases share. */
#include "verify/wg-cases.h"

#define N_INTEGER_DTYPES WG_DTYPE_FLOAT16
#define N_FLOAT_DTYPES (WG_N_DTYPES - N_INTEGER_DTYPES)

WgDtype
wg_case_pick_dtype (WgGuardedArrays *arrays, WgDtypeKinds kinds)
{
  /* Floats matter more, so they get two cases in three. */
  if (kinds == WG_CASE_ANY_DTYPE)
    kinds = wg_guarded_arrays_pick (arrays, 3) > 0 ? WG_CASE_FLOATS : WG_CASE_INTEGERS;

  if (kinds == WG_CASE_FLOATS)
    return (WgDtype) (WG_DTYPE_FLOAT16 + wg_guarded_arrays_pick (arrays, N_FLOAT_DTYPES));
  return (WgDtype) wg_guarded_arrays_pick (arrays, N_INTEGER_DTYPES);
}

/* A layout up to @last. The dense one, which has the fast paths, is three times as likely. */
static WgArrayLayout
pick_layout (WgGuardedArrays *arrays, WgArrayLayout last)
{
  const int extra_dense = 2;
  int choice = wg_guarded_arrays_pick (arrays, (int) last + 1 + extra_dense) - extra_dense;

  return choice < 0 ? WG_ARRAY_DENSE : (WgArrayLayout) choice;
}

WgArrayLayout
wg_case_input_layout (WgGuardedArrays *arrays, gboolean is_fixed)
{
  return is_fixed ? WG_ARRAY_DENSE : pick_layout (arrays, WG_ARRAY_BROADCAST);
}

WgArrayLayout
wg_case_output_layout (WgGuardedArrays *arrays, gboolean is_fixed)
{
  return is_fixed ? WG_ARRAY_DENSE : pick_layout (arrays, WG_ARRAY_SHUFFLED);
}

WgArrayLayout
wg_case_dense_layout (int index)
{
  return index % 2 == 0 ? WG_ARRAY_DENSE : WG_ARRAY_SHIFTED;
}

void
wg_case_verify_equal (WgGuardedArrays *arrays, const WgOperand *got, const WgOperand *expected,
                      const WgArrayShape *shape)
{
  WgMapPlan copy = {
    .op = WG_MAP_COPY,
    .compute = wg_dtype_compute (got->dtype),
    .ndim = shape->ndim,
    .n_inputs = 1,
    .out = *got,
    .inputs = { *expected },
  };

  memcpy (copy.shape, shape->extents, sizeof copy.shape);
  wg_verify_map (&copy, &arrays->verdict, NULL);
}
