/* Pointwise ops, with PyTorch's broadcasting and promotion. */
#pragma once

#include "ops/wg-scope.h"

typedef struct
{
  const char *name;
  int n_inputs;
  WgMapRule rule;
} WgMapInfo;

const WgMapInfo *wg_map_get_info (WgMapOp op);

WgDtype wg_promote_dtypes (WgDtype a, WgDtype b);

/* The type in which these operands meet: dimensions outrank 0-d tensors, which outrank numbers. */
WgDtype wg_result_dtype (const WgScope *s, WgTensor *const *operands, int count);

/* Whether a result of one type may be written to the other: not float to integer, nor to bool. */
gboolean wg_can_cast (WgDtype from, WgDtype to);

/* Widens @shape, of which only ndim and shape are used, to take in @other. */
gboolean wg_broadcast_shape (WgScope *s, WgLayout *shape, const int64_t *other, int ndim);

gboolean wg_check_broadcasts_to (WgScope *s, const WgTensor *x, const WgLayout *target);

/* The finite range of a type. */
double wg_dtype_get_min (WgDtype dtype);
double wg_dtype_get_max (WgDtype dtype);

/* Fails if @number is a plain number that @dtype cannot hold. */
gboolean wg_check_number_fits (WgScope *s, const WgTensor *number, WgDtype dtype);

/* The general form. @parameters (p, q and r of the op list) and @out may be NULL. @out may be an
 * input; otherwise it takes the result's shape if it has another. */
WgTensor *wg_map (WgScope *s, WgMapOp op, WgTensor *const *inputs, const double *parameters,
                  WgTensor *out);

#define wg_map1(s, op, a) wg_map ((s), (op), (WgTensor *const[]){ (a) }, NULL, NULL)
#define wg_map2(s, op, a, b) wg_map ((s), (op), (WgTensor *const[]){ (a), (b) }, NULL, NULL)
#define wg_map3(s, op, a, b, c) wg_map ((s), (op), (WgTensor *const[]){ (a), (b), (c) }, NULL, NULL)

#define wg_neg(s, a) wg_map1 (s, WG_MAP_NEG, a)
#define wg_add(s, a, b) wg_map2 (s, WG_MAP_ADD, a, b)
#define wg_sub(s, a, b) wg_map2 (s, WG_MAP_SUB, a, b)
#define wg_mul(s, a, b) wg_map2 (s, WG_MAP_MUL, a, b)
#define wg_div(s, a, b) wg_map2 (s, WG_MAP_DIV, a, b)
#define wg_where(s, condition, a, b) wg_map3 (s, WG_MAP_WHERE, condition, a, b)

/* The new tensor @result, or a copy of it, with the strides that one op on @inputs would give. It
 * is for a pointwise op of several steps. */
WgTensor *wg_as_pointwise_result (WgScope *s, WgTensor *result, WgTensor *const *inputs, int count);
