/* The layers of torch.nn.functional: linear, normalisations, attention, convolutions and pools. */
#include <math.h>

#include "backend/wg-convert.h"
#include "ops/wg-gather.h"
#include "ops/wg-join.h"
#include "ops/wg-linalg.h"
#include "ops/wg-matmul.h"
#include "ops/wg-statistics.h"
#include "script/torch/wg-binding.h"

WG_BINDING (linear)
{
  WgTensor *x = a[0].tensor;
  WgTensor *bias = a[2].tensor;
  WgTensor *result;

  if (!wg_check_ndim (s, call->name, a[1].tensor, 1, 2))
    return NULL;

  WgTensor *weight = wg_transpose (s, a[1].tensor, 0, -1);
  if (!bias)
    return wg_matmul (s, x, weight, NULL);
  if (!wg_check_same_dtype (s, call->name, x, bias)
      || !wg_check_same_dtype (s, call->name, x, weight))
    return NULL;
  result = wg_matmul (s, wg_widen_factor (s, x), wg_widen_factor (s, weight), NULL);
  if (!result || !wg_check_broadcasts_to (s, bias, &result->layout))
    return NULL;
  return wg_named (wg_cast (s, wg_add (s, result, bias), x->dtype),
                   x->ndim == 2 ? "AddmmBackward0" : "UnsafeViewBackward0");
}

/* The data is 1 for layer_norm, which also centres and has a bias. */
WG_BINDING (normalise_layer)
{
  WgTensor *x = a[0].tensor;
  WgTensor *result = wg_widen (s, wg_contiguous (s, x));
  WgTensor *scale;
  const WgArg *eps = &a[3 + call->data];
  int first = x->ndim - a[1].count;
  WgLayout shape;

  if (!wg_check_float (s, call->name, x) || a[1].count == 0 || first < 0
      || memcmp (x->shape + first, a[1].integers, a[1].count * sizeof (int64_t)) != 0)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("normalized_shape is not the end of the shape %s."),
                          wg_shape_text (x));
  wg_layout_init (&shape, a[1].integers, a[1].count);
  if (call->data)
    result = wg_sub (s, result, wg_mean (s, result, WG_ALL_DIMS << first, TRUE));
  scale = wg_mean (s, wg_map1 (s, WG_MAP_SQUARE, result), WG_ALL_DIMS << first, TRUE);
  scale = wg_add (
      s, scale,
      wg_float (s, call->data || wg_given (*eps)
                       ? eps->real
                       : ldexp (1, 1 - wg_dtype_precision (MAX (x->dtype, WG_DTYPE_FLOAT32)))));
  result = wg_mul (s, result, wg_map1 (s, WG_MAP_RSQRT, scale));
  for (int i = 2; i < 3 + call->data; i++)
    if (a[i].tensor && !wg_layout_same_shape (&a[i].tensor->layout, &shape))
      return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Expected values of shape %s, not %s."),
                            wg_shape_text (&shape), wg_shape_text (a[i].tensor));
    else if (a[i].tensor)
      result = wg_map2 (s, i == 2 ? WG_MAP_MUL : WG_MAP_ADD, result, a[i].tensor);
  return wg_cast (s, result, x->dtype);
}

static void
update_running (WgScope *s, WgTensor *running, WgTensor *batch, double momentum)
{
  if (running)
    wg_copy (s, running,
             wg_map3 (s, WG_MAP_LERP, running, wg_detach (s, batch), wg_float (s, momentum)));
}

WG_BINDING (batch_norm)
{
  WgTensor *x = a[0].tensor;
  WgTensor *mean = a[1].tensor;
  WgTensor *variance = a[2].tensor;
  WgTensor *result;
  WgDims others = ~WG_DIM (1);

  if (!wg_check_ndim (s, call->name, x, 2, WG_MAX_DIMS) || !wg_check_float (s, call->name, x))
    return NULL;
  for (int i = 1; i <= 4; i++)
    if (a[i].tensor ? a[i].tensor->ndim != 1 || a[i].tensor->numel != x->shape[1]
                    : i <= 2 && !a[5].integer)
      return wg_scope_fail (
          s, WG_ERROR_SHAPE,
          _ ("Expected statistics, weights and biases for each channel of shape %s."),
          wg_shape_text (x));
  if (!(x = wg_widen (s, x)))
    return NULL;
  if (a[5].integer)
    {
      if (wg_dims_count (x, others) < 2)
        return wg_scope_fail (s, WG_ERROR_VALUE,
                              _ ("Training needs more than one value per channel."));
      mean = wg_mean (s, x, others, FALSE);
      variance = wg_cast (s, wg_variance (s, x, others, FALSE, 0), x->dtype);
      update_running (s, a[1].tensor, mean, a[6].real);
      update_running (s, a[2].tensor, wg_variance (s, x, others, FALSE, 1), a[6].real);
    }
  result = wg_sub (s, wg_movedim (s, x, 1, -1), mean);
  result = wg_mul (
      s, result,
      wg_map1 (s, WG_MAP_RSQRT, wg_add (s, wg_widen (s, variance), wg_float (s, a[7].real))));
  result = a[3].tensor ? wg_mul (s, result, a[3].tensor) : result;
  result = a[4].tensor ? wg_add (s, result, a[4].tensor) : result;
  return wg_own (wg_movedim (s, wg_cast (s, result, a[0].tensor->dtype), -1, 1));
}

