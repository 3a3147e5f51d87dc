/* Cutting a tensor into a tuple of views. */
#include "base/wg-checked.h"
#include "script/torch/wg-binding.h"

/* A tuple with room for @count views. */
static WgValue
pieces_new (WgScope *s, int64_t count)
{
  if (s->error || !wg_heap_check_room (count, sizeof (WgTensor), &s->error))
    return WG_NO_VALUE;
  return wg_sequence_new (&wg_tuple_type, count, &s->error);
}

/* @view is NULL after a failure. */
static void
set_piece (WgValue pieces, int64_t position, WgTensor *view)
{
  if (view)
    wg_value_get_sequence (pieces)->items[position] = wg_value_tensor (view);
}

/* Marks a view that PyTorch makes together with others, and so will not let change in place. */
static WgTensor *
one_of_many (WgTensor *view, const char *grad_fn)
{
  if (view && view->view_kind == WG_VIEW_PLAIN)
    view->view_kind = WG_VIEW_ONE_OF_MANY;
  return wg_named (view, grad_fn);
}

/* Returns -1 after a failure. */
static int
dim_to_cut (WgScope *s, const WgTensor *x, int64_t dim)
{
  wg_check_ndim (s, "split", x, 1, WG_MAX_DIMS);
  return wg_wrap_dim_of (s, x, dim);
}

WgValue
wg_unbind (WgScope *s, WgTensor *x, int64_t dim)
{
  dim = dim_to_cut (s, x, dim);
  if (dim < 0)
    return WG_NO_VALUE;

  WgValue pieces = pieces_new (s, x->shape[dim]);
  for (int64_t i = 0; !s->error && i < x->shape[dim]; i++)
    set_piece (pieces, i, one_of_many (wg_select (s, x, dim, i), "UnbindBackward0"));
  return pieces;
}

WG_DEFINE_BINDING (unbind, input, dim)
{
  return wg_give (call, wg_unbind (s, args->input.tensor, args->dim.integer));
}

static WgTensor *
refuse_number (WgScope *s, const WgOpCall *call, int64_t number)
{
  return wg_scope_fail (s, WG_ERROR_SHAPE, _ ("%s needs a number greater than zero, not %lld."),
                        call->name, (long long) number);
}

/* Pieces of that @size, of which the last may be shorter. An empty dimension gives @count_if_empty
 * empty ones. */
static WgValue
cut_evenly (WgScope *s, WgTensor *x, int dim, int64_t size, int64_t count_if_empty)
{
  int64_t length = x->shape[dim];
  int64_t count = length > 0 ? wg_div_up (length, size) : count_if_empty;
  WgValue pieces = pieces_new (s, count);

  for (int64_t i = 0; i < count && !s->error; i++)
    {
      WgTensor *view = wg_narrow (s, x, dim, i * size, MIN (size, length - i * size));

      set_piece (pieces, i, one_of_many (view, "SplitBackward0"));
    }
  return pieces;
}

WG_DEFINE_BINDING (chunk, input, chunks, dim)
{
  WgTensor *x = args->input.tensor;
  int dim = dim_to_cut (s, x, args->dim.integer);
  int64_t count = args->chunks.integer;

  if (dim < 0 || count <= 0)
    return refuse_number (s, call, count);
  return wg_give (call, cut_evenly (s, x, dim, wg_div_up (x->shape[dim], count), count));
}

WG_DEFINE_BINDING (split_evenly, input, split_size, dim)
{
  WgTensor *x = args->input.tensor;
  int dim = dim_to_cut (s, x, args->dim.integer);
  int64_t size = args->split_size.integer;

  if (dim < 0 || size < 0 || (size == 0 && x->shape[dim] > 0))
    return refuse_number (s, call, size);
  return wg_give (call, cut_evenly (s, x, dim, size, 1));
}

