/* np.load, np.save and np.savez. */
#include "formats/source/wg-source-tensor.h"
#include "formats/write/wg-write.h"
#include "formats/write/wg-zip-writer.h"
#include "script/modules/wg-files.h"
#include "script/numpy/wg-numpy.h"

/* An open file counts as this much memory, so that cycles cannot use up the descriptors. */
#define OPEN_FILE_BYTES (64 << 10)

/* An .npz file, or any other with several arrays, whose arrays are read when they are asked for. */
typedef struct
{
  WgObject object;
  WgFile *file;
} Archive;

static WgValue
load_array (const WgEntry *entry, GError **error)
{
  if (entry->source != NULL && entry->source->is_huge_integer)
    {
      g_set_error (error, WG_ERROR, WG_ERROR_UNSUPPORTED,
                   _ ("%s: The integer has more than 64 bits."), entry->name);
      return WG_NO_VALUE;
    }

  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgTensor *x = wg_scope_take (&s, wg_script_load_entry (entry, wg_device_cpu (), &s.error));

  if (x && x->dtype == WG_DTYPE_BFLOAT16)
    {
      wg_runtime_notice (_ ("%s: NumPy has no bfloat16, so it arrives as float32."), entry->name);
      x = wg_cast (&s, x, WG_DTYPE_FLOAT32);
    }
  return wg_array_finish (&s, x, error);
}

static const WgFile *
get_file (WgValue self)
{
  return ((Archive *) self.pointer)->file;
}

/* The arrays, and then the plain numbers of a saved dict. */
static guint
count_members (WgValue self)
{
  const WgFile *file = get_file (self);

  return file->entries->len + file->numbers->len;
}

static const WgEntry *
get_member (WgValue self, guint index)
{
  const WgFile *file = get_file (self);

  if (index < file->entries->len)
    return wg_file_get_entry (file, index);
  return file->numbers->pdata[index - file->entries->len];
}

static WgValue
archive_get_names (WgValue self, int data, GError **error)
{
  g_auto (WgValue) names = wg_sequence_take (&wg_list_type, NULL, 0);

  for (guint i = 0; i < count_members (self); i++)
    if (!wg_list_append (names, wg_str_new (get_member (self, i)->name), error))
      return WG_NO_VALUE;
  return wg_value_steal (&names);
}

static WgValue
archive_iterate (WgValue self, GError **error)
{
  g_auto (WgValue) names = archive_get_names (self, 0, error);

  return names.type ? wg_value_iterate (names, error) : WG_NO_VALUE;
}

static int64_t
archive_length (WgValue self, GError **error)
{
  return count_members (self);
}

static WgValue
archive_get_item (WgValue self, WgValue key, GError **error)
{
  if (key.type != &wg_str_type)
    return wg_dict_fail_key (key, error);

  const WgEntry *entry = wg_file_lookup (get_file (self), wg_str_text (key));
  if (entry == NULL)
    entry = wg_file_lookup_number (get_file (self), wg_str_text (key));
  return entry ? load_array (entry, error) : wg_dict_fail_key (key, error);
}

static WgValue
archive_keys (const WgCall *call, GError **error)
{
  WgValue self;

  if (!wg_call_parse (call, error, "v", &self))
    return WG_NO_VALUE;
  return archive_iterate (self, error);
}

static WgValue
archive_items (const WgCall *call, GError **error)
{
  g_auto (WgValue) pairs = wg_sequence_take (&wg_list_type, NULL, 0);
  WgValue self;

  if (!wg_call_parse (call, error, "v", &self))
    return WG_NO_VALUE;
  for (guint i = 0; i < count_members (self); i++)
    {
      const WgEntry *entry = get_member (self, i);

      if (!wg_list_append (pairs, wg_tuple_of (wg_str_new (entry->name), load_array (entry, error)),
                           error))
        return WG_NO_VALUE;
    }
  return wg_value_iterate (pairs, error);
}

/* This and leaving a `with` block do nothing, since the file closes with its last reference. */
static WgValue
archive_close (const WgCall *call, GError **error)
{
  WgValue self;

  return wg_value_done (wg_call_parse (call, error, "v", &self));
}

static WgValue
archive_enter (WgValue self, GError **error)
{
  return wg_value_ref (self);
}

static void
archive_exit (WgValue self)
{
}

static void
archive_finalize (void *object)
{
  wg_file_unref (((Archive *) object)->file);
}

