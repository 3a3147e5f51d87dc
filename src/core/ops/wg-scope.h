/* Every op runs in a scope, which owns the tensors that ops make and keeps the first error.
 * After a failure each op does nothing and returns NULL, so calls nest without checks:
 *
 *   g_auto (WgScope) s = WG_SCOPE_INIT;
 *   return wg_scope_finish (&s, wg_mul (&s, x, wg_map1 (&s, WG_MAP_EXP, x)), error);
 *
 * Ops borrow their arguments, and their results live until the scope is cleared. */
#pragma once

#include "tensor/wg-tensor.h"

typedef struct
{
  WgTensor *temporaries;
  GError *error;
  WgDtype float_dtype; /* what integers become in division and the like */
  bool no_grad;
  bool allow_tf32; /* in float32 products, where a device has it */
} WgScope;

#define WG_SCOPE_INIT                                                                              \
  {                                                                                                \
    .float_dtype = WG_DTYPE_FLOAT32                                                                \
  }

/* An empty scope with the settings of @outer, for temporaries that should go early. */
#define WG_SCOPE_INSIDE(outer)                                                                     \
  {                                                                                                \
    .float_dtype = (outer)->float_dtype, .no_grad = (outer)->no_grad,                              \
    .allow_tf32 = (outer)->allow_tf32                                                              \
  }

/* Drops the temporaries and the error. The scope can be used again. */
void wg_scope_clear (WgScope *s);

/* Most scopes end empty. */
static inline void
wg_scope_end (WgScope *s)
{
  if (s->temporaries || s->error)
    wg_scope_clear (s);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgScope, wg_scope_end)

/* Returns whether all went well, and otherwise moves the error to @error. */
gboolean wg_scope_check (WgScope *s, GError **error);

/* A new reference to @result, or NULL with the scope's error. */
static inline WgTensor *
wg_scope_finish (WgScope *s, WgTensor *result, GError **error)
{
  if (G_UNLIKELY (s->error) && !wg_scope_check (s, error))
    return NULL;
  if (result != s->temporaries)
    return wg_tensor_ref (result);
  s->temporaries = result->next_temporary;
  result->is_temporary = false;
  return result;
}

/* Moves @result, or the error, from @inner to @s, and clears @inner. */
WgTensor *wg_scope_leave (WgScope *s, WgScope *inner, WgTensor *result);

/* Gives the scope a reference to a tensor that is in no other scope. NULL passes through. */
static inline WgTensor *
wg_scope_take (WgScope *s, WgTensor *tensor)
{
  if (tensor != NULL)
    {
      tensor->is_temporary = true;
      tensor->next_temporary = s->temporaries;
      s->temporaries = tensor;
    }
  return tensor;
}

/* Records an error, unless there is one already. Returns NULL. */
void *wg_scope_fail (WgScope *s, WgErrorCode code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* A tensor's shape as "[2, 3]", for messages. It lives until the end of the enclosing block. */
#define WG_SHAPE_TEXT_SIZE (WG_MAX_DIMS * 22 + 3)
#define wg_shape_text(t) wg_write_shape ((char[WG_SHAPE_TEXT_SIZE]){ 0 }, (t)->shape, (t)->ndim)
const char *wg_write_shape (char *text, const int64_t *shape, int ndim);

/* @dim counted from the front, where a 0-d tensor takes 0 and -1. Returns -1 after a failure. */
int wg_wrap_dim (WgScope *s, int64_t dim, int ndim);

/* The same for a dimension of @x, which may be NULL after a failure. */
static inline int
wg_wrap_dim_of (WgScope *s, const WgTensor *x, int64_t dim)
{
  return s->error ? -1 : wg_wrap_dim (s, dim, x->ndim);
}

/* Fails, naming both devices, unless they are the same. */
gboolean wg_check_same_device (WgScope *s, const WgTensor *a, const WgTensor *b);

/* Fails, naming @op and both types, unless they are the same. */
gboolean wg_check_same_dtype (WgScope *s, const char *op, const WgTensor *a, const WgTensor *b);

/* Fails, naming @op, unless @x is of a floating type. */
gboolean wg_check_float (WgScope *s, const char *op, const WgTensor *x);

gboolean wg_check_same_shape (WgScope *s, const char *op, const WgTensor *a, const WgTensor *b);
gboolean wg_check_ndim (WgScope *s, const char *op, const WgTensor *x, int least, int most);

/* Fails, saying that @op is not defined for @dtype. Returns NULL. */
void *wg_refuse_dtype (WgScope *s, const char *op, WgDtype dtype);