WG_BINDING (normalize)
{
  WgTensor *x = a[0].tensor;
  WgTensor *length = wg_norm (s, x, a[1].real, wg_arg_dims (s, &a[2], x), TRUE);

  return wg_div (s, x, wg_clamp (s, length, wg_float (s, a[3].real), NULL));
}

/* Unlike in normalize, the gradient takes no notice of @eps. */
static WgTensor *
to_unit_length (WgScope *s, WgTensor *x, WgDims dims, double eps)
{
  WgTensor *length = wg_norm (s, x, 2, dims, TRUE);
  WgTensor *divisor = wg_clamp (s, wg_detach (s, length), wg_float (s, eps), NULL);

  return wg_div (s, x, wg_with_slope (s, divisor, length, wg_int (s, 1)));
}

WG_BINDING (cosine_similarity)
{
  WgLayout shape = a[0].tensor->layout;
  WgTensor *units[2];
  WgDims dims;

  wg_broadcast_shape (s, &shape, a[1].tensor->shape, a[1].tensor->ndim);
  dims = wg_dims_from_list (s, &a[2].integer, 1, shape.ndim);
  for (int i = 0; i < 2; i++)
    units[i] =
        to_unit_length (s, wg_expand (s, a[i].tensor, shape.shape, shape.ndim), dims, a[3].real);
  return wg_sum (s, wg_mul (s, units[0], units[1]), dims, FALSE);
}

WG_BINDING (attention)
{
  WgTensor *query = a[0].tensor;
  WgTensor *mask = a[3].tensor;
  WgTensor *scores;
  WgTensor *weights;
  WgTensor *is_blind;

  for (int i = 0; i < 3; i++)
    if (!wg_check_ndim (s, call->name, a[i].tensor, 2, WG_MAX_DIMS)
        || !wg_check_same_dtype (s, call->name, query, a[i].tensor)
        || !wg_check_float (s, call->name, query))
      return NULL;
  if (mask && a[5].integer)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Give attn_mask or is_causal, not both."));
  scores =
      wg_matmul (s, wg_widen (s, query), wg_transpose (s, wg_widen (s, a[1].tensor), -2, -1), NULL);
  scores =
      wg_mul (s, scores,
              wg_float (s, wg_given (a[6]) ? a[6].real
                                           : 1 / sqrt (MAX (query->shape[query->ndim - 1], 1))));
  if (s->error)
    return NULL;
  if (a[5].integer)
    mask = wg_triangle (s,
                        wg_expand (s, wg_to (s, wg_bool (s, TRUE), query->device, WG_DTYPE_BOOL),
                                   scores->shape + scores->ndim - 2, 2),
                        FALSE, 0);
  if (mask && wg_check_broadcasts_to (s, mask, &scores->layout))
    scores = mask->dtype == WG_DTYPE_BOOL ? wg_where (s, mask, scores, wg_float (s, -INFINITY))
                                          : wg_add (s, scores, mask);

  /* A query that may see nothing gets zeros, not NaN. */
  is_blind = wg_map2 (s, WG_MAP_EQ, scores, wg_float (s, -INFINITY));
  is_blind = is_blind
                 ? wg_reduce (s, WG_REDUCE_ALL, is_blind, WG_DIM (scores->ndim - 1), TRUE, NULL)
                 : NULL;
  weights = wg_where (
      s, is_blind, wg_int (s, 0),
      wg_scan (s, WG_SCAN_SOFTMAX, wg_where (s, is_blind, wg_int (s, 0), scores), -1, NULL));
  return wg_cast (
      s, wg_matmul (s, wg_dropout (s, weights, a[4].real), wg_widen (s, a[2].tensor), NULL),
      query->dtype);
}

/* How a window moves over the last one or two dimensions. */
typedef struct
{
  int rank;
  int64_t size[2];
  int64_t stride[2];
  int64_t padding[2];
  int64_t dilation[2];
} Window;

