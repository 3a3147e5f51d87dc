/* Joining, repeating, reversing, padding, triangles and diagonals. */
#include "ops/wg-join.h"
#include "ops/wg-pointwise.h"
#include "script/torch/wg-binding.h"

WG_BINDING (cat)
{
  return (call->data ? wg_stack : wg_cat) (s, a[0].tensors, a[0].count, a[1].integer);
}

enum
{
  ROWS,
  COLUMNS,
  DEPTH,
  VECTORS_AS_COLUMNS
};

WG_BINDING (stack_along)
{
  WgTensor **parts = a[0].tensors;
  int least = call->data == COLUMNS ? 1 : call->data == DEPTH ? 3 : 2;
  int dim = call->data == VECTORS_AS_COLUMNS ? 1 : call->data;

  for (int i = 0; i < a[0].count; i++)
    while (parts[i] && parts[i]->ndim < least)
      parts[i] = wg_unsqueeze (s, parts[i],
                               parts[i]->ndim == 2 || call->data == VECTORS_AS_COLUMNS ? -1 : 0);
  return wg_cat (s, parts, a[0].count, parts[0] && parts[0]->ndim == 1 ? 0 : dim);
}

WG_BINDING (block_diag)
{
  WgTensor **blocks = a[0].tensors;
  WgDtype dtype = wg_result_dtype (s, blocks, a[0].count);
  int64_t width = 0;
  int64_t before = 0;

  for (int i = 0; i < a[0].count && wg_check_ndim (s, call->name, blocks[i], 0, 2); i++)
    {
      while (blocks[i] && blocks[i]->ndim < 2)
        blocks[i] = wg_unsqueeze (s, blocks[i], 0);
      width += blocks[i] ? MIN (blocks[i]->shape[1], G_MAXINT32) : 0;
    }
  for (int i = 0; i < a[0].count && !s->error; i++)
    {
      int64_t own = blocks[i]->shape[1];

      blocks[i] = wg_pad (s, blocks[i], (int64_t[]){ before, width - before - own }, 2,
                          WG_PAD_CONSTANT, wg_int (s, 0));
      before += MIN (own, G_MAXINT32);
    }
  return wg_cast (s, wg_cat (s, blocks, a[0].count, 0), dtype);
}

WG_BINDING (repeat)
{
  return wg_repeat (s, a[0].tensor, a[1].integers, a[1].count);
}

WG_BINDING (tile)
{
  int missing = MAX (a[0].tensor->ndim - a[1].count, 0);
  int64_t counts[WG_MAX_DIMS];

  if (missing == 0)
    return repeat (s, a, call);
  for (int i = 0; i < a[0].tensor->ndim; i++)
    counts[i] = i < missing ? 1 : a[1].integers[i - missing];
  return wg_repeat (s, a[0].tensor, counts, a[0].tensor->ndim);
}

WG_BINDING (repeat_interleave)
{
  return wg_repeat_interleave (s,
                               wg_given (a[2]) ? a[0].tensor : wg_flatten (s, a[0].tensor, 0, -1),
                               a[1].tensor, a[2].integer);
}

WG_BINDING (flip)
{
  return wg_flip (s, a[0].tensor, a[1].count > 0 ? wg_arg_dims (s, &a[1], a[0].tensor) : 0);
}

WG_BINDING (flip_one)
{
  return wg_check_ndim (s, call->name, a[0].tensor, call->data + 1, WG_MAX_DIMS)
             ? wg_flip (s, a[0].tensor, WG_DIM (call->data))
             : NULL;
}

WG_BINDING (rot90)
{
  int64_t first = wg_given (a[2]) ? a[2].integers[0] : 0;
  int64_t second = wg_given (a[2]) && a[2].count == 2 ? a[2].integers[1] : 1;
  WgTensor *x = a[0].tensor;
  int turns = a[1].integer & 3;
  WgDims both = wg_dims_from_list (s, (int64_t[]){ first, second }, 2, x->ndim);

  if (wg_given (a[2]) && a[2].count != 2)
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A rotation needs two dimensions."));
  if (turns == 0)
    return wg_contiguous (s, wg_clone (s, x));
  if (turns == 2)
    return wg_flip (s, x, both);
  return wg_own (wg_transpose (
      s, wg_flip (s, x, WG_DIM (wg_wrap_dim (s, turns == 1 ? second : first, x->ndim))), first,
      second));
}

WG_BINDING (roll)
{
  WgTensor *x = a[0].tensor;

  if (a[1].count != MAX (a[2].count, 1))
    return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("Expected one shift for each dimension."));
  if (a[2].count == 0)
    return wg_own (
        wg_view (s, wg_roll (s, wg_flatten (s, x, 0, -1), a[1].integers[0], 0), x->shape, x->ndim));
  for (int i = 0; i < a[2].count; i++)
    x = wg_roll (s, x, a[1].integers[i], a[2].integers[i]);
  return x;
}

