/* A tensor is pickled as a call that rebuilds it from a storage, which the pickle names by key. */
#include "formats/write/wg-checkpoint-writer.h"

#include "formats/source/wg-source-tensor.h"
#include "tensor/wg-node.h"

/* PyTorch needs every member to be in one folder, of any name. */
#define FOLDER "archive/"

static const char *const storage_classes[WG_N_DTYPES] = {
  [WG_DTYPE_BOOL] = "BoolStorage",     [WG_DTYPE_UINT8] = "ByteStorage",
  [WG_DTYPE_INT8] = "CharStorage",     [WG_DTYPE_INT16] = "ShortStorage",
  [WG_DTYPE_INT32] = "IntStorage",     [WG_DTYPE_INT64] = "LongStorage",
  [WG_DTYPE_FLOAT16] = "HalfStorage",  [WG_DTYPE_BFLOAT16] = "BFloat16Storage",
  [WG_DTYPE_FLOAT32] = "FloatStorage", [WG_DTYPE_FLOAT64] = "DoubleStorage",
};

void
wg_checkpoint_writer_init (WgCheckpointWriter *self)
{
  wg_pickler_init (&self->pickler);
  self->storages = g_ptr_array_new ();
  self->storage_keys = g_hash_table_new (NULL, NULL);
}

void
wg_checkpoint_writer_clear (WgCheckpointWriter *self)
{
  wg_pickler_clear (&self->pickler);
  g_ptr_array_unref (self->storages);
  g_hash_table_unref (self->storage_keys);
}

static int64_t
count_stored_elements (const WgTensor *tensor)
{
  return tensor->storage->bytes / wg_dtype_size (tensor->dtype);
}

static guint
find_storage_key (WgCheckpointWriter *self, WgTensor *tensor)
{
  void *key;

  if (!g_hash_table_lookup_extended (self->storage_keys, tensor->storage, NULL, &key))
    {
      key = GUINT_TO_POINTER (self->storages->len);
      g_hash_table_insert (self->storage_keys, tensor->storage, key);
      g_ptr_array_add (self->storages, tensor);
    }
  return GPOINTER_TO_UINT (key);
}

static gboolean
add_storage (WgCheckpointWriter *self, WgTensor *tensor, GError **error)
{
  WgPickler *pickler = &self->pickler;
  guint key = find_storage_key (self, tensor);
  const WgTensor *first_user = self->storages->pdata[key];
  g_autofree char *key_text = g_strdup_printf ("%u", key);

  if (first_user->dtype != tensor->dtype)
    return wg_fail (
        error, WG_ERROR_TYPE,
        _ ("Tensors that view the same memory as %s and as %s cannot be saved together. Clone one first."),
        wg_dtype_name (first_user->dtype), wg_dtype_name (tensor->dtype));

  wg_pickler_add (pickler, WG_PICKLER_MARK);
  wg_pickler_add_text (pickler, "storage");
  wg_pickler_add_global (pickler, "torch", storage_classes[tensor->dtype]);
  wg_pickler_add_text (pickler, key_text);
  wg_pickler_add_text (pickler, tensor->device->id);
  wg_pickler_add_int (pickler, count_stored_elements (tensor));
  wg_pickler_add (pickler, WG_PICKLER_TUPLE);
  wg_pickler_add (pickler, WG_PICKLER_PERSISTENT_ID);
  return TRUE;
}

/* The last two arguments for a tensor or a parameter. The second is its hooks, which are none. */
static void
add_autograd_arguments (WgPickler *pickler, gboolean requires_grad)
{
  wg_pickler_add_bool (pickler, requires_grad);
  wg_pickler_begin_call (pickler, "collections", "OrderedDict");
  wg_pickler_end_call (pickler);
}

static gboolean
add_dense (WgCheckpointWriter *self, WgTensor *tensor, gboolean requires_grad, GError **error)
{
  WgPickler *pickler = &self->pickler;

  wg_pickler_begin_call (pickler, "torch._utils", "_rebuild_tensor_v2");
  if (!add_storage (self, tensor, error))
    return FALSE;
  wg_pickler_add_int (pickler, tensor->offset);
  wg_pickler_add_int_tuple (pickler, tensor->shape, tensor->ndim);
  wg_pickler_add_int_tuple (pickler, tensor->strides, tensor->ndim);
  add_autograd_arguments (pickler, requires_grad);
  wg_pickler_end_call (pickler);
  return TRUE;
}

