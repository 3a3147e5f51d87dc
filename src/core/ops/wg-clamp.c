/* Limiting values to a range. */
#include "ops/wg-clamp.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-statistics.h"

/* Applies one bound, which may be NULL. @op is WG_MAP_CLAMP_MIN or WG_MAP_CLAMP_MAX. At a bound
 * that is a number the gradient is zero, and with a tensor it is shared. */
static WgTensor *
bound_by (WgScope *s, WgTensor *x, WgTensor *bound, WgMapOp op, gboolean may_overwrite)
{
  gboolean is_lower = op == WG_MAP_CLAMP_MIN;

  if (s->error || !bound)
    return x;
  if (!bound->is_number)
    return wg_map2 (s, is_lower ? WG_MAP_MAXIMUM : WG_MAP_MINIMUM, x, bound);

  double value = wg_item_double (s, bound);
  gboolean is_never_reached =
      is_lower ? value < wg_dtype_get_min (x->dtype) : value > wg_dtype_get_max (x->dtype);
  if (!wg_dtype_is_float (x->dtype) && is_never_reached)
    return wg_clone (s, x);
  if (x->dtype == WG_DTYPE_BOOL || !wg_check_number_fits (s, bound, x->dtype))
    return wg_refuse_dtype (s, "clamp", x->dtype);

  WgTensor *out = may_overwrite && !wg_tensor_requires_grad (x) ? x : NULL;
  return wg_map (s, op, (WgTensor *[]){ x, bound }, NULL, out);
}

WgTensor *
wg_clamp (WgScope *s, WgTensor *x, WgTensor *least, WgTensor *most)
{
  if (s->error || (!least && !most))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("clamp needs a min or a max."));

  WgTensor *operands[] = { x, least ? least : most, most ? most : least };
  x = wg_cast (s, x, wg_result_dtype (s, operands, 3));
  x = bound_by (s, x, least, WG_MAP_CLAMP_MIN, FALSE);

  /* After a lower bound, x is a temporary. */
  return bound_by (s, x, most, WG_MAP_CLAMP_MAX, least != NULL);
}

static WgTensor *
either (WgScope *s, WgTensor *a, WgTensor *b)
{
  return wg_map2 (s, WG_MAP_LOGICAL_OR, a, b);
}

static WgTensor *
both (WgScope *s, WgTensor *a, WgTensor *b)
{
  return wg_map2 (s, WG_MAP_LOGICAL_AND, a, b);
}

/* The order of the inputs in gradient_between_tensors(). */
enum
{
  INPUT,
  LEAST,
  MOST
};

/* At a bound, the input and the bound get half each. If the bounds cross, the upper gets all. */
static WgTensor *
gradient_between_tensors (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *x = op->inputs[INPUT];
  WgTensor *least = op->inputs[LEAST];
  WgTensor *most = op->inputs[MOST];
  WgTensor *is_below = wg_map2 (s, WG_MAP_LT, x, least);
  WgTensor *is_above = wg_map2 (s, WG_MAP_GT, x, most);
  WgTensor *are_ordered = wg_map2 (s, WG_MAP_LE, least, most);
  WgTensor *is_chosen;
  WgTensor *is_tied;

  if (input == INPUT)
    {
      is_chosen = wg_map1 (s, WG_MAP_LOGICAL_NOT, either (s, is_below, is_above));
      is_tied = either (s, wg_map2 (s, WG_MAP_EQ, x, least), wg_map2 (s, WG_MAP_EQ, x, most));
    }
  else if (input == LEAST)
    {
      is_chosen = both (s, is_below, are_ordered);
      is_tied = wg_map2 (s, WG_MAP_EQ, x, least);
    }
  else
    {
      is_chosen = either (s, both (s, is_above, are_ordered), wg_map2 (s, WG_MAP_GT, least, most));
      is_tied = wg_map2 (s, WG_MAP_EQ, x, most);
    }
  is_tied = both (s, is_tied, wg_map2 (s, WG_MAP_LT, least, most));
  return wg_where (s, is_tied, wg_div (s, grad, wg_int (s, 2)),
                   wg_where (s, is_chosen, grad, wg_int (s, 0)));
}

WgTensor *
wg_clamp_between_tensors (WgScope *s, WgTensor *x, WgTensor *least, WgTensor *most)
{
  WgFormula formula = { .inputs = { x, least, most }, .gradient = gradient_between_tensors };

  formula.result = wg_as_pointwise_result (s, wg_clamp (s, x, least, most), formula.inputs, 3);
  return wg_record_formula (s, &formula);
}

gboolean
wg_check_probabilities (WgScope *s, WgTensor *x)
{
  if (!wg_all (s, wg_mul (s, wg_map2 (s, WG_MAP_GE, x, wg_int (s, 0)),
                          wg_map2 (s, WG_MAP_LE, x, wg_int (s, 1)))))
    wg_scope_fail (s, WG_ERROR_FAILED, _ ("A probability must be from 0 to 1."));
  return !s->error;
}
