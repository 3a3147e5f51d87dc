/* Recording history, and the rules for changes in place. */
#include "ops/wg-record.h"

static void
refuse_view (WgScope *s, const WgTensor *view)
{
  if (view->view_kind == WG_VIEW_WITHOUT_GRAD)
    wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("A view made under no_grad, or its base, was changed in place with gradients on. Clone it first."));
  else
    wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("One of the views from split, chunk or unbind, or their base, was changed in place with gradients on. Clone it first."));
}

WgNode *
wg_record (WgScope *s, WgTensor *result, WgNodeKind kind, const char *name, WgTensor *const *inputs,
           int count)
{
  if (s->error || !wg_is_recording (s, inputs, count) || !wg_dtype_is_float (result->dtype))
    return NULL;
  for (int i = 0; i < count; i++)
    if (inputs[i]->view_kind != WG_VIEW_PLAIN && wg_tensor_is_stale_view (inputs[i]))
      {
        refuse_view (s, inputs[i]);
        return NULL;
      }
  wg_tensor_set_node (result, wg_node_new (kind, name, inputs, count));
  return result->node;
}

WgTensor *
wg_named (WgTensor *result, const char *name)
{
  if (result && result->node && result->is_temporary)
    result->node->name = name;
  return result;
}

WgTensor *
wg_with_slope (WgScope *s, WgTensor *result, WgTensor *x, WgTensor *slope)
{
  WgNode *node =
      wg_record (s, result, WG_NODE_SLOPE, "MulBackward0", (WgTensor *[]){ x, slope }, 2);

  if (node)
    wg_saved_set (&node->edges[1].value, slope);
  return s->error ? NULL : result;
}

WgTensor *
wg_record_formula (WgScope *s, const WgFormula *formula)
{
  int count = 0;

  while (count < WG_FORMULA_INPUTS && formula->inputs[count])
    count++;

  WgNode *node =
      wg_record (s, formula->result, WG_NODE_FORMULA, "ZeroBackward0", formula->inputs, count);
  if (node && formula->gradient)
    {
      node->formula = (void (*) (void)) formula->gradient;
      node->integers[0] = formula->dims;
      memcpy (node->numbers, formula->numbers, sizeof node->numbers);
      for (int i = 0; i < count; i++)
        wg_saved_set (&node->edges[i].value, formula->inputs[i]);
      if (formula->reads_result)
        wg_saved_set (&node->result, formula->result);
    }
  return s->error ? NULL : formula->result;
}

WgTensor *
wg_save_result (WgTensor *result)
{
  if (result && result->node && result->is_temporary)
    wg_saved_set (&result->node->result, result);
  return result;
}

static gboolean
repeats_elements (const WgTensor *x)
{
  for (int i = 0; i < x->ndim; i++)
    if (x->strides[i] == 0 && x->shape[i] > 1)
      return x->numel > 0;
  return FALSE;
}

gboolean
wg_check_writable (WgScope *s, WgTensor *x, WgTensor *source)
{
  if (s->error)
    return FALSE;
  if (repeats_elements (x))
    wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("Cannot write to an expanded tensor, in which several elements share one memory location. Clone it first."));
  else if (!wg_is_recording (s, (WgTensor *[]){ x, source }, source ? 2 : 1))
    return TRUE;
  else if (x->base && x->view_kind != WG_VIEW_PLAIN)
    refuse_view (s, x);
  else if (x->requires_grad || (x->base && x->base->requires_grad))
    wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("A leaf tensor that requires grad, or a view of one, cannot be changed in place. Do it under torch.no_grad()."));
  return !s->error;
}

void
wg_record_overwrite (WgScope *s, WgTensor *x, WgTensor *source, const char *name)
{
  WgNode *node;

  if (!x->base || x->base->storage != x->storage)
    {
      wg_record (s, x, WG_NODE_OVERWRITE, name, (WgTensor *[]){ x, source }, 2);
      return;
    }
  node = wg_record (s, x->base, WG_NODE_OVERWRITE_VIEW, "CopySlices",
                    (WgTensor *[]){ x->base, source }, 2);
  if (node)
    wg_layout_copy (&node->window, &x->layout);
}

gboolean
wg_check_out (WgScope *s, WgTensor *out, WgTensor *const *inputs, int count)
{
  if (!s->error && (wg_is_recording (s, inputs, count) || wg_is_recording (s, &out, 1)))
    wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("out= cannot be used with tensors that require grad. Use the result instead."));
  return !s->error;
}