WG_BINDING (triangle)
{
  return wg_triangle (s, a[0].tensor, call->data, a[1].integer);
}

WG_BINDING (diag)
{
  WgTensor *x = call->data ? wg_flatten (s, a[0].tensor, 0, -1) : a[0].tensor;

  if (!wg_check_ndim (s, call->name, x, 1, 2))
    return NULL;
  if (x->ndim == 1)
    return wg_diag_embed (s, x, a[1].integer);
  return wg_named (wg_clone (s, wg_diagonal (s, x, a[1].integer, 0, 1)), "DiagonalBackward0_copy");
}

WG_BINDING (diag_embed)
{
  return wg_diag_embed (s, a[0].tensor, a[1].integer);
}

WG_BINDING (fill_diagonal)
{
  WgTensor *x = a[0].tensor;

  return wg_check_ndim (s, call->name, x, 2, 2)
                 && wg_fill (s, wg_diagonal (s, x, 0, 0, 1), a[1].tensor)
             ? x
             : NULL;
}

WG_BINDING (pad)
{
  int mode = wg_choose_from (s, &a[2], "constant", "reflect", "replicate", "circular");
  static const char *const names[][2] = {
    { "ConstantPadNdBackward0", "ConstantPadNdBackward0" },
    { "ReflectionPad1DBackward0", "ReflectionPad2DBackward0" },
    { "ReplicationPad1DBackward0", "ReplicationPad2DBackward0" },
    { "CopySlices", "CopySlices" }
  };

  if (mode > WG_PAD_CONSTANT && a[3].real != 0)
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("Only constant padding takes a value."));
  return mode < 0 ? NULL
                  : wg_named (wg_pad (s, a[0].tensor, a[1].integers, a[1].count, mode,
                                      wg_float (s, a[3].real)),
                              names[mode][a[1].count > 2]);
}

#define JOINS (WG_IN_TORCH | WG_TAKES_OUT)

/* clang-format off */
const WgBinding wg_join_bindings[] = {
  { "cat concat concatenate", "Tensors tensors, int dim=0", cat, 0, JOINS },
  { "stack", "Tensors tensors, int dim=0", cat, 1, JOINS },
  { "vstack row_stack", "Tensors tensors", stack_along, ROWS, JOINS },
  { "hstack", "Tensors tensors", stack_along, COLUMNS, JOINS },
  { "dstack", "Tensors tensors", stack_along, DEPTH, JOINS },
  { "column_stack", "Tensors tensors", stack_along, VECTORS_AS_COLUMNS, JOINS },
  { "block_diag", "Tensors... tensors", block_diag, 0, WG_IN_TORCH, "CopySlices" },
  { "repeat", "Tensor input, ints... repeats", repeat, 0, WG_METHOD },
  { "tile", "Tensor input, ints... dims", tile, 0, WG_METHOD },
  { "tile", "Tensor input, shape dims", tile, 0, WG_IN_TORCH },
  { "repeat_interleave", "Tensor input, Operand repeats, int dim=None", repeat_interleave, 0,
    WG_BOTH },
  { "flip", "Tensor input, ints... dims", flip, 0, WG_METHOD },
  { "flip", "Tensor input, shape dims", flip, 0, WG_IN_TORCH },
  { "flipud", "Tensor input", flip_one, 0, WG_BOTH },
  { "fliplr", "Tensor input", flip_one, 1, WG_BOTH },
  { "rot90", "Tensor input, int k=1, shape dims=None", rot90, 0, WG_BOTH, "Rot90Backward0" },
  { "roll", "Tensor input, ints shifts, ints dims=None", roll, 0, WG_BOTH, "RollBackward0" },
  { "tril", "Tensor input, int diagonal=0", triangle, FALSE, WG_EVERY_FORM },
  { "triu", "Tensor input, int diagonal=0", triangle, TRUE, WG_EVERY_FORM },
  { "diag", "Tensor input, int diagonal=0", diag, 0, WG_BOTH_OUT },
  { "diagflat", "Tensor input, int offset=0", diag, 1, WG_BOTH },
  { "diag_embed", "Tensor input, int offset=0", diag_embed, 0, WG_BOTH },
  { "fill_diagonal_", "Tensor input, Number fill_value", fill_diagonal, 0, WG_METHOD },
  { "pad", "Tensor input, shape pad, str mode='constant', float value=None", pad, 0,
    WG_IN_FUNCTIONAL },
  { NULL },
};
/* clang-format on */
