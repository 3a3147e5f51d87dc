/* PyTorch's rules for the type and the shape of a result. */
#include "ops/wg-pointwise.h"

#include <math.h>

/* Bool, integer or floating: 0, 1 or 2. */
static int
kind_of (WgDtype dtype)
{
  return (dtype != WG_DTYPE_BOOL) + wg_dtype_is_float (dtype);
}

WgDtype
wg_promote_dtypes (WgDtype a, WgDtype b)
{
  WgDtype low = MIN (a, b);
  WgDtype high = MAX (a, b);

  if (low == WG_DTYPE_UINT8 && high == WG_DTYPE_INT8)
    return WG_DTYPE_INT16;
  if (low == WG_DTYPE_FLOAT16 && high == WG_DTYPE_BFLOAT16)
    return WG_DTYPE_FLOAT32;
  return high;
}

WgDtype
wg_result_dtype (const WgScope *s, WgTensor *const *operands, int count)
{
  WgDtype by_rank[3] = { WG_DTYPE_BOOL, WG_DTYPE_BOOL, WG_DTYPE_BOOL };
  WgDtype result = WG_DTYPE_BOOL;

  for (int i = 0; i < count; i++)
    {
      const WgTensor *x = operands[i];
      int rank = x->is_number ? 2 : x->ndim == 0;
      WgDtype dtype = x->is_number && x->dtype == WG_DTYPE_FLOAT64 ? s->float_dtype : x->dtype;

      by_rank[rank] = wg_promote_dtypes (by_rank[rank], dtype);
    }
  for (int rank = 0; rank < 3; rank++)
    if (kind_of (by_rank[rank]) > kind_of (result))
      result = by_rank[rank];
  return result;
}

gboolean
wg_can_cast (WgDtype from, WgDtype to)
{
  return kind_of (from) <= kind_of (to);
}

gboolean
wg_broadcast_shape (WgScope *s, WgLayout *shape, const int64_t *other, int ndim)
{
  int added = MAX (ndim - shape->ndim, 0);

  for (int i = 1; i <= MIN (ndim, shape->ndim); i++)
    {
      int64_t mine = shape->shape[shape->ndim - i];
      int64_t theirs = other[ndim - i];

      if (mine != theirs && mine != 1 && theirs != 1)
        wg_scope_fail (
            s, WG_ERROR_SHAPE,
            _ ("The shapes %s and %s do not broadcast: size %lld meets %lld in dimension %d."),
            wg_shape_text (shape), wg_write_shape ((char[WG_SHAPE_TEXT_SIZE]){ 0 }, other, ndim),
            (long long) mine, (long long) theirs, shape->ndim + added - i);
    }
  if (s->error)
    return FALSE;
  shape->ndim += added;
  for (int i = shape->ndim - 1; i >= 0; i--)
    {
      int64_t mine = i >= added ? shape->shape[i - added] : 1;
      int theirs = i - (shape->ndim - ndim);

      shape->shape[i] = mine == 1 && theirs >= 0 ? other[theirs] : mine;
    }
  return TRUE;
}

gboolean
wg_check_broadcasts_to (WgScope *s, const WgTensor *x, const WgLayout *target)
{
  gboolean fits = s->error || x->ndim <= target->ndim;

  for (int i = 1; !s->error && fits && i <= x->ndim; i++)
    fits = x->shape[x->ndim - i] == 1 || x->shape[x->ndim - i] == target->shape[target->ndim - i];
  if (!fits)
    wg_scope_fail (s, WG_ERROR_SHAPE, _ ("The shape %s does not broadcast to %s."),
                   wg_shape_text (x), wg_shape_text (target));
  return !s->error;
}

double
wg_dtype_get_max (WgDtype dtype)
{
  static const double largest[WG_N_DTYPES] = { 1,          G_MAXUINT8, G_MAXINT8, G_MAXINT16,
                                               G_MAXINT32, 0x1p63,     65504,     0x1.fep127,
                                               G_MAXFLOAT, G_MAXDOUBLE };

  return largest[dtype];
}

double
wg_dtype_get_min (WgDtype dtype)
{
  if (dtype <= WG_DTYPE_UINT8)
    return 0;
  return -wg_dtype_get_max (dtype) - !wg_dtype_is_float (dtype);
}

gboolean
wg_check_number_fits (WgScope *s, const WgTensor *number, WgDtype dtype)
{
  double value;
  double lowest = wg_dtype_get_min (dtype);
  double highest = wg_dtype_get_max (dtype);

  if (s->error || !number->is_number || dtype == WG_DTYPE_BOOL)
    return !s->error;
  value = wg_tensor_read_double (number, 0);
  if (dtype == WG_DTYPE_UINT8 && number->dtype == WG_DTYPE_INT64)
    lowest = -highest; /* negative integers wrap */
  if (!(value >= lowest && value <= highest) && (isfinite (value) || !wg_dtype_is_float (dtype)))
    wg_scope_fail (s, WG_ERROR_TYPE, _ ("The value %g cannot be converted to %s without overflow."),
                   value, wg_dtype_name (dtype));
  return !s->error;
}
