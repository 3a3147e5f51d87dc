/* Defines the WgTypedKernels of one compute type. wg-kernel-set.h includes this once for each. */

typedef Wrapping TYPED (Vector)
    __attribute__ ((vector_size (WG_VECTOR_BYTES), aligned (sizeof (T)), may_alias));

#define Vector TYPED (Vector)
#define LANES ((int) (WG_VECTOR_BYTES / sizeof (T)))
#define SIZE ((int64_t) sizeof (T))
#define F(name) TYPED (wg_##name)
#define I(name) wg_##name##_i64

/* The member of a WgImmediate that holds this type. */
#if IS_FLOATING
#define NUMBER f
#else
#define NUMBER i
#endif

#include "cpu/kernels/wg-convert-loops.h"
#include "cpu/kernels/wg-gemm-loops.h"
#include "cpu/kernels/wg-gemv-loops.h"
#include "cpu/kernels/wg-general-reduce-loops.h"
#include "cpu/kernels/wg-map-loops.h"
#include "cpu/kernels/wg-reduce-loops.h"
#include "cpu/kernels/wg-scan-loops.h"

static const WgTypedKernels TYPED (kernels) = {
  .dtype = DTYPE,
  .size = sizeof (T),
  .load = TYPED (load),
  .store = TYPED (store),
  .map = TYPED (map_loops),
  .cube = TYPED (cube),
  .general_folds = { .rows = TYPED (general_fold_rows), .columns = TYPED (general_fold_columns) },
  .tuned_folds = { .rows = TYPED (fold_rows), .columns = TYPED (fold_columns) },
  .sums_of_squares = { .rows = TYPED (sum_squared_rows), .columns = TYPED (sum_squared_columns) },
  .scan = TYPED (scan),
  .product = &TYPED (product),
  .dot = TYPED (dot),
  .weigh_rows = TYPED (weigh_rows),
};

#undef Vector
#undef LANES
#undef SIZE
#undef F
#undef I
#undef NUMBER
#undef TYPED
#undef T
#undef Wrapping
#undef Wide
#undef COMPUTE
#undef DTYPE
#undef IS_FLOATING
