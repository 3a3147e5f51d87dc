/* Turns tensors into the plans that back ends run. Nothing here promotes or records history. */
#pragma once

#include "ops/wg-scope.h"

#define WG_LOOP_OPERANDS (WG_MAX_INPUTS + 1)

/* The dimensions that a plan's operands step through together. */
typedef struct
{
  int ndim;
  int64_t *shape;
  int n_operands;
  int64_t *strides[WG_LOOP_OPERANDS];
} WgLoop;

/* Points @operand at @x, broadcast to @ndim dimensions. */
void wg_operand_init (WgOperand *operand, const WgTensor *x, int ndim);

/* Orders dimensions @first to @end - 1 by falling stride in operand @key. */
void wg_loop_sort (WgLoop *self, int first, int end, int key);

/* Joins the neighbours among dimensions @first to @end - 1 that every operand steps through
 * evenly, and drops those of size 1. Returns how many are left of them. */
int wg_loop_merge (WgLoop *self, int first, int end);

/* Adds a last dimension of size 1. */
void wg_loop_pad (WgLoop *self);

/* Whether a kernel on any device can take @x by value. */
static inline gboolean
wg_is_host_scalar (const WgTensor *x)
{
  return x->ndim == 0 && wg_device_is_cpu (x->device);
}

/* out = op (inputs), computed as @dtype. The inputs broadcast to @out, and either are it exactly or
 * do not overlap it. @parameters may be NULL. Returns @out. */
WgTensor *wg_launch_map (WgScope *s, WgMapOp op, WgDtype dtype, WgTensor *const *inputs, int count,
                         const double *parameters, WgTensor *out);

/* The same for a contiguous @out that is not empty, and inputs that are like it or one element. */
WgTensor *wg_launch_flat_map (WgScope *s, WgMapOp op, WgDtype dtype, WgTensor *const *inputs,
                              int count, const double *parameters, WgTensor *out);

/* Whether the spans of @a and @b share memory. */
gboolean wg_overlaps (const WgTensor *a, const WgTensor *b);

/* @input, or a copy if writing @out element by element could change what is still to be read. As
 * in PyTorch, a partial overlap of two dense tensors is an error instead. */
WgTensor *wg_separate (WgScope *s, WgTensor *input, WgTensor *out);

/* Readies an out= tensor for a result of that device, type and layout. If it has another shape, it
 * takes that layout where that is dense, and otherwise a contiguous one. */
gboolean wg_prepare_out (WgScope *s, WgTensor *out, WgDevice *device, WgDtype dtype,
                         const WgLayout *shape);

/* Whether a kernel that reads @a and @b (or NULL) can write this result straight into @out. */
gboolean wg_fits_out (const WgTensor *out, WgDtype dtype, const WgLayout *shape, const WgTensor *a,
                      const WgTensor *b);

/* Dense strides for @shape, ordered as those of the first input that tells two dimensions apart. */
void wg_layout_follow (WgLayout *shape, const WgLayout *inputs, int count);

/* Uninitialised, for a dense @layout. */
WgTensor *wg_empty_with_layout (WgScope *s, WgDevice *device, WgDtype dtype,
                                const WgLayout *layout);

#define wg_launch(s, device, slot, plan)                                                           \
  ((device)->backend->slot ((device)->index, (plan), wg_device_get_stream (device), &(s)->error))