static void
read_pair (WgScope *s, const WgArg *arg, int rank, int64_t least, int64_t *pair)
{
  for (int i = 0; i < rank; i++)
    {
      pair[i] = arg->integers[arg->count == rank ? i : 0];
      if ((arg->count != 1 && arg->count != rank) || pair[i] < least || pair[i] > G_MAXINT32)
        wg_scope_fail (
            s, WG_ERROR_SHAPE,
            _ ("A kernel size, stride, padding or dilation is out of range, or has too many numbers."));
    }
}

/* Adds a dimension for each of the window's, as a view of the padded @x. */
static WgTensor *
slide (WgScope *s, WgTensor *x, const Window *window, double padding)
{
  int64_t last = window->padding[window->rank - 1];
  int64_t widths[] = { last, last, window->padding[0], window->padding[0] };

  if (s->error)
    return NULL;
  x = wg_pad (s, x, widths, 2 * window->rank, WG_PAD_CONSTANT,
              wg_dtype_is_float (x->dtype)
                  ? wg_float (s, padding)
                  : wg_int (s, padding < 0 ? wg_dtype_get_min (x->dtype) : 0));
  for (int i = 0; i < window->rank; i++)
    {
      x = wg_unfold (s, x, i - window->rank, (window->size[i] - 1) * window->dilation[i] + 1,
                     window->stride[i]);
      x = wg_movedim (s, wg_slice (s, x, -1, 0, G_MAXINT64, window->dilation[i]), -1, 0);
    }
  for (int i = window->rank - 1; i >= 0; i--)
    x = wg_movedim (s, x, i, -1);
  return x;
}

/* The data is the number of dimensions to slide over. */
WG_BINDING (convolve)
{
  WgTensor *x = a[0].tensor;
  WgTensor *weight = a[1].tensor;
  WgTensor *bias = a[2].tensor;
  WgTensor *parts[2];
  WgTensor *result;
  Window window = { .rank = call->data };
  int64_t groups = a[6].integer;
  gboolean batched = x->ndim == window.rank + 2;

  if (!wg_check_ndim (s, call->name, x, window.rank + 1, window.rank + 2)
      || !wg_check_ndim (s, call->name, weight, window.rank + 2, window.rank + 2)
      || !wg_check_same_dtype (s, call->name, x, weight))
    return NULL;
  if (groups < 1 || weight->numel == 0 || weight->shape[0] % groups != 0
      || x->shape[batched] != weight->shape[1] * groups
      || (bias && (bias->ndim != 1 || bias->numel != weight->shape[0] || bias->dtype != x->dtype)))
    return wg_scope_fail (
        s, WG_ERROR_SHAPE,
        _ ("A weight of shape %s does not fit an input of shape %s, the bias or the groups."),
        wg_shape_text (weight), wg_shape_text (x));
  memcpy (window.size, weight->shape + 2, window.rank * sizeof (int64_t));
  read_pair (s, &a[3], window.rank, 1, window.stride);
  read_pair (s, &a[4], window.rank, 0, window.padding);
  read_pair (s, &a[5], window.rank, 1, window.dilation);
  if (!(x = slide (s, batched ? x : wg_unsqueeze (s, x, 0), &window, 0)))
    return NULL;
  parts[0] = wg_reshape_to (s, x, x->shape[0], groups, weight->shape[1], x->shape[2],
                            window.rank == 2 ? x->shape[3] : 1,
                            weight->numel / weight->shape[0] / weight->shape[1]);
  parts[1] = wg_reshape_to (s, weight, groups, weight->shape[0] / groups, weight->shape[1], -1);
  result = wg_einsum (s, "ngchwk,gock->ngohw", parts, 2);
  result = wg_reshape (s, wg_contiguous (s, result),
                       (int64_t[]){ x->shape[0], weight->shape[0], x->shape[2], x->shape[3] },
                       window.rank + 2);
  result = bias ? wg_add (s, result, wg_along (s, bias, 0, window.rank + 1)) : result;
  return wg_own (batched ? result : wg_squeeze (s, result, WG_DIM (0)));
}

/* The place of the maximum in each of the flattened @windows of @x. For the gradient it must be the
 * one that PyTorch picks: the last NaN, or else the first maximum that is not padding. */
