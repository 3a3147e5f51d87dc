/* clamp and its one-sided forms. */
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-view.h"
#include "script/torch/wg-binding.h"

/* At a number the gradient stops, and with a tensor it is shared. */
static WgTensor *
bound_by (WgScope *s, WgTensor *x, WgTensor *bound, gboolean from_below, gboolean may_overwrite)
{
  double value;

  if (s->error || !bound)
    return x;
  if (!bound->is_number)
    return wg_map2 (s, from_below ? WG_MAP_MAXIMUM : WG_MAP_MINIMUM, x, bound);
  value = wg_item_double (s, bound);
  if (!wg_dtype_is_float (x->dtype)
      && (from_below ? value < wg_dtype_get_min (x->dtype) : value > wg_dtype_get_max (x->dtype)))
    return wg_clone (s, x);
  if (x->dtype == WG_DTYPE_BOOL || !wg_check_number_fits (s, bound, x->dtype))
    return wg_refuse_dtype (s, "clamp", x->dtype);
  return wg_map (s, from_below ? WG_MAP_CLAMP_MIN : WG_MAP_CLAMP_MAX, (WgTensor *[]){ x, bound },
                 NULL, may_overwrite && !wg_tensor_requires_grad (x) ? x : NULL);
}

WgTensor *
wg_clamp (WgScope *s, WgTensor *x, WgTensor *least, WgTensor *most)
{
  WgTensor *operands[] = { x, least ? least : most, most ? most : least };

  if (s->error || !operands[1])
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("clamp needs a min or a max."));
  x = bound_by (s, wg_cast (s, x, wg_result_dtype (s, operands, 3)), least, TRUE, FALSE);
  return bound_by (s, x, most, FALSE, least != NULL);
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

/* At a bound, the input and the bound get half each. If the bounds cross, the upper one gets all.
 */
static WgTensor *
gradient_between_tensors (WgScope *s, const WgFormula *op, WgTensor *grad, int input)
{
  WgTensor *x = op->inputs[0];
  WgTensor *least = op->inputs[1];
  WgTensor *most = op->inputs[2];
  WgTensor *is_below = wg_map2 (s, WG_MAP_LT, x, least);
  WgTensor *is_above = wg_map2 (s, WG_MAP_GT, x, most);
  WgTensor *are_ordered = wg_map2 (s, WG_MAP_LE, least, most);
  WgTensor *is_chosen;
  WgTensor *is_tied;

  if (input == 0)
    {
      is_chosen = wg_map1 (s, WG_MAP_LOGICAL_NOT, either (s, is_below, is_above));
      is_tied = either (s, wg_map2 (s, WG_MAP_EQ, x, least), wg_map2 (s, WG_MAP_EQ, x, most));
    }
  else
    {
      is_chosen = both (s, input == 1 ? is_below : is_above, are_ordered);
      is_tied = wg_map2 (s, WG_MAP_EQ, x, op->inputs[input]);
    }
  if (input == 2)
    is_chosen = either (s, is_chosen, wg_map2 (s, WG_MAP_GT, least, most));
  is_tied = both (s, is_tied, wg_map2 (s, WG_MAP_LT, least, most));
  return wg_where (s, is_tied, wg_div (s, grad, wg_int (s, 2)),
                   wg_where (s, is_chosen, grad, wg_int (s, 0)));
}

WG_BINDING (clamp)
{
  WgTensor *x = a[0].tensor;
  WgTensor *least = a[1].tensor;
  WgTensor *most = a[2].tensor;
  WgFormula formula = { .result = wg_clamp (s, x, least, most),
                        .inputs = { x, least, most },
                        .gradient = gradient_between_tensors };

  if (!least || !most || least->is_number)
    return formula.result;
  formula.result = wg_as_pointwise_result (s, formula.result, formula.inputs, 3);
  return wg_record_formula (s, &formula);
}

WG_BINDING (clamp_one_side)
{
  WgTensor *bound = a[1].tensor;
  WgTensor *result =
      wg_clamp (s, a[0].tensor, call->data ? bound : NULL, call->data ? NULL : bound);

  return bound->is_number
             ? result
             : wg_named (result, call->data ? "ClampMinBackward1" : "ClampMaxBackward1");
}

/* clang-format off */
const WgBinding wg_clamp_bindings[] = {
  { "clamp clip", "Tensor input, Tensor min=None, Tensor max=None", clamp, 0, WG_EVERY_FORM,
    "ClampBackward0" },
  { "clamp clip", "Tensor input, Number min=None, Number max=None", clamp, 0, WG_EVERY_FORM,
    "ClampBackward1" },
  { "clamp_min", "Tensor input, Operand min", clamp_one_side, TRUE, WG_EVERY_FORM },
  { "clamp_max", "Tensor input, Operand max", clamp_one_side, FALSE, WG_EVERY_FORM },
  { NULL },
};
/* clang-format on */
