/* PyTorch's rules for the type and the shape of a result. */
#include <math.h>

#include "ops/wg-pointwise.h"

typedef enum
{
  KIND_BOOL,
  KIND_INTEGER,
  KIND_FLOAT,
} Kind;

/* An operand of a later class changes the result's type only if it is of a higher kind. */
typedef enum
{
  WITH_DIMENSIONS,
  WITHOUT_DIMENSIONS,
  NUMBER,
  N_CLASSES
} OperandClass;

static Kind
kind_of (WgDtype dtype)
{
  if (wg_dtype_is_float (dtype))
    return KIND_FLOAT;
  return dtype == WG_DTYPE_BOOL ? KIND_BOOL : KIND_INTEGER;
}

static OperandClass
class_of (const WgTensor *x)
{
  if (x->is_number)
    return NUMBER;
  return x->ndim == 0 ? WITHOUT_DIMENSIONS : WITH_DIMENSIONS;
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
  WgDtype by_class[N_CLASSES] = { WG_DTYPE_BOOL, WG_DTYPE_BOOL, WG_DTYPE_BOOL };
  WgDtype result = WG_DTYPE_BOOL;

  for (int i = 0; i < count; i++)
    {
      const WgTensor *x = operands[i];
      OperandClass class = class_of (x);
      WgDtype dtype = x->is_number && x->dtype == WG_DTYPE_FLOAT64 ? s->float_dtype : x->dtype;

      by_class[class] = wg_promote_dtypes (by_class[class], dtype);
    }
  for (OperandClass class = 0; class < N_CLASSES; class ++)
    if (kind_of (by_class[class]) > kind_of (result))
      result = by_class[class];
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
  static const double largest[WG_N_DTYPES] = {
    [WG_DTYPE_BOOL] = 1,
    [WG_DTYPE_UINT8] = G_MAXUINT8,
    [WG_DTYPE_INT8] = G_MAXINT8,
    [WG_DTYPE_INT16] = G_MAXINT16,
    [WG_DTYPE_INT32] = G_MAXINT32,
    [WG_DTYPE_INT64] = 0x1p63,
    [WG_DTYPE_FLOAT16] = 65504,
    [WG_DTYPE_BFLOAT16] = 0x1.fep127,
    [WG_DTYPE_FLOAT32] = G_MAXFLOAT,
    [WG_DTYPE_FLOAT64] = G_MAXDOUBLE,
  };

  return largest[dtype];
}

double
wg_dtype_get_min (WgDtype dtype)
{
  if (dtype <= WG_DTYPE_UINT8)
    return 0;
  if (wg_dtype_is_float (dtype))
    return -wg_dtype_get_max (dtype);
  return -wg_dtype_get_max (dtype) - 1;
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
