/* Copies and casts, within a device and between devices. */
#pragma once

#include "ops/wg-scope.h"

/* Broadcasts and casts @from, which may be a number or on any device, into @to. Returns @to. */
WgTensor *wg_copy (WgScope *s, WgTensor *to, WgTensor *from);

/* As wg_copy() for one value, but a number that @x's type cannot hold is an error. */
WgTensor *wg_fill (WgScope *s, WgTensor *x, WgTensor *value);

WgTensor *wg_clone (WgScope *s, WgTensor *x);

/* These return @x itself where there is nothing to do. */
WgTensor *wg_to (WgScope *s, WgTensor *x, WgDevice *device, WgDtype dtype);
WgTensor *wg_cast (WgScope *s, WgTensor *x, WgDtype dtype);
WgTensor *wg_contiguous (WgScope *s, WgTensor *x);

/* The new tensor @x, or a copy of it, with the strides of a dense @layout of its shape. */
WgTensor *wg_with_strides (WgScope *s, WgTensor *x, const WgLayout *layout);

/* @x as dense row-major @dtype in host memory, without history. Read it; do not write it. */
WgTensor *wg_to_host (WgScope *s, WgTensor *x, WgDtype dtype);

/* The value of a tensor of one element; 0 after a failure. */
double wg_item_double (WgScope *s, WgTensor *x);
int64_t wg_item_int (WgScope *s, WgTensor *x);

/* Turn any op into its in-place form:
 *   wg_update (s, x, some_op (s, wg_before_update (s, x, FALSE)))
 * The first gives a copy if the old values may be needed for a gradient, and otherwise @x. */
WgTensor *wg_before_update (WgScope *s, WgTensor *x, gboolean others_require_grad);
WgTensor *wg_update (WgScope *s, WgTensor *x, WgTensor *result);

/* Halves as float32, for an op of several steps that should round once. */
WgTensor *wg_widen (WgScope *s, WgTensor *x);

/* Integers and bools as the default floating type. */
WgTensor *wg_to_float (WgScope *s, WgTensor *x);

/* Stores @result as out= does: @out takes its shape if need be, and must be able to hold its
 * type. Returns @out. */
WgTensor *wg_store (WgScope *s, WgTensor *out, WgTensor *result);