static const WgFunction archive_methods[] = {
  { "close", archive_close }, { "items", archive_items }, { "keys", archive_keys }, { NULL }
};
static const WgNativeProperty archive_properties[] = { { "files", archive_get_names }, { NULL } };

static const WgType archive_type = {
  .name = "numpy.lib.npyio.NpzFile",
  WG_OBJECT_SLOTS,
  .methods = (const WgFunction *const[]){ archive_methods, NULL },
  .properties = archive_properties,
  .length = archive_length,
  .get_item = archive_get_item,
  .iterate = archive_iterate,
  .enter = archive_enter,
  .exit = archive_exit,
  .finalize = archive_finalize,
};

static WgValue
numpy_load (const WgCall *call, GError **error)
{
  gboolean allow_pickle;
  const char *path;
  if (!wg_call_parse (call, error, "s:file * b:allow_pickle", &path, &allow_pickle))
    return WG_NO_VALUE;

  g_autoptr (WgFile) file = wg_script_open_file (path, error);

  if (file == NULL)
    return WG_NO_VALUE;

  if (wg_file_is_bare_array (file))
    return load_array (wg_file_get_entry (file, 0), error);

  Archive *self = wg_object_new (&archive_type, sizeof *self);
  self->file = g_steal_pointer (&file);
  wg_heap_note_growth (OPEN_FILE_BYTES);
  return wg_value_object (self);
}

static WgSource *
source_for_value (WgValue value, GError **error)
{
  g_auto (WgScope) s = WG_NUMPY_SCOPE;
  WgTensor *x = wg_array_from (&s, value);

  return wg_scope_check (&s, error) ? wg_source_new_for_tensor (x, error) : NULL;
}

static char *
with_extension (const char *path, const char *extension)
{
  return g_strconcat (path, g_str_has_suffix (path, extension) ? "" : extension, NULL);
}

static WgValue
numpy_save (const WgCall *call, GError **error)
{
  gboolean allow_pickle;
  const char *path;
  WgValue value;

  if (!wg_call_parse (call, error, "s:file v:arr | b:allow_pickle", &path, &value, &allow_pickle))
    return WG_NO_VALUE;

  g_autofree char *name = with_extension (path, ".npy");
  g_autoptr (WgSource) source = source_for_value (value, error);
  return wg_value_done (source && wg_write_npy (source, name, &wg_script_progress, error));
}

static gboolean
add_array (WgZipWriter *zip, const char *name, WgValue value, GError **error)
{
  g_autoptr (WgSource) source = source_for_value (value, error);

  if (source == NULL)
    return FALSE;

  g_autoptr (GString) header = wg_write_npy_header (source);
  g_autofree char *member = g_strconcat (name, ".npy", NULL);
  wg_zip_writer_add (zip, member, header->str, header->len, source);
  return TRUE;
}

/* As in NumPy, the arrays with names come first, and the others are called arr_0, arr_1... */
static gboolean
add_arrays (WgZipWriter *zip, const WgCall *call, GError **error)
{
  static const char *const options[] = { "file", "allow_pickle", NULL };

  for (int i = 0; i < call->n_keywords; i++)
    if (!g_strv_contains (options, call->keywords[i])
        && !add_array (zip, call->keywords[i], call->args[call->n_args + i], error))
      return FALSE;

  for (int i = 1; i < call->n_args; i++)
    {
      g_autofree char *name = g_strdup_printf ("arr_%d", i - 1);

      if (wg_call_peek (call, -1, name).type != NULL)
        return wg_raise_false (error, WG_RAISE_VALUE, _ ("two arrays would be called '%s'"), name);
      if (!add_array (zip, name, call->args[i], error))
        return FALSE;
    }
  return TRUE;
}

static WgValue
numpy_savez (const WgCall *call, GError **error)
{
  WgValue path = wg_call_peek (call, 0, "file");

  if (path.type != &wg_str_type || (call->n_args > 0 && wg_call_peek (call, -1, "file").type))
    return wg_raise (error, WG_RAISE_TYPE, _ ("savez() takes one file name, and then arrays"));

  g_autofree char *name = with_extension (wg_str_text (path), ".npz");
  g_autoptr (WgZipWriter) zip = wg_zip_writer_new ();
  return wg_value_done (add_arrays (zip, call, error)
                        && wg_zip_writer_save (zip, name, &wg_script_progress, error));
}

void
wg_numpy_fill_files (WgModule *numpy)
{
  static const WgFunction functions[] = {
    { "load", numpy_load }, { "save", numpy_save }, { "savez", numpy_savez }, { NULL }
  };

  wg_module_add_functions (numpy, functions);
}
