/* Products of vectors and matrices, and linear algebra. */
#include "ops/wg-linalg.h"
#include "ops/wg-products.h"
#include "ops/wg-sparse.h"
#include "script/torch/wg-binding.h"

WG_DEFINE_BINDING (matmul, input, other)
{
  return wg_any_matmul (s, args->input.tensor, args->other.tensor, call->out);
}

/* The row's data is a WgProductKind, here and in add_product. */
WG_DEFINE_BINDING (product, input, mat2)
{
  return wg_strict_product (s, call->name, call->data, args->input.tensor, args->mat2.tensor,
                            call->out);
}

/* Unlike the plain product, torch.sparse.mm has a gradient for the stored entries alone. */
WG_DEFINE_BINDING (sparse_product, input, mat2)
{
  WgTensor *a = args->input.tensor;
  WgTensor *b = args->mat2.tensor;

  if (wg_tensor_is_sparse (a) && wg_check_ndim (s, call->name, b, 2, 2))
    return wg_sparse_matmul (s, a, b);
  return wg_strict_product (s, call->name, WG_PRODUCT_OF_MATRICES, a, b, NULL);
}

WG_DEFINE_BINDING (add_product, input, mat1, mat2, beta, alpha)
{
  WgAddProductOptions options = {
    .name = call->name,
    .kind = call->data,
    .beta = wg_given (args->beta) ? args->beta.tensor : NULL,
    .alpha = wg_given (args->alpha) ? args->alpha.tensor : NULL,
  };

  return wg_add_product (s, args->input.tensor, args->mat1.tensor, args->mat2.tensor, &options);
}

WG_DEFINE_BINDING (outer, input, vec2)
{
  return wg_outer (s, args->input.tensor, args->vec2.tensor);
}

WG_DEFINE_BINDING (inner, input, other)
{
  return wg_inner (s, args->input.tensor, args->other.tensor);
}

static WgTensor *
refuse_tensordot_dims (WgScope *s)
{
  return wg_scope_fail (s, WG_ERROR_SHAPE,
                        _ ("dims is a count, or two lists of dimensions of one length."));
}

/* Pairs that many of the last dimensions of a with as many of the first of b. */
WG_DEFINE_BINDING (tensordot_by_count, a, b, dims)
{
  int64_t count = args->dims.integer;
  int64_t a_dims[WG_MAX_DIMS];
  int64_t b_dims[WG_MAX_DIMS];

  if (count < 0 || count > WG_MAX_DIMS)
    return refuse_tensordot_dims (s);
  for (int i = 0; i < count; i++)
    {
      a_dims[i] = i - count;
      b_dims[i] = i;
    }
  return wg_tensordot (s, args->a.tensor, args->b.tensor, a_dims, b_dims, count);
}

WG_DEFINE_BINDING (tensordot_by_lists, a, b, dims)
{
  const WgSequence *lists = wg_value_get_sequence (args->dims.value);
  WgIntegers a_dims;
  WgIntegers b_dims;

  if (lists == NULL || lists->length != 2)
    return refuse_tensordot_dims (s);
  if (!wg_value_to_integers (lists->items[0], &a_dims, &s->error)
      || !wg_value_to_integers (lists->items[1], &b_dims, &s->error))
    return NULL;
  if (a_dims.count != b_dims.count)
    return refuse_tensordot_dims (s);
  return wg_tensordot (s, args->a.tensor, args->b.tensor, a_dims.values, b_dims.values,
                       a_dims.count);
}

WG_DEFINE_BINDING (einsum, equation, operands)
{
  return wg_einsum (s, args->equation.text, args->operands.tensors, args->operands.count);
}

/* An out= that has to be resized takes the strides of the result. PyTorch makes it contiguous. */
static WgTensor *
contiguous_for_out (WgScope *s, const WgOpCall *call, WgTensor *result)
{
  return call->out ? wg_contiguous (s, result) : result;
}

WG_DEFINE_BINDING (kron, input, other)
{
  return contiguous_for_out (s, call, wg_kron (s, args->input.tensor, args->other.tensor));
}

/* Without a dim, torch.cross takes the first one of size 3. */
WG_DEFINE_BINDING (cross, input, other, dim)
{
  WgTensor *x = args->input.tensor;
  int64_t dim = args->dim.integer;

  if (!wg_given (args->dim))
    while (dim < x->ndim - 1 && x->shape[dim] != 3)
      dim++;
  return wg_cross (s, x, args->other.tensor, dim);
}

WG_DEFINE_BINDING (linalg_cross, input, other, dim)
{
  return wg_cross (s, args->input.tensor, args->other.tensor, args->dim.integer);
}

WG_DEFINE_BINDING (trace, input)
{
  return wg_trace (s, args->input.tensor);
}

WG_DEFINE_BINDING (inverse, input)
{
  return wg_inverse (s, args->input.tensor);
}

WG_DEFINE_BINDING (determinant, input)
{
  return wg_determinant (s, args->input.tensor);
}

WG_DEFINE_BINDING (solve, A, B)
{
  return wg_solve (s, args->A.tensor, args->B.tensor);
}

WG_DEFINE_BINDING (matrix_power, input, n)
{
  return contiguous_for_out (s, call, wg_matrix_power (s, args->input.tensor, args->n.integer));
}

