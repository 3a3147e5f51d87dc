/* What a back end is asked to run: pointers, types, shapes and byte strides, never a tensor.
 *
 * ops/ has already broadcast, promoted, merged dimensions and checked overlap and bounds. So a
 * plan has at least one dimension and one element, no negative stride, and an output that either
 * is an input exactly (maps only) or overlaps none. Entries past ndim are not initialised.
 * nvcc reads this header too, so it does without GLib. */
#pragma once

#include "backend/wg-dtype.h"

#define WG_MAX_DIMS 16
#define WG_MAX_INPUTS 3
#define WG_MAX_PARAMETERS 3

typedef struct WgStream WgStream; /* NULL is the device's default stream */
typedef struct WgEvent WgEvent;

typedef enum
{
#define WG_MAP_OP(id, name, inputs, rule, floating, integer) WG_MAP_##id,
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
  WG_N_MAP_OPS
} WgMapOp;

/* How an op's result type follows from its promoted inputs. */
typedef enum
{
  WG_MAP_RULE_SAME,
  WG_MAP_RULE_FLOAT, /* integers become the default floating type */
  WG_MAP_RULE_BOOL,
  WG_MAP_RULE_FLOAT_ONLY,
  WG_MAP_RULE_INTEGER_ONLY, /* and bool */
} WgMapRule;

/* A number of a plan's compute type: .i for WG_COMPUTE_I64, otherwise .f. */
typedef union
{
  double f;
  int64_t i;
} WgImmediate;

typedef struct
{
  void *data; /* NULL for a map's input that is the same number everywhere */
  WgDtype dtype;
  WgImmediate immediate;
  int64_t strides[WG_MAX_DIMS];
} WgOperand;

/* out = op (inputs). Fills, casts and strided copies are WG_MAP_COPY. A floating result stored as
 * an integer is truncated and wraps; stored as bool, it is compared with zero. */
typedef struct
{
  WgMapOp op;
  WgCompute compute;
  int ndim;
  int n_inputs;
  int64_t shape[WG_MAX_DIMS];
  WgImmediate parameters[WG_MAX_PARAMETERS];
  WgOperand out;
  WgOperand inputs[WG_MAX_INPUTS];
} WgMapPlan;

typedef enum
{
#define WG_REDUCE_OP(id, ...) WG_REDUCE_##id,
#include "backend/wg-reduce-ops.def"
#undef WG_REDUCE_OP
  WG_N_REDUCE_OPS
} WgReduceOp;

/* The first n_kept dimensions (perhaps none) index out; the rest (at least one) are reduced. */
typedef struct
{
  WgReduceOp op;
  WgCompute compute;
  int ndim;
  int n_kept;
  int64_t shape[WG_MAX_DIMS];
  double divisor; /* for the op's finishing step: 1 for a sum, and the count for a mean */
  WgOperand out;
  WgOperand input;
} WgReducePlan;

typedef enum
{
  WG_SCAN_SUM, /* floating sums and products run in float64 */
  WG_SCAN_PRODUCT,
  WG_SCAN_SOFTMAX,
  WG_SCAN_LOG_SOFTMAX,
} WgScanOp;

/* Works along the last dimension, whatever its stride. */
typedef struct
{
  WgScanOp op;
  WgCompute compute;
  int ndim;
  int64_t shape[WG_MAX_DIMS];
  WgOperand out;
  WgOperand input;
} WgScanPlan;

typedef struct
{
  void *data;
  int64_t batch_stride;
  int64_t row_stride;
  int64_t column_stride;
} WgMatrix;

/* c[batch, m, n] = a[batch, m, k] times b[batch, k, n]. All three have one dtype, which is not
 * bool. a and b have any strides, and c is dense and row-major. Halves are summed in float32. */
typedef struct
{
  WgDtype dtype;
  int64_t batch;
  int64_t m;
  int64_t n;
  int64_t k;
  WgMatrix a;
  WgMatrix b;
  WgMatrix c;
  const char *variant; /* NULL for the fastest one that keeps the dtype's precision */
  int block_size;      /* the side of a thread block, where the variant takes one; 0 for default */
} WgGemmPlan;

/* Pairs each element of `values` with an element of `target`, of the same dtype. That element's
 * address is the one that target's strides give for the same position, plus the int64 byte offset
 * that `offsets` holds there. A gather reads the target. A scatter writes it, or adds to it. */
typedef struct
{
  int ndim;
  int64_t shape[WG_MAX_DIMS];
  bool accumulate;
  WgOperand values;
  WgOperand target;
  WgOperand offsets;
} WgIndexPlan;

typedef enum
{
  WG_GENERATE_SEQUENCE, /* first + second * i, in float64 for floating dtypes, else in int64 */
  WG_GENERATE_UNIFORM,  /* in [first.f, second.f), also after rounding to the dtype */
  WG_GENERATE_NORMAL,   /* mean first.f, deviation second.f */
  WG_GENERATE_INTEGER,  /* in [first.i, second.i) */
} WgGenerateOp;

/* Fills a dense array. Element i depends only on seed and position + i (wg-philox.h), so every
 * device and thread count gives the same numbers. */
typedef struct
{
  WgGenerateOp op;
  WgDtype dtype;
  void *data;
  int64_t count;
  WgImmediate first;
  WgImmediate second;
  uint64_t seed;
  uint64_t position;
} WgGeneratePlan;
