/* Scopes, and the checks that most ops share. */
#include "ops/wg-scope.h"

void
wg_scope_clear (WgScope *s)
{
  while (s->temporaries)
    {
      WgTensor *tensor = s->temporaries;

      s->temporaries = tensor->next_temporary;
      tensor->is_temporary = false;
      wg_tensor_unref (tensor);
    }
  if (s->error)
    g_clear_error (&s->error);
}

gboolean
wg_scope_check (WgScope *s, GError **error)
{
  if (!s->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&s->error));
  return FALSE;
}

WgTensor *
wg_scope_leave (WgScope *s, WgScope *inner, WgTensor *result)
{
  gboolean was_temporary;

  if (!wg_scope_check (inner, s->error ? NULL : &s->error) || s->error || !result)
    {
      wg_scope_clear (inner);
      return NULL;
    }
  was_temporary = result->is_temporary;
  wg_tensor_ref (result);
  wg_scope_clear (inner);
  if (was_temporary && !result->is_temporary)
    return wg_scope_take (s, result);
  wg_tensor_unref (result);
  return result;
}

void *
wg_scope_fail (WgScope *s, WgErrorCode code, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (!s->error)
    s->error = g_error_new_valist (WG_ERROR, code, format, arguments);
  va_end (arguments);
  return NULL;
}

const char *
wg_write_shape (char *text, const int64_t *shape, int ndim)
{
  int length = g_snprintf (text, WG_SHAPE_TEXT_SIZE, "[");

  for (int i = 0; i < MIN (ndim, WG_MAX_DIMS); i++)
    length += g_snprintf (text + length, WG_SHAPE_TEXT_SIZE - length, "%s%lld", i ? ", " : "",
                          (long long) shape[i]);
  g_strlcat (text, "]", WG_SHAPE_TEXT_SIZE);
  return text;
}

int
wg_wrap_dim (WgScope *s, int64_t dim, int ndim)
{
  int count = MAX (ndim, 1);

  if (dim < -count || dim >= count)
    wg_scope_fail (s, WG_ERROR_INDEX, _ ("Dimension %lld is out of range: expected %d to %d."),
                   (long long) dim, -count, count - 1);
  if (s->error)
    return -1;
  return dim < 0 ? dim + count : dim;
}

gboolean
wg_check_ndim (WgScope *s, const char *op, const WgTensor *x, int least, int most)
{
  if (s->error || (x->ndim >= least && x->ndim <= most))
    return !s->error;
  if (least == most)
    wg_scope_fail (s, WG_ERROR_SHAPE, _ ("%s needs a %d-D tensor, not one of shape %s."), op, least,
                   wg_shape_text (x));
  else if (x->ndim < least)
    wg_scope_fail (s, WG_ERROR_SHAPE,
                   _ ("%s needs a tensor that is at least %d-D, not one of shape %s."), op, least,
                   wg_shape_text (x));
  else
    wg_scope_fail (s, WG_ERROR_SHAPE,
                   _ ("%s needs a tensor that is at most %d-D, not one of shape %s."), op, most,
                   wg_shape_text (x));
  return FALSE;
}

gboolean
wg_check_same_shape (WgScope *s, const char *op, const WgTensor *a, const WgTensor *b)
{
  if (!s->error && !wg_layout_same_shape (&a->layout, &b->layout))
    wg_scope_fail (s, WG_ERROR_SHAPE, _ ("%s needs tensors of one shape, not %s and %s."), op,
                   wg_shape_text (a), wg_shape_text (b));
  return !s->error;
}

gboolean
wg_check_same_device (WgScope *s, const WgTensor *a, const WgTensor *b)
{
  if (!s->error && a->device != b->device)
    wg_scope_fail (
        s, WG_ERROR_TYPE,
        _ ("Expected all tensors to be on the same device, but found %s and %s. Move one with .to()."),
        a->device->id, b->device->id);
  return !s->error;
}

gboolean
wg_check_same_dtype (WgScope *s, const char *op, const WgTensor *a, const WgTensor *b)
{
  if (!s->error && a->dtype != b->dtype)
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("%s needs tensors of one type, not %s and %s."), op,
                   wg_dtype_name (a->dtype), wg_dtype_name (b->dtype));
  return !s->error;
}

void *
wg_refuse_dtype (WgScope *s, const char *op, WgDtype dtype)
{
  return wg_scope_fail (s, WG_ERROR_NOT_FOR_DTYPE, _ ("%s is not defined for %s tensors."), op,
                        wg_dtype_name (dtype));
}

gboolean
wg_check_float (WgScope *s, const char *op, const WgTensor *x)
{
  if (!s->error && !wg_dtype_is_float (x->dtype))
    wg_scope_fail (s, WG_ERROR_NOT_FOR_DTYPE,
                   _ ("%s needs a floating-point tensor, not %s. Convert it with .float()."), op,
                   wg_dtype_name (x->dtype));
  return !s->error;
}