WG_DEFINE_BINDING (cdist, x1, x2, p)
{
  return wg_cdist (s, args->x1.tensor, args->x2.tensor, args->p.real);
}

WG_DEFINE_BINDING (cov, input, correction)
{
  return wg_covariance (s, args->input.tensor, args->correction.integer);
}

WG_DEFINE_BINDING (corrcoef, input)
{
  return wg_correlation (s, args->input.tensor);
}

#define FACTORS ", *, Number beta=1, Number alpha=1"
#define SPARSE_TOO (WG_BOTH_OUT | WG_TAKES_SPARSE)

/* clang-format off */
const WgBinding wg_linalg_bindings[] = {
  { "matmul", "Tensor input, Tensor other", .run = matmul, .forms = SPARSE_TOO | WG_IN_LINALG },
  { "mm", "Tensor input, Tensor mat2",
    .run = product, .data = WG_PRODUCT_OF_MATRICES, .forms = SPARSE_TOO },
  { "mm", "Tensor input, Tensor mat2",
    .run = sparse_product, .forms = WG_IN_SPARSE | WG_TAKES_SPARSE },
  { "spmm", "Tensor input, Tensor mat2",
    .run = product, .data = WG_PRODUCT_OF_MATRICES, .forms = WG_IN_TORCH | WG_TAKES_SPARSE },
  { "mv", "Tensor input, Tensor vec",
    .run = product, .data = WG_PRODUCT_WITH_VECTOR, .forms = SPARSE_TOO },
  { "bmm", "Tensor input, Tensor mat2",
    .run = product, .data = WG_PRODUCT_OF_BATCHES, .forms = WG_BOTH_OUT,
    .grad_fn = "BmmBackward0" },
  { "dot", "Tensor input, Tensor tensor",
    .run = product, .data = WG_PRODUCT_OF_VECTORS, .forms = WG_BOTH_OUT },
  { "vdot", "Tensor input, Tensor other",
    .run = product, .data = WG_PRODUCT_OF_VECTORS, .forms = WG_BOTH_OUT,
    .grad_fn = "VdotBackward0" },
  { "addmm", "Tensor input, Tensor mat1, Tensor mat2" FACTORS,
    .run = add_product, .data = WG_PRODUCT_OF_MATRICES, .forms = WG_EVERY_FORM,
    .grad_fn = "AddmmBackward0" },
  { "addmv", "Tensor input, Tensor mat, Tensor vec" FACTORS,
    .run = add_product, .data = WG_PRODUCT_WITH_VECTOR, .forms = WG_EVERY_FORM,
    .grad_fn = "AddmvBackward0" },
  { "baddbmm", "Tensor input, Tensor batch1, Tensor batch2" FACTORS,
    .run = add_product, .data = WG_PRODUCT_OF_BATCHES, .forms = WG_EVERY_FORM,
    .grad_fn = "BaddbmmBackward0" },
  { "outer ger", "Tensor input, Tensor vec2", .run = outer, .forms = WG_BOTH_OUT },
  { "inner", "Tensor input, Tensor other", .run = inner, .forms = WG_BOTH_OUT },
  { "tensordot", "Tensor a, Tensor b, int dims=2",
    .run = tensordot_by_count, .forms = WG_IN_TORCH | WG_TAKES_OUT },
  { "tensordot", "Tensor a, Tensor b, object dims",
    .run = tensordot_by_lists, .forms = WG_IN_TORCH | WG_TAKES_OUT },
  { "einsum", "str equation, Tensors... operands", .run = einsum, .forms = WG_IN_TORCH },
  { "kron", "Tensor input, Tensor other",
    .run = kron, .forms = WG_BOTH_OUT, .grad_fn = "UnsafeViewBackward0" },
  { "cross", "Tensor input, Tensor other, int dim=None",
    .run = cross, .forms = WG_BOTH_OUT, .grad_fn = "LinalgCrossBackward0" },
  { "cross", "Tensor input, Tensor other, *, int dim=-1",
    .run = linalg_cross, .forms = WG_IN_LINALG | WG_TAKES_OUT, .grad_fn = "LinalgCrossBackward0" },
  { "trace", "Tensor input", .run = trace, .forms = WG_BOTH, .grad_fn = "TraceBackward0" },
  { "inverse", "Tensor input", .run = inverse, .forms = WG_BOTH_OUT },
  { "inv", "Tensor A", .run = inverse, .forms = WG_IN_LINALG | WG_TAKES_OUT },
  { "det", "Tensor input", .run = determinant, .forms = WG_BOTH | WG_IN_LINALG },
  { "solve", "Tensor A, Tensor B",
    .run = solve, .forms = WG_IN_LINALG | WG_TAKES_OUT, .grad_fn = "LinalgSolveExBackward0" },
  { "matrix_power", "Tensor input, int n",
    .run = matrix_power, .forms = WG_BOTH_OUT | WG_IN_LINALG },
  { "cdist", "Tensor x1, Tensor x2, float p=2",
    .run = cdist, .forms = WG_IN_TORCH, .grad_fn = "CdistBackward0" },
  { "cov", "Tensor input, *, int correction=1",
    .run = cov, .forms = WG_BOTH, .grad_fn = "SqueezeBackward0" },
  { "corrcoef", "Tensor input", .run = corrcoef, .forms = WG_BOTH, .grad_fn = "ClampBackward1" },
  { NULL },
};
/* clang-format on */