static WgTensor *
find_maxima (WgScope *s, WgTensor *x, WgTensor *windows, const Window *window)
{
  WgDims last = WG_DIM (windows->ndim - 1);

  if (!wg_is_recording (s, &x, 1))
    return wg_reduce (s, WG_REDUCE_ARGMAX, windows, last, TRUE, NULL);

  WgTensor *ones = wg_fill (
      s, wg_empty (s, x->device, WG_DTYPE_BOOL, x->shape + x->ndim - window->rank, window->rank),
      wg_bool (s, TRUE));
  WgTensor *is_inside = wg_flatten (s, slide (s, ones, window, 0), -window->rank, -1);
  WgTensor *maxima = wg_reduce (s, WG_REDUCE_MAX, wg_detach (s, windows), last, TRUE, NULL);
  WgTensor *is_maximum = wg_mul (s, wg_map2 (s, WG_MAP_EQ, windows, maxima), is_inside);
  WgTensor *places = wg_iota (s, x->device, windows->shape[windows->ndim - 1]);
  WgTensor *scores = wg_where (s, wg_map1 (s, WG_MAP_ISNAN, windows),
                               wg_add (s, places, wg_int (s, 1)), is_maximum);

  return wg_reduce (s, WG_REDUCE_ARGMAX, scores, last, TRUE, NULL);
}

/* The data is the number of dimensions to slide over, negated for an average. */
WG_BINDING (pool)
{
  Window window = { .rank = ABS (call->data), .dilation = { 1, 1 } };
  WgTensor *x = a[0].tensor;

  read_pair (s, &a[1], window.rank, 1, window.size);
  read_pair (s, &a[a[2].count > 0 ? 2 : 1], window.rank, 1, window.stride);
  read_pair (s, &a[3], window.rank, 0, window.padding);
  if (window.padding[0] > window.size[0] / 2 || window.padding[1] > window.size[1] / 2)
    return wg_scope_fail (s, WG_ERROR_SHAPE,
                          _ ("The padding can be at most half the kernel size."));
  if (!wg_check_ndim (s, call->name, x, window.rank + 1, window.rank + 2))
    return NULL;
  if (!(x = wg_flatten (s, slide (s, x, &window, call->data > 0 ? -INFINITY : 0), -window.rank,
                        -1)))
    return NULL;
  if (call->data < 0)
    return wg_mean (s, x, WG_DIM (x->ndim - 1), FALSE);
  return wg_own (
      wg_select (s, wg_gather (s, x, -1, find_maxima (s, a[0].tensor, x, &window)), -1, 0));
}

#define CONVOLUTION                                                                                \
  "Tensor input, Tensor weight, Tensor bias=None, ints stride=1, ints padding=0, ints dilation=1, int groups=1"
#define POOL "Tensor input, ints kernel_size, ints stride=None, ints padding=0"

/* clang-format off */
const WgBinding wg_layer_bindings[] = {
  { "linear", "Tensor input, Tensor weight, Tensor bias=None", linear, 0, WG_IN_FUNCTIONAL },
  { "layer_norm", "Tensor input, shape normalized_shape, Tensor weight=None, Tensor bias=None, "
    "float eps=1e-5", normalise_layer, 1, WG_IN_FUNCTIONAL | WG_IN_TORCH,
    "NativeLayerNormBackward0" },
  { "rms_norm", "Tensor input, shape normalized_shape, Tensor weight=None, float eps=None",
    normalise_layer, 0, WG_IN_FUNCTIONAL },
  { "batch_norm", "Tensor input, Tensor? running_mean, Tensor? running_var, Tensor weight=None, "
    "Tensor bias=None, bool training=False, float momentum=0.1, float eps=1e-5", batch_norm, 0,
    WG_IN_FUNCTIONAL, "NativeBatchNormBackward0" },
  { "normalize", "Tensor input, float p=2, ints dim=1, float eps=1e-12", normalize, 0,
    WG_IN_FUNCTIONAL },
  { "cosine_similarity", "Tensor x1, Tensor x2, int dim=1, float eps=1e-8", cosine_similarity, 0,
    WG_IN_FUNCTIONAL | WG_IN_TORCH },
  { "scaled_dot_product_attention", "Tensor query, Tensor key, Tensor value, "
    "Tensor attn_mask=None, float dropout_p=0, bool is_causal=False, *, float scale=None",
    attention, 0, WG_IN_FUNCTIONAL },
  { "conv1d", CONVOLUTION, convolve, 1, WG_IN_FUNCTIONAL | WG_IN_TORCH, "ConvolutionBackward0" },
  { "conv2d", CONVOLUTION, convolve, 2, WG_IN_FUNCTIONAL | WG_IN_TORCH, "ConvolutionBackward0" },
  { "max_pool1d", POOL, pool, 1, WG_IN_FUNCTIONAL, "SqueezeBackward1" },
  { "max_pool2d", POOL, pool, 2, WG_IN_FUNCTIONAL, "MaxPool2DWithIndicesBackward0" },
  { "avg_pool1d", POOL, pool, -1, WG_IN_FUNCTIONAL, "SqueezeBackward1" },
  { "avg_pool2d", POOL, pool, -2, WG_IN_FUNCTIONAL, "AvgPool2DBackward0" },
  { NULL },
};
/* clang-format on */
