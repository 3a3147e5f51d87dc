/* torch.load, for any file that Warpglass reads. Nothing that the file names is ever run. */
#include "autograd/wg-autograd.h"
#include "formats/source/wg-source-tensor.h"
#include "ops/wg-sparse.h"
#include "ops/wg-view.h"
#include "script/modules/wg-files.h"
#include "script/torch/wg-torch.h"
#include "script/types/wg-types.h"
#include "script/wg-module.h"

typedef struct
{
  WgFile *file;
  WgDevice *device;
  GHashTable *storages; /* from a checkpoint's WgStore to the Storage that was read from it */
  GHashTable *objects;  /* from an item's identity to the WgValue that was made of it */
} Loader;

typedef struct
{
  WgElement element;
  WgTensor *whole;
} Storage;

static gboolean
should_continue (double fraction, void *user_data)
{
  return wg_runtime_check_cancel (NULL);
}

const WgProgress wg_script_progress = { .report = should_continue };

WgFile *
wg_script_open_file (const char *path, GError **error)
{
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    {
      g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_FILE_NOT_FOUND, _ ("there is no file '%s'"),
                   path);
      return NULL;
    }

  WgFile *file = wg_file_open (path, NULL, error);
  if (file && file->notice->len > 0)
    wg_runtime_notice ("%s", file->notice->str);
  return file;
}

WgTensor *
wg_script_load_entry (const WgEntry *entry, WgDevice *device, GError **error)
{
  if (!wg_runtime_check_cancel (error))
    return NULL;

  WgSource *source = wg_entry_get_source (entry, error);
  if (source == NULL)
    return NULL;

  g_autofree char *notice = NULL;
  WgTensor *tensor = wg_source_load (source, device, &notice, error);
  if (notice)
    wg_runtime_notice ("%s: %s", entry->name, notice);
  return tensor;
}

/* A NotLoaded stands for something in a file that is not data. It is a WgStr that says what. */
static gboolean
unloaded_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, _ ("<not loaded: %s>"), wg_str_text (self));
  return TRUE;
}

static WgValue
unloaded_new (const char *why)
{
  static const WgType type = { .name = "NotLoaded", WG_OBJECT_SLOTS, .repr = unloaded_repr };
  WgStr *self = wg_object_new (&type, sizeof *self + strlen (why) + 1);

  g_stpcpy (self->text, why);
  return wg_value_object (self);
}

/* The reader names a dtype as "torch.float16", and a device as "torch.device cuda:1". */
static WgValue
load_opaque (const char *text)
{
  static const char dtype_prefix[] = "torch.";
  static const char device_prefix[] = "torch.device ";
  WgDtype dtype;

  if (g_str_has_prefix (text, dtype_prefix)
      && wg_dtype_from_name (text + strlen (dtype_prefix), &dtype))
    return wg_value_dtype (dtype);
  if (g_str_has_prefix (text, device_prefix))
    {
      g_auto (WgValue) name = wg_str_new (text + strlen (device_prefix));
      WgValue device = wg_value_call_with (wg_value_class (&wg_device_type), &name, 1, NULL);

      if (device.type)
        return device;
    }
  return unloaded_new (text);
}

static void
storage_free (void *storage)
{
  wg_tensor_unref (((Storage *) storage)->whole);
  g_free (storage);
}

/* Where @source lies in its store, counted in elements; FALSE if no view could say. */
static gboolean
find_layout (const WgSource *source, WgLayout *layout)
{
  int size = wg_element_size (source->element);
  gboolean plain = source->ndim <= WG_MAX_DIMS && source->count > 0 && !source->quantised
                   && !source->swapped && !source->flip_signs && source->offset % size == 0;

  *layout = (WgLayout){ .ndim = source->ndim, .offset = source->offset / size };
  for (int i = 0; plain && i < source->ndim; i++)
    {
      layout->shape[i] = source->shape[i];
      layout->strides[i] = source->strides[i] / size;
      plain = source->strides[i] >= 0 && source->strides[i] % size == 0;
    }
  return plain;
}

/* Reads the whole store of @entry as a vector, and keeps it for the other views of that store. */
static Storage *
load_storage (const Loader *self, const WgEntry *entry, GError **error)
{
  const WgSource *source = entry->source;
  int64_t count = source->store->size / wg_element_size (source->element);
  g_autoptr (WgSource) flat =
      wg_source_new (source->store, source->element, 1, &count, NULL, 0, error);

  if (flat == NULL)
    return NULL;

  WgEntry flat_entry = { .name = entry->name, .source = flat };
  WgTensor *whole = wg_script_load_entry (&flat_entry, self->device, error);
  if (whole == NULL)
    return NULL;

  Storage *storage = g_new (Storage, 1);
  storage->element = source->element;
  storage->whole = whole;
  g_hash_table_insert (self->storages, source->store, storage);
  return storage;
}

