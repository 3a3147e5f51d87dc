/* Moves between sources and tensors. */
#include "formats/source/wg-source-tensor.h"

#include <pthread.h>

typedef struct
{
  WgStore store;
  WgTensor *tensor;
  int64_t version;
  pthread_mutex_t lock;
  WgTensor *mirror; /* fetched by the first read, since most tensors are never looked at */
} TensorStore;

static gboolean
tensor_read (WgStore *store, int64_t offset, int64_t length, void *buffer, GError **error)
{
  TensorStore *self = (TensorStore *) store;

  pthread_mutex_lock (&self->lock);
  if (self->mirror == NULL)
    self->mirror = wg_tensor_get_mirror (self->tensor, error);
  const WgTensor *mirror = self->mirror;
  pthread_mutex_unlock (&self->lock);

  if (mirror != NULL)
    memcpy (buffer, (char *) wg_tensor_get_data (mirror) + offset, length);
  return mirror != NULL;
}

static gboolean
tensor_verify (WgStore *store, GError **error)
{
  const TensorStore *self = (TensorStore *) store;

  return wg_tensor_get_version (self->tensor) == self->version
         || wg_fail (error, WG_ERROR_CHANGED, _ ("The tensor changed while it was being read."));
}

static void
tensor_clear (WgStore *store)
{
  TensorStore *self = (TensorStore *) store;

  g_clear_pointer (&self->mirror, wg_tensor_unref);
  wg_tensor_unref (self->tensor);
  pthread_mutex_destroy (&self->lock);
}

WgSource *
wg_source_new_for_tensor (WgTensor *tensor, GError **error)
{
  static const WgStoreClass class = { .read = tensor_read,
                                      .verify = tensor_verify,
                                      .clear = tensor_clear };
  int size = wg_dtype_size (tensor->dtype);
  int64_t strides[WG_MAX_DIMS];

  if (wg_tensor_is_sparse (tensor))
    return wg_fail_null (error, WG_ERROR_UNSUPPORTED,
                         _ ("The tensor is sparse. Call to_dense() on it first."));

  TensorStore *self = wg_store_alloc (sizeof *self, &class, 0, NULL);
  g_autoptr (WgStore) store = &self->store;

  self->tensor = wg_tensor_alias (tensor);
  self->version = wg_tensor_get_version (tensor);
  pthread_mutex_init (&self->lock, NULL);
  store->size = wg_layout_get_span (&tensor->layout) * size;
  for (int i = 0; i < tensor->ndim; i++)
    strides[i] = tensor->numel > 0 && tensor->shape[i] > 1 ? tensor->strides[i] * size : 0;
  return wg_source_new (store, (WgElement) tensor->dtype, tensor->ndim, tensor->shape, strides, 0,
                        error);
}

static WgDtype
nearest_dtype (WgElement element)
{
  if ((int) element < WG_N_DTYPES)
    return (WgDtype) element;
  if (wg_element_kind (element) == WG_KIND_FLOAT)
    return WG_DTYPE_FLOAT32;
  return element == WG_ELEMENT_UINT16 ? WG_DTYPE_INT32 : WG_DTYPE_INT64;
}

/* These two work in place. They go backwards, so that no element is overwritten before it is read.
 */
static void
widen_uint16 (void *data, int64_t count)
{
  for (int64_t i = count - 1; i >= 0; i--)
    {
      int32_t value = ((uint16_t *) data)[i];

      memcpy ((int32_t *) data + i, &value, sizeof value);
    }
}

static void
widen_uint32 (void *data, int64_t count)
{
  for (int64_t i = count - 1; i >= 0; i--)
    {
      int64_t value = ((uint32_t *) data)[i];

      memcpy ((int64_t *) data + i, &value, sizeof value);
    }
}

static gboolean
check_fits_int64 (const uint64_t *values, int64_t count, GError **error)
{
  for (int64_t i = 0; i < count; i++)
    if (values[i] > G_MAXINT64)
      return wg_fail (error, WG_ERROR_UNSUPPORTED,
                      _ ("The uint64 data hold a value that is too large for an int64 tensor."));
  return TRUE;
}

static gboolean
read_run (WgSource *source, int64_t first, int64_t count, void *data, GError **error)
{
  if (nearest_dtype (source->element) == WG_DTYPE_FLOAT32)
    return wg_source_read_floats (source, first, count, data, error);
  if (!wg_source_read_raw (source, first, count, data, error))
    return FALSE;

  if (source->element == WG_ELEMENT_UINT16)
    widen_uint16 (data, count);
  else if (source->element == WG_ELEMENT_UINT32)
    widen_uint32 (data, count);
  else if (source->element == WG_ELEMENT_UINT64)
    return check_fits_int64 (data, count, error);
  return TRUE;
}

static gboolean
fill_tensor (WgTensor *tensor, WgSource *source, GError **error)
{
  int64_t size = wg_dtype_size (tensor->dtype);
  int64_t run = MIN (source->count, 1 << 20);
  g_autofree void *staging = wg_device_is_cpu (tensor->device) ? NULL : g_malloc (run * size);

  for (int64_t first = 0; first < source->count; first += run)
    {
      int64_t count = MIN (run, source->count - first);
      char *to = (char *) wg_tensor_get_data (tensor) + first * size;

      if (!read_run (source, first, count, staging != NULL ? staging : to, error))
        return FALSE;
      if (staging != NULL
          && !wg_device_copy (tensor->device, to, wg_device_cpu (), staging, count * size, error))
        return FALSE;
    }
  return TRUE;
}

WgTensor *
wg_source_load (WgSource *source, WgDevice *device, char **notice, GError **error)
{
  WgDtype dtype = nearest_dtype (source->element);

  if (wg_element_kind (source->element) == WG_KIND_COMPLEX)
    return wg_fail_null (error, WG_ERROR_UNSUPPORTED,
                         _ ("Tensors in the console cannot be complex, and these data are %s."),
                         source->dtype);

  g_autoptr (WgTensor) tensor = wg_tensor_new (device, dtype, source->shape, source->ndim, error);
  if (tensor == NULL || !fill_tensor (tensor, source, error))
    return NULL;
  if (notice != NULL && !g_str_equal (source->dtype, wg_dtype_name (dtype)))
    *notice = g_strdup_printf (_ ("Data stored as %s were converted to %s."), source->dtype,
                               wg_dtype_name (dtype));
  return g_steal_pointer (&tensor);
}
