/* Joining, repeating, reversing, padding, triangles and diagonals. */
#include "ops/wg-arrange.h"
#include "ops/wg-join.h"
#include "script/torch/wg-binding.h"

WG_DEFINE_BINDING (cat, tensors, dim)
{
  return wg_cat (s, args->tensors.tensors, args->tensors.count, args->dim.integer);
}

WG_DEFINE_BINDING (stack, tensors, dim)
{
  return wg_stack (s, args->tensors.tensors, args->tensors.count, args->dim.integer);
}

WG_DEFINE_BINDING (vstack, tensors)
{
  return wg_vstack (s, args->tensors.tensors, args->tensors.count);
}

WG_DEFINE_BINDING (hstack, tensors)
{
  return wg_hstack (s, args->tensors.tensors, args->tensors.count);
}

WG_DEFINE_BINDING (dstack, tensors)
{
  return wg_dstack (s, args->tensors.tensors, args->tensors.count);
}

WG_DEFINE_BINDING (column_stack, tensors)
{
  return wg_column_stack (s, args->tensors.tensors, args->tensors.count);
}

WG_DEFINE_BINDING (block_diag, tensors)
{
  return wg_block_diag (s, args->tensors.tensors, args->tensors.count);
}

WG_DEFINE_BINDING (repeat, input, repeats)
{
  return wg_repeat (s, args->input.tensor, args->repeats.integers, args->repeats.count);
}

WG_DEFINE_BINDING (tile, input, dims)
{
  return wg_tile (s, args->input.tensor, args->dims.integers, args->dims.count);
}

WG_DEFINE_BINDING (repeat_interleave, input, repeats, dim)
{
  WgTensor *x = args->input.tensor;

  if (!wg_given (args->dim))
    x = wg_flatten (s, x, 0, -1);
  return wg_repeat_interleave (s, x, args->repeats.tensor, args->dim.integer);
}

/* Unlike in a reduction, an empty list means no dimension. */
WG_DEFINE_BINDING (flip, input, dims)
{
  WgTensor *x = args->input.tensor;

  return wg_flip (s, x, args->dims.count > 0 ? wg_arg_dims (s, &args->dims, x) : 0);
}

WG_DEFINE_BINDING (flipud, input)
{
  if (!wg_check_ndim (s, call->name, args->input.tensor, 1, WG_MAX_DIMS))
    return NULL;
  return wg_flip (s, args->input.tensor, WG_DIM (0));
}

WG_DEFINE_BINDING (fliplr, input)
{
  if (!wg_check_ndim (s, call->name, args->input.tensor, 2, WG_MAX_DIMS))
    return NULL;
  return wg_flip (s, args->input.tensor, WG_DIM (1));
}

WG_DEFINE_BINDING (rot90, input, k, dims)
{
  const int64_t *dims = args->dims.integers;

  if (!wg_given (args->dims))
    return wg_rot90 (s, args->input.tensor, args->k.integer, 0, 1);
  if (args->dims.count != 2)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A rotation needs two dimensions."));
  return wg_rot90 (s, args->input.tensor, args->k.integer, dims[0], dims[1]);
}

WG_DEFINE_BINDING (roll, input, shifts, dims)
{
  WgTensor *x = args->input.tensor;

  if (args->shifts.count != MAX (args->dims.count, 1))
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Expected one shift for each dimension."));
  if (args->dims.count == 0)
    return wg_roll_flat (s, x, args->shifts.integers[0]);
  for (int i = 0; i < args->dims.count; i++)
    x = wg_roll (s, x, args->shifts.integers[i], args->dims.integers[i]);
  return x;
}

WG_DEFINE_BINDING (tril, input, diagonal)
{
  return wg_triangle (s, args->input.tensor, FALSE, args->diagonal.integer);
}

WG_DEFINE_BINDING (triu, input, diagonal)
{
  return wg_triangle (s, args->input.tensor, TRUE, args->diagonal.integer);
}

WG_DEFINE_BINDING (diag, input, diagonal)
{
  return wg_diag (s, args->input.tensor, args->diagonal.integer);
}

WG_DEFINE_BINDING (diagflat, input, offset)
{
  return wg_diag_embed (s, wg_flatten (s, args->input.tensor, 0, -1), args->offset.integer);
}

WG_DEFINE_BINDING (diag_embed, input, offset)
{
  return wg_diag_embed (s, args->input.tensor, args->offset.integer);
}

