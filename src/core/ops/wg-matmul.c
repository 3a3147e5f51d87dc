/* Matrix products: vectors and batches become one gemm plan. */
#include "ops/wg-matmul.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-launch.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-record.h"
#include "ops/wg-view.h"

/* @x is a matrix or a batch of them. */
static WgMatrix
describe (const WgTensor *x)
{
  int64_t size = wg_dtype_size (x->dtype);

  return (WgMatrix){ .data = wg_tensor_get_data (x),
                     .batch_stride = x->ndim > 2 ? x->strides[0] * size : 0,
                     .row_stride = x->strides[x->ndim - 2] * size,
                     .column_stride = x->strides[x->ndim - 1] * size };
}

/* @x with the batch dimensions of @result, as one. */
static WgTensor *
as_batch (WgScope *s, WgTensor *x, const WgTensor *result)
{
  int64_t shape[WG_MAX_DIMS];

  if (x->ndim == 2)
    return x;
  memcpy (shape, result->shape, result->ndim * sizeof (int64_t));
  shape[result->ndim - 2] = -1;
  shape[result->ndim - 1] = -1;
  return wg_flatten (s, wg_expand (s, wg_detach (s, x), shape, result->ndim), 0, -3);
}

/* NULL if @device has none that can run. */
static const char *
find_tf32_variant (const WgDevice *device)
{
  WgVariantFacts facts;

  for (const WgVariant *variant = device->backend->variants; variant->name; variant++)
    if (variant->tf32
        && device->backend->variant_facts (device->index, variant->name, WG_DTYPE_FLOAT32, &facts,
                                           NULL))
      return variant->name;
  return NULL;
}

static void
launch (WgScope *s, WgTensor *a, WgTensor *b, const WgMatmulOptions *options, WgTensor *result)
{
  int64_t size = wg_dtype_size (a->dtype);
  WgGemmPlan plan = { .dtype = a->dtype,
                      .m = a->shape[a->ndim - 2],
                      .k = a->shape[a->ndim - 1],
                      .n = b->shape[b->ndim - 1],
                      .variant = options->variant,
                      .block_size = options->block_size };

  if (plan.k == 0)
    {
      wg_fill (s, result, wg_int (s, 0));
      return;
    }
  a = as_batch (s, a, result);
  b = as_batch (s, b, result);
  if (s->error)
    return;
  if (s->allow_tf32 && !plan.variant && plan.dtype == WG_DTYPE_FLOAT32)
    plan.variant = find_tf32_variant (result->device);
  plan.batch = result->numel / (plan.m * plan.n);
  plan.a = describe (a);
  plan.b = describe (b);

  /* Many matrices times one are a single taller product. */
  if (plan.b.batch_stride == 0 && plan.a.batch_stride == plan.m * plan.a.row_stride)
    {
      plan.m *= plan.batch;
      plan.batch = 1;
    }
  plan.c = (WgMatrix){ .data = wg_tensor_get_data (result),
                       .batch_stride = plan.m * plan.n * size,
                       .row_stride = plan.n * size,
                       .column_stride = size };
  wg_launch (s, result->device, gemm, &plan);
}

static const char *
name_gradient (const WgTensor *a, int result_ndim)
{
  if (result_ndim == 2)
    return "MmBackward0";
  return a->ndim == 2 && wg_tensor_requires_grad (a) ? "CloneBackward0" : "UnsafeViewBackward0";
}

/* Both have at least two dimensions. */
static WgTensor *
multiply (WgScope *s, WgTensor *a, WgTensor *b, const WgMatmulOptions *options, WgTensor *out)
{
  WgTensor *result = out;
  WgLayout shape;
  WgNode *node;

  if (s->error)
    return NULL;
  wg_layout_copy (&shape, &a->layout);
  shape.ndim -= 2;
  if (!wg_broadcast_shape (s, &shape, b->shape, b->ndim - 2))
    return NULL;
  shape.shape[shape.ndim++] = a->shape[a->ndim - 2];
  shape.shape[shape.ndim++] = b->shape[b->ndim - 1];
  if (!wg_fits_out (out, a->dtype, &shape, a, b))
    result = wg_empty (s, a->device, a->dtype, shape.shape, shape.ndim);
  if (result && result->numel > 0)
    launch (s, a, b, options, result);
  if (out && result == out)
    wg_tensor_mark_changed (out);

  node = wg_record (s, result, WG_NODE_MATMUL, name_gradient (a, shape.ndim),
                    (WgTensor *[]){ a, b }, 2);
  if (node && wg_edge_is_live (&node->edges[0]))
    wg_saved_set (&node->edges[1].value, b);
  if (node && wg_edge_is_live (&node->edges[1]))
    wg_saved_set (&node->edges[0].value, a);
  return s->error ? NULL : result;
}

/* At least one is a vector, which is multiplied as a matrix of one row or column. */
static WgTensor *
multiply_vectors (WgScope *s, WgTensor *a, WgTensor *b, const WgMatmulOptions *options)
{
  static const char *const names[2][2] = { { "DotBackward0", "SqueezeBackward4" },
                                           { "MvBackward0" } };
  WgTensor *result = multiply (s, a->ndim == 1 ? wg_unsqueeze (s, a, 0) : a,
                               b->ndim == 1 ? wg_unsqueeze (s, b, 1) : b, options, NULL);
  guint32 added;

  if (!result)
    return NULL;
  added = (a->ndim == 1) << (result->ndim - 2) | (b->ndim == 1) << (result->ndim - 1);
  return wg_named (wg_own (wg_squeeze (s, result, added)),
                   result->ndim > 2 ? "UnsafeViewBackward0" : names[a->ndim - 1][b->ndim - 1]);
}

WgTensor *
wg_matmul (WgScope *s, WgTensor *a, WgTensor *b, const WgMatmulOptions *options)
{
  static const WgMatmulOptions defaults;
  WgTensor *result;

  if (options == NULL)
    options = &defaults;
  if (!wg_check_ndim (s, "matmul", a, 1, WG_MAX_DIMS)
      || !wg_check_ndim (s, "matmul", b, 1, WG_MAX_DIMS) || !wg_check_same_device (s, a, b))
    return NULL;
  if (a->shape[a->ndim - 1] != b->shape[MAX (b->ndim - 2, 0)])
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("The shapes %s and %s cannot be multiplied: %lld columns meet %lld rows."),
        wg_shape_text (a), wg_shape_text (b), (long long) a->shape[a->ndim - 1],
        (long long) b->shape[MAX (b->ndim - 2, 0)]);
  if (!wg_check_same_dtype (s, "matmul", a, b) || a->dtype == WG_DTYPE_BOOL)
    return wg_refuse_dtype (s, "matmul", a->dtype);
  if (options->out
      && (!wg_check_same_dtype (s, "matmul", a, options->out)
          || !wg_check_out (s, options->out, (WgTensor *[]){ a, b }, 2)))
    return NULL;
  if (a->ndim == 1 || b->ndim == 1)
    result = multiply_vectors (s, a, b, options);
  else
    result = multiply (s, a, b, options, options->out);
  return options->out ? wg_store (s, options->out, result) : result;
}