WG_DEFINE_BINDING (split_by_sizes, input, split_size, dim)
{
  WgTensor *x = args->input.tensor;
  int dim = dim_to_cut (s, x, args->dim.integer);
  WgValue pieces = pieces_new (s, args->split_size.count);
  int64_t start = 0;

  for (int i = 0; i < args->split_size.count; i++)
    {
      WgTensor *view = wg_narrow (s, x, dim, start, args->split_size.integers[i]);

      if (view == NULL)
        break;
      set_piece (pieces, i, one_of_many (view, "SplitWithSizesBackward0"));
      start += view->shape[dim];
    }
  if (!s->error && start != x->shape[dim])
    wg_scope_fail (s, WG_ERROR_SHAPE,
                   _ ("The sizes add up to %lld, not to that of dimension %d of shape %s."),
                   (long long) start, dim, wg_shape_text (x));
  return wg_give (call, pieces);
}

/* @where is a number of pieces, or a list of the positions between them. */
static WgValue
cut_at (WgScope *s, WgTensor *x, int dim, const WgArg *where, gboolean must_divide)
{
  gboolean is_count = !wg_value_get_sequence (where->value);
  int64_t count = is_count ? where->integers[0] : where->count + 1;

  if (s->error || count < 1 || (is_count && must_divide && x->shape[dim] % count != 0))
    {
      wg_scope_fail (s, WG_ERROR_SHAPE, _ ("A tensor of shape %s cannot be split into %lld."),
                     wg_shape_text (x), (long long) count);
      return WG_NO_VALUE;
    }

  WgValue pieces = pieces_new (s, count);
  int64_t length = x->shape[dim];
  int64_t start = 0;
  for (int64_t i = 0; i < count && !s->error; i++)
    {
      int64_t stop = length;

      if (is_count)
        stop = start + length / count + (i < length % count ? 1 : 0);
      else if (i < where->count)
        stop = where->integers[i];
      set_piece (pieces, i, wg_slice (s, x, dim, start, stop, 1));
      start = stop;
    }
  return pieces;
}

WG_DEFINE_BINDING (tensor_split, input, indices_or_sections, dim)
{
  WgTensor *x = args->input.tensor;
  int dim = dim_to_cut (s, x, args->dim.integer);

  return wg_give (call, cut_at (s, x, dim, &args->indices_or_sections, FALSE));
}

WG_DEFINE_BINDING (vsplit, input, indices_or_sections)
{
  WgTensor *x = args->input.tensor;
  int dim = dim_to_cut (s, x, 0);

  wg_check_ndim (s, call->name, x, 2, WG_MAX_DIMS);
  return wg_give (call, cut_at (s, x, dim, &args->indices_or_sections, TRUE));
}

WG_DEFINE_BINDING (hsplit, input, indices_or_sections)
{
  WgTensor *x = args->input.tensor;
  int dim = dim_to_cut (s, x, x->ndim == 1 ? 0 : 1);

  return wg_give (call, cut_at (s, x, dim, &args->indices_or_sections, TRUE));
}
/* clang-format off */
const WgBinding wg_split_bindings[] = {
  { "unbind", "Tensor input, int dim=0", .run = unbind, .forms = WG_BOTH },
  { "chunk", "Tensor input, int chunks, int dim=0", .run = chunk, .forms = WG_BOTH },
  { "split", "Tensor input, int split_size, int dim=0", .run = split_evenly, .forms = WG_METHOD },
  { "split", "Tensor input, shape split_size, int dim=0",
    .run = split_by_sizes, .forms = WG_METHOD },
  { "split", "Tensor tensor, int split_size_or_sections, int dim=0",
    .run = split_evenly, .forms = WG_IN_TORCH },
  { "split", "Tensor tensor, shape split_size_or_sections, int dim=0",
    .run = split_by_sizes, .forms = WG_IN_TORCH },
  { "tensor_split", "Tensor input, ints indices_or_sections, int dim=0",
    .run = tensor_split, .forms = WG_BOTH },
  { "vsplit", "Tensor input, ints indices_or_sections", .run = vsplit, .forms = WG_BOTH },
  { "hsplit", "Tensor input, ints indices_or_sections", .run = hsplit, .forms = WG_BOTH },
  { NULL },
};
/* clang-format on */