WG_DEFINE_BINDING (fill_diagonal, input, fill_value)
{
  WgTensor *x = args->input.tensor;

  wg_check_ndim (s, call->name, x, 2, 2);
  wg_fill (s, wg_diagonal (s, x, 0, 0, 1), args->fill_value.tensor);
  return s->error ? NULL : x;
}

WG_DEFINE_BINDING (pad, input, pad, mode, value)
{
  static const struct
  {
    const char *of_one_dim;
    const char *of_more_dims;
  } grad_fns[] = {
    [WG_PAD_CONSTANT] = { "ConstantPadNdBackward0", "ConstantPadNdBackward0" },
    [WG_PAD_REFLECT] = { "ReflectionPad1DBackward0", "ReflectionPad2DBackward0" },
    [WG_PAD_REPLICATE] = { "ReplicationPad1DBackward0", "ReplicationPad2DBackward0" },
    [WG_PAD_CIRCULAR] = { "CopySlices", "CopySlices" },
  };
  int mode = wg_choose_from (s, &args->mode, "constant", "reflect", "replicate", "circular");

  if (mode < 0)
    return NULL;
  if (mode != WG_PAD_CONSTANT && args->value.real != 0)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Only constant padding takes a value."));

  WgTensor *result = wg_pad (s, args->input.tensor, args->pad.integers, args->pad.count, mode,
                             wg_float (s, args->value.real));
  return wg_named (result,
                   args->pad.count > 2 ? grad_fns[mode].of_more_dims : grad_fns[mode].of_one_dim);
}

#define JOINS (WG_IN_TORCH | WG_TAKES_OUT)

/* clang-format off */
const WgBinding wg_join_bindings[] = {
  { "cat concat concatenate", "Tensors tensors, int dim=0", .run = cat, .forms = JOINS },
  { "stack", "Tensors tensors, int dim=0", .run = stack, .forms = JOINS },
  { "vstack row_stack", "Tensors tensors", .run = vstack, .forms = JOINS },
  { "hstack", "Tensors tensors", .run = hstack, .forms = JOINS },
  { "dstack", "Tensors tensors", .run = dstack, .forms = JOINS },
  { "column_stack", "Tensors tensors", .run = column_stack, .forms = JOINS },
  { "block_diag", "Tensors... tensors",
    .run = block_diag, .forms = WG_IN_TORCH, .grad_fn = "CopySlices" },
  { "repeat", "Tensor input, ints... repeats", .run = repeat, .forms = WG_METHOD },
  { "tile", "Tensor input, ints... dims", .run = tile, .forms = WG_METHOD },
  { "tile", "Tensor input, shape dims", .run = tile, .forms = WG_IN_TORCH },
  { "repeat_interleave", "Tensor input, Operand repeats, int dim=None",
    .run = repeat_interleave, .forms = WG_BOTH },
  { "flip", "Tensor input, ints... dims", .run = flip, .forms = WG_METHOD },
  { "flip", "Tensor input, shape dims", .run = flip, .forms = WG_IN_TORCH },
  { "flipud", "Tensor input", .run = flipud, .forms = WG_BOTH },
  { "fliplr", "Tensor input", .run = fliplr, .forms = WG_BOTH },
  { "rot90", "Tensor input, int k=1, shape dims=None",
    .run = rot90, .forms = WG_BOTH, .grad_fn = "Rot90Backward0" },
  { "roll", "Tensor input, ints shifts, ints dims=None",
    .run = roll, .forms = WG_BOTH, .grad_fn = "RollBackward0" },
  { "tril", "Tensor input, int diagonal=0", .run = tril, .forms = WG_EVERY_FORM },
  { "triu", "Tensor input, int diagonal=0", .run = triu, .forms = WG_EVERY_FORM },
  { "diag", "Tensor input, int diagonal=0", .run = diag, .forms = WG_BOTH_OUT },
  { "diagflat", "Tensor input, int offset=0", .run = diagflat, .forms = WG_BOTH },
  { "diag_embed", "Tensor input, int offset=0", .run = diag_embed, .forms = WG_BOTH },
  { "fill_diagonal_", "Tensor input, Number fill_value", .run = fill_diagonal, .forms = WG_METHOD },
  { "pad", "Tensor input, shape pad, str mode='constant', float value=None",
    .run = pad, .forms = WG_IN_FUNCTIONAL },
  { NULL },
};
/* clang-format on */