void
wg_checkpoint_writer_add_size (WgCheckpointWriter *self, const int64_t *sizes, int count)
{
  wg_pickler_begin_call (&self->pickler, "torch", "Size");
  wg_pickler_add_int_tuple (&self->pickler, sizes, count);
  wg_pickler_end_call (&self->pickler);
}

/* PyTorch's form for a sparse tensor has no place for requires_grad. */
static gboolean
add_sparse (WgCheckpointWriter *self, WgTensor *tensor, GError **error)
{
  WgPickler *pickler = &self->pickler;

  wg_pickler_begin_call (pickler, "torch._utils", "_rebuild_sparse_tensor");
  wg_pickler_begin_call (pickler, "torch.serialization", "_get_layout");
  wg_pickler_add_text (pickler, "torch.sparse_coo");
  wg_pickler_end_call (pickler);

  wg_pickler_add (pickler, WG_PICKLER_MARK);
  if (!add_dense (self, tensor->sparse_indices, FALSE, error)
      || !add_dense (self, tensor->sparse_values, FALSE, error))
    return FALSE;
  wg_checkpoint_writer_add_size (self, tensor->shape, tensor->ndim);
  wg_pickler_add_bool (pickler, tensor->is_coalesced);
  wg_pickler_add (pickler, WG_PICKLER_TUPLE);
  wg_pickler_end_call (pickler);
  return TRUE;
}

static gboolean
add_data (WgCheckpointWriter *self, WgTensor *tensor, gboolean requires_grad, GError **error)
{
  if (wg_tensor_is_sparse (tensor))
    return add_sparse (self, tensor, error);
  return add_dense (self, tensor, requires_grad, error);
}

gboolean
wg_checkpoint_writer_add_tensor (WgCheckpointWriter *self, WgTensor *tensor, GError **error)
{
  gboolean requires_grad = wg_tensor_requires_grad (tensor);

  if (!tensor->is_parameter)
    return add_data (self, tensor, requires_grad, error);

  wg_pickler_begin_call (&self->pickler, "torch._utils", "_rebuild_parameter");
  if (!add_data (self, tensor, FALSE, error))
    return FALSE;
  add_autograd_arguments (&self->pickler, requires_grad);
  wg_pickler_end_call (&self->pickler);
  return TRUE;
}

static gboolean
add_storage_member (WgZipWriter *zip, guint key, const WgTensor *user, GError **error)
{
  WgLayout layout = { .ndim = 1, .shape = { count_stored_elements (user) }, .strides = { 1 } };
  g_autoptr (WgTensor) whole =
      wg_tensor_new_for_storage (wg_storage_ref (user->storage), user->dtype, &layout);
  g_autoptr (WgSource) source = wg_source_new_for_tensor (whole, error);
  g_autofree char *name = g_strdup_printf (FOLDER "data/%u", key);

  if (source == NULL)
    return FALSE;
  wg_zip_writer_add (zip, name, NULL, 0, source);
  return TRUE;
}

gboolean
wg_checkpoint_writer_save (WgCheckpointWriter *self, const char *path, const WgProgress *progress,
                           GError **error)
{
  const char *byte_order = G_BYTE_ORDER == G_LITTLE_ENDIAN ? "little" : "big";
  const char *version = "3\n";
  const GString *pickle = self->pickler.bytes;
  g_autoptr (WgZipWriter) zip = wg_zip_writer_new ();

  wg_pickler_add (&self->pickler, WG_PICKLER_STOP);
  wg_zip_writer_add (zip, FOLDER "data.pkl", pickle->str, pickle->len, NULL);
  wg_zip_writer_add (zip, FOLDER "byteorder", byte_order, strlen (byte_order), NULL);
  for (guint key = 0; key < self->storages->len; key++)
    if (!add_storage_member (zip, key, self->storages->pdata[key], error))
      return FALSE;
  wg_zip_writer_add (zip, FOLDER "version", version, strlen (version), NULL);
  return wg_zip_writer_save (zip, path, progress, error);
}
