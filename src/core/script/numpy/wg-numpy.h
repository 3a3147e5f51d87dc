/* What the parts of the module numpy share. Arrays are CPU tensors under NumPy's rules. */
#pragma once

#include "ops/wg-copy.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-view.h"
#include "script/torch/wg-torch.h"
#include "script/types/wg-types.h"
#include "script/wg-module.h"

/* NumPy's default float is float64, and it has no gradients. */
#define WG_NUMPY_SCOPE                                                                             \
  {                                                                                                \
    .float_dtype = WG_DTYPE_FLOAT64, .no_grad = TRUE                                               \
  }

/* Stands for a dtype argument that was left out; NumPy has no such type. */
#define WG_NUMPY_NO_DTYPE WG_DTYPE_BFLOAT16

/* A class of scalars per WgDtype, such as np.float32, and the type of an array's dtype. */
extern const WgType wg_array_scalar_types[WG_N_DTYPES];
extern const WgType wg_array_dtype_type;

/* A WgConverter to WgDtype, from any of NumPy's ways to name one. */
gboolean wg_array_to_dtype (WgValue value, void *result, GError **error);

WgDtype wg_array_promote (WgDtype a, WgDtype b);

/* Whether it is an array or one of NumPy's scalars. */
static inline gboolean
wg_value_is_numpy (WgValue value)
{
  return value.type == &wg_array_type || wg_value_is_a (value, &wg_array_scalar_type);
}

/* Fails with OverflowError unless @dtype, an integer type, can hold @number. */
gboolean wg_array_check_integer (WgScope *s, int64_t number, WgDtype dtype);

/* As np.asarray(): shares an array's or a tensor's memory, and converts anything else. */
WgTensor *wg_array_from (WgScope *s, WgValue value);

/* As np.array(): always a copy. */
WgTensor *wg_array_copy_from (WgScope *s, WgValue value, WgDtype dtype);

/* Gives the scope's result as an array, or its error in NumPy's class. */
WgValue wg_array_finish (WgScope *s, WgTensor *result, GError **error);
/* The same, but a result without dimensions becomes a scalar such as np.float64. */
WgValue wg_array_finish_reduced (WgScope *s, WgTensor *result, GError **error);

/* Converts @values to tensors of one type. A Python number takes the arrays' type unless it is of a
 * higher kind: float32_array * 2.0 is float32, but int32_array * 2.0 is float64. */
gboolean wg_array_unify (WgScope *s, const WgValue *values, int count, WgTensor **operands);

/* The slots of arrays, and most of them of scalars too. */
WgValue wg_array_binary (WgBinary op, WgValue left, WgValue right, GError **error);
WgValue wg_array_in_place (WgBinary op, WgValue self, WgValue right, GError **error);
WgValue wg_array_unary (WgUnary op, WgValue self, GError **error);
WgValue wg_array_get_item (WgValue self, WgValue key, GError **error);
gboolean wg_array_set_item (WgValue self, WgValue key, WgValue value, GError **error);
gboolean wg_array_repr (WgValue self, GString *out, GError **error);
gboolean wg_array_str (WgValue self, GString *out, GError **error);

/* Methods that are also functions of the module. */
extern const WgFunction wg_array_reductions[];
extern const WgFunction wg_array_reshapings[];
extern const WgFunction wg_array_compounds[];
/* Methods that are not. */
extern const WgFunction wg_array_own_methods[];

/* Each adds its functions. */
void wg_numpy_fill_creation (WgModule *numpy);
void wg_numpy_fill_arithmetic (WgModule *numpy);
void wg_numpy_fill_compounds (WgModule *numpy);
void wg_numpy_fill_shapes (WgModule *numpy);
void wg_numpy_fill_printing (WgModule *numpy);
void wg_numpy_fill_files (WgModule *numpy);

/* How every element of one array is written. */
typedef struct
{
  WgDtype dtype;
  gboolean scientific;
  int precision;
  int left;  /* the width before the point */
  int right; /* and after it */
  int exponent_digits;
} WgArrayFormat;

/* Fits the format to the vector @shown. */
void wg_array_format_init (WgArrayFormat *self, const WgTensor *shown, int precision,
                           gboolean suppress);
void wg_array_format_append (const WgArrayFormat *self, const WgTensor *x, int64_t offset,
                             GString *out);

/* A scalar as str() gives it. */
void wg_array_append_scalar (const WgTensor *x, GString *out);
