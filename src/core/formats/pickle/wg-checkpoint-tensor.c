/* PyTorch's tensors that are a view of one storage. */
#include "base/wg-checked.h"
#include "formats/pickle/wg-checkpoint.h"
#include "formats/quant/wg-affine.h"
#include "formats/quant/wg-quant.h"
#include "formats/source/wg-decoded.h"

/* The positions of the arguments of _rebuild_tensor and its relatives. They differ after the
 * strides. */
enum
{
  ARGUMENT_STORAGE,
  ARGUMENT_OFFSET,
  ARGUMENT_SHAPE,
  ARGUMENT_STRIDES,
  ARGUMENT_REQUIRES_GRAD,
  ARGUMENT_QUANTISER = 4,
  ARGUMENT_FLAGS_V2 = 6,
  ARGUMENT_DTYPE_V3 = 6,
  ARGUMENT_FLAGS_V3,
};

/* The parts of a quantiser; only those per channel have an axis. */
enum
{
  QUANTISER_SCALES = 1,
  QUANTISER_ZERO_POINTS,
  QUANTISER_AXIS,
};

static gboolean
start_view (WgCheckpoint *self, const WgPickled *call, WgPickledStorage *storage,
            WgPickledArray *array)
{
  gboolean found = wg_checkpoint_find_storage (
      self, wg_pickled_get_argument (call, ARGUMENT_STORAGE), storage, &array->failure);

  wg_pickled_array_set_shape (array, wg_pickled_get_argument (call, ARGUMENT_SHAPE));
  array->dtype = storage->type != NULL ? storage->type->dtype : NULL;
  array->requires_grad =
      wg_pickled_get_integer (wg_pickled_get_argument (call, ARGUMENT_REQUIRES_GRAD), 0) != 0;
  return found;
}

static WgSource *
make_view (const WgCheckpoint *self, const WgPickled *call, const WgPickledStorage *storage,
           WgElement element, WgPickledArray *array)
{
  const WgPickled *first = wg_pickled_get_argument (call, ARGUMENT_OFFSET);
  GError **error = &array->failure;
  int64_t strides[WG_MAX_RANK];
  int64_t offset;
  int64_t size = wg_element_size (element);
  int n_strides = wg_pickled_get_integers (wg_pickled_get_argument (call, ARGUMENT_STRIDES),
                                           strides, WG_MAX_RANK);
  gboolean valid = array->ndim >= 0 && n_strides == array->ndim
                   && wg_pickled_is (first, WG_PICKLED_INT)
                   && wg_checked_add (storage->first, first->integer, &offset)
                   && wg_checked_mul (offset, size, &offset);

  for (int i = 0; i < array->ndim && valid; i++)
    valid = wg_checked_mul (strides[i], size, &strides[i]) || array->shape[i] <= 1;
  if (!valid)
    return wg_fail_null (
        error, WG_ERROR_FORMAT,
        _ ("Its offset, shape or strides are damaged, or it has more than %d dimensions."),
        WG_MAX_RANK);

  g_autoptr (WgSource) source =
      wg_source_new (storage->store, element, array->ndim, array->shape, strides, offset, NULL);
  if (source == NULL)
    return wg_fail_null (error, WG_ERROR_FORMAT,
                         _ ("It does not fit in its storage, which may be truncated."));
  if (source->count > WG_MAX_REPEATED && source->count > storage->store->size / size)
    return wg_fail_null (error, WG_ERROR_LIMIT,
                         _ ("It repeats its elements to more than the limit of %lld."),
                         (long long) WG_MAX_REPEATED);
  source->swapped = wg_needs_swap (self->big_endian);
  return g_steal_pointer (&source);
}

/* PyTorch negates and conjugates a view by setting a flag, and saves the data as they were. */
static void
apply_flags (const WgPickled *flags, WgPickledArray *array)
{
  gboolean negated = wg_pickled_get_integer (wg_pickled_lookup (flags, "neg"), 0) != 0;
  gboolean conjugated = wg_pickled_get_integer (wg_pickled_lookup (flags, "conj"), 0) != 0;

  if (array->source == NULL || (!negated && !conjugated))
    return;
  if (wg_element_kind (array->source->element) >= WG_KIND_FLOAT)
    {
      gboolean flips_imaginary = negated != conjugated;

      array->source->flip_signs =
          (negated ? WG_FLIP_REAL : 0) | (flips_imaginary ? WG_FLIP_IMAGINARY : 0);
      return;
    }
  g_clear_pointer (&array->source, wg_source_unref);
  wg_pickled_array_fail (array, WG_ERROR_UNSUPPORTED, _ ("It is a negated view of integers."));
}