/* A checkpoint's tensors keep their strides, and share memory as they did when they were saved. */
static WgTensor *
load_view (const Loader *self, const WgEntry *entry, GError **error)
{
  const WgSource *source = entry->source;
  Storage *storage = source ? g_hash_table_lookup (self->storages, source->store) : NULL;
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgLayout layout;

  if (source == NULL || !(self->file->flags & WG_FORMAT_SHARED_STORAGE)
      || !find_layout (source, &layout) || (storage && storage->element != source->element))
    return wg_script_load_entry (entry, self->device, error);

  if (storage == NULL)
    storage = load_storage (self, entry, error);
  if (storage == NULL)
    return NULL;
  return wg_scope_finish (&s, wg_own (wg_as_strided (&s, storage->whole, &layout)), error);
}

static WgTensor *
load_sparse (const Loader *self, const char *name, const WgItemSparse *parts, GError **error)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgEntry saved_indices = { .name = (char *) name, .source = parts->indices };
  WgEntry saved_values = { .name = (char *) name, .source = parts->values };
  WgTensor *indices = wg_scope_take (&s, load_view (self, &saved_indices, &s.error));
  WgTensor *values = indices ? wg_scope_take (&s, load_view (self, &saved_values, &s.error)) : NULL;
  WgTensor *sparse = wg_sparse_new (&s, indices, values, parts->shape, parts->ndim);

  if (sparse != NULL)
    sparse->is_coalesced |= parts->is_coalesced;
  return wg_scope_finish (&s, sparse, error);
}

/* The reader gives every kind of tensor as a dense one. Only the sparse COO kind exists here. */
static WgTensor *
load_tensor (const Loader *self, const WgEntry *entry, const WgItemSparse *parts, GError **error)
{
  if (parts != NULL && parts->ndim <= WG_MAX_DIMS && parts->indices->ndim == 2
      && parts->indices->shape[0] > 0)
    return load_sparse (self, entry->name, parts, error);
  if (entry->saved_as == NULL || entry->source == NULL)
    return load_view (self, entry, error);
  wg_runtime_notice (_ ("%s: It was saved as %s, and arrives as a plain tensor."), entry->name,
                     entry->saved_as);
  return wg_script_load_entry (entry, self->device, error);
}

/* An entry of a kind that cannot be read becomes a NotLoaded, so that the others still load. */
static WgValue
load_entry (const Loader *self, const WgEntry *entry, const WgItemSparse *parts, GError **error)
{
  g_autoptr (GError) failure = NULL;
  WgTensor *tensor = load_tensor (self, entry, parts, &failure);

  if (self->file->entries->len > 1 && g_error_matches (failure, WG_ERROR, WG_ERROR_UNSUPPORTED))
    {
      wg_runtime_notice ("%s: %s", entry->name, failure->message);
      return unloaded_new (entry->dtype);
    }
  if (tensor && entry->requires_grad && wg_dtype_is_float (tensor->dtype))
    {
      g_auto (WgScope) s = WG_SCOPE_INIT;

      wg_set_requires_grad (&s, tensor, TRUE);
    }
  if (tensor)
    tensor->is_parameter = entry->is_parameter;
  if (failure)
    g_propagate_error (error, g_steal_pointer (&failure));
  return wg_value_take (&wg_tensor_type, tensor);
}

static WgValue load_item (const Loader *self, const WgItem *item, GError **error);

static void
object_free (void *object)
{
  wg_value_unref (*(WgValue *) object);
  g_free (object);
}

/* Passes @value through. Containers are remembered while empty, since they may hold themselves. */
static WgValue
remember (const Loader *self, const WgItem *item, WgValue value)
{
  if (value.type != NULL && item->identity != 0)
    {
      WgValue kept = wg_value_ref (value);

      g_hash_table_insert (self->objects, GSIZE_TO_POINTER (item->identity),
                           g_memdup2 (&kept, sizeof kept));
    }
  return value;
}

static WgValue
load_sequence (const Loader *self, const WgItem *item, const WgType *type, GError **error)
{
  g_auto (WgValue) sequence = remember (self, item, wg_sequence_take (type, NULL, 0));

  for (guint i = 0; i < item->children->len; i++)
    if (!wg_list_append (sequence, load_item (self, item->children->pdata[i], error), error))
      return WG_NO_VALUE;
  return wg_value_steal (&sequence);
}

static WgValue
load_dict (const Loader *self, const WgItem *item, GError **error)
{
  g_auto (WgValue) dict = remember (self, item, wg_dict_new ());

  for (guint i = 0; i + 1 < item->children->len; i += 2)
    {
      g_auto (WgValue) key = load_item (self, item->children->pdata[i], error);

      if (key.type == NULL
          || !wg_dict_set (dict, key, load_item (self, item->children->pdata[i + 1], error), error))
        return WG_NO_VALUE;
    }
  return wg_value_steal (&dict);
}

/* A sparse tensor that is too large to list as a dense one has no entry. */
static WgValue
load_tensor_item (const Loader *self, const WgItem *item, GError **error)
{
  static const WgEntry unlisted = { .name = (char *) "sparse_coo", .dtype = (char *) "sparse_coo" };
  const WgEntry *entry =
      item->kind == WG_ITEM_ENTRY ? wg_file_get_entry (self->file, item->integer) : &unlisted;

  return remember (self, item, load_entry (self, entry, item->sparse, error));
}

/* An object that was saved in several places, such as a tied weight, is one object again. */
static WgValue
load_item (const Loader *self, const WgItem *item, GError **error)
{
  const WgValue *known = g_hash_table_lookup (self->objects, GSIZE_TO_POINTER (item->identity));

  if (known != NULL)
    return wg_value_ref (*known);
  if (!wg_runtime_check_stack (error))
    return WG_NO_VALUE;
  if (item->sparse != NULL)
    return load_tensor_item (self, item, error);

  switch (item->kind)
    {
    case WG_ITEM_NONE:
      return WG_NONE;
    case WG_ITEM_BOOL:
      return wg_value_bool (item->integer);
    case WG_ITEM_INT:
      return wg_value_int (item->integer);
    case WG_ITEM_FLOAT:
      return wg_value_float (item->real);
    case WG_ITEM_TEXT:
      return item->is_altered ? unloaded_new ("str") : wg_str_new (item->text);
    case WG_ITEM_ENTRY:
      return load_tensor_item (self, item, error);
    case WG_ITEM_OPAQUE:
      return load_opaque (item->text);
    case WG_ITEM_LIST:
      return load_sequence (self, item, &wg_list_type, error);
    case WG_ITEM_TUPLE:
      return load_sequence (self, item, item->is_size ? &wg_size_type : &wg_tuple_type, error);
    default:
      return load_dict (self, item, error);
    }
}

static WgValue
load_by_name (const Loader *self, GError **error)
{
  g_auto (WgValue) dict = wg_dict_new ();

  for (guint i = 0; i < self->file->entries->len; i++)
    {
      const WgEntry *entry = wg_file_get_entry (self->file, i);
      g_auto (WgValue) name = wg_str_new (entry->name);

      if (!wg_dict_set (dict, name, load_entry (self, entry, NULL, error), error))
        return WG_NO_VALUE;
    }
  return wg_value_steal (&dict);
}

static WgValue
torch_load (const WgCall *call, GError **error)
{
  g_autoptr (GHashTable) storages = g_hash_table_new_full (NULL, NULL, NULL, storage_free);
  g_autoptr (GHashTable) objects = g_hash_table_new_full (NULL, NULL, NULL, object_free);
  Loader loader = { .device = wg_device_cpu (), .storages = storages, .objects = objects };
  gboolean weights_only;
  gboolean mmap;
  const char *path;

  if (!wg_call_parse (call, error, "s:f | &:map_location * b:weights_only b:mmap", &path,
                      wg_value_to_device, &loader.device, &weights_only, &mmap))
    return WG_NO_VALUE;

  g_autoptr (WgFile) file = wg_script_open_file (path, error);
  if (file == NULL)
    return WG_NO_VALUE;
  loader.file = file;

  /* A frozen TorchScript module is opaque, but the file has its tensors. */
  if (file->root == NULL || (file->root->kind == WG_ITEM_OPAQUE && file->entries->len > 0))
    return load_by_name (&loader, error);
  return load_item (&loader, file->root, error);
}

void
wg_torch_fill_files (WgModule *torch)
{
  static const WgFunction functions[] = { { "load", torch_load },
                                          { "save", wg_torch_save },
                                          { NULL } };

  wg_module_add_functions (torch, functions);
}