void
wg_rebuild_tensor (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  WgPickledStorage storage;

  if (!start_view (self, call, &storage, array))
    return;
  array->source = make_view (self, call, &storage, storage.type->element, array);
  apply_flags (wg_pickled_get_argument (call, ARGUMENT_FLAGS_V2), array);
}

/* PyTorch's shape of an FP4 tensor counts bytes. Each byte is two elements of the last axis. */
static void
unpack_float4 (WgSource *bytes, WgPickledArray *array)
{
  g_autoptr (WgStore) store = wg_source_new_dense_store (bytes);

  if (array->ndim == 0)
    array->shape[array->ndim++] = 1;
  if (wg_checked_mul (array->shape[array->ndim - 1], 2, &array->shape[array->ndim - 1]))
    array->source = wg_quant_new_source (&wg_quant_float4, store, 0, FALSE, array->ndim,
                                         array->shape, &array->failure);
}

/* Newer types have no class of storage, and are named in the call. */
void
wg_rebuild_typed_tensor (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  WgPickledStorage storage;
  gboolean found = start_view (self, call, &storage, array);
  WgElement element;

  array->dtype = wg_pickled_get_global (wg_pickled_get_argument (call, ARGUMENT_DTYPE_V3));
  if (!found || array->dtype == NULL)
    return;
  if (wg_element_from_name (array->dtype, &element))
    {
      array->source = make_view (self, call, &storage, element, array);
      apply_flags (wg_pickled_get_argument (call, ARGUMENT_FLAGS_V3), array);
    }
  else if (g_str_equal (array->dtype, "float4_e2m1fn_x2"))
    {
      g_autoptr (WgSource) bytes = make_view (self, call, &storage, WG_ELEMENT_UINT8, array);

      if (bytes != NULL)
        unpack_float4 (bytes, array);
    }
}

static WgSource *
scale_codes (WgCheckpoint *self, WgSource *codes, const WgPickled *quantiser, GError **error)
{
  int64_t axis = wg_pickled_get_integer (wg_pickled_get (quantiser, QUANTISER_AXIS), -1);
  g_autoptr (WgSource) scales =
      wg_checkpoint_get_source (self, wg_pickled_get (quantiser, QUANTISER_SCALES), error);

  if (scales == NULL)
    return NULL;

  g_autoptr (WgSource) zero_points =
      wg_checkpoint_get_source (self, wg_pickled_get (quantiser, QUANTISER_ZERO_POINTS), error);
  if (zero_points == NULL)
    return NULL;
  return wg_affine_new_source (codes, scales, zero_points, (int) CLAMP (axis, -1, WG_MAX_RANK),
                               error);
}

void
wg_rebuild_quantised (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  g_autoptr (WgStore) unpacked = NULL;
  WgPickledStorage storage;

  if (!start_view (self, call, &storage, array))
    return;
  if (storage.type->bits > 0)
    {
      unpacked = wg_affine_unpack_codes (storage.store, storage.type->bits);
      storage.store = unpacked;
    }

  g_autoptr (WgSource) codes = make_view (self, call, &storage, storage.type->element, array);
  if (codes != NULL)
    array->source = scale_codes (self, codes, wg_pickled_get_argument (call, ARGUMENT_QUANTISER),
                                 &array->failure);
  if (array->source != NULL)
    array->source->dtype = storage.type->dtype;
}

void
wg_rebuild_storage (WgCheckpoint *self, const WgPickled *call, WgPickledArray *array)
{
  WgPickledStorage storage;

  if (!wg_checkpoint_find_storage (self, call, &storage, &array->failure))
    return;

  int64_t count = storage.store->size / wg_element_size (storage.type->element);
  array->source =
      wg_source_new (storage.store, storage.type->element, 1, &count, NULL, 0, &array->failure);
  if (array->source != NULL)
    array->source->swapped = wg_needs_swap (self->big_endian);
}
