/* torch.save, for the values that PyTorch reads back with weights_only=True. */
#include "formats/write/wg-checkpoint-writer.h"
#include "script/modules/wg-files.h"
#include "script/torch/wg-torch.h"
#include "script/types/wg-types.h"

typedef gboolean (*AddFunc) (WgCheckpointWriter *writer, WgValue value, GError **error);

static gboolean add_value (WgCheckpointWriter *writer, WgValue value, GError **error);

static gboolean
add_plain (WgCheckpointWriter *writer, WgValue value, GError **error)
{
  WgPickler *pickler = &writer->pickler;

  if (value.type == &wg_none_type)
    wg_pickler_add (pickler, WG_PICKLER_NONE);
  else if (value.type == &wg_bool_type)
    wg_pickler_add_bool (pickler, value.integer);
  else if (value.type == &wg_int_type)
    wg_pickler_add_int (pickler, value.integer);
  else if (value.type == &wg_float_type)
    wg_pickler_add_float (pickler, wg_float_get (value));
  else
    wg_pickler_add_global (pickler, "torch", wg_dtype_name (value.integer));
  return TRUE;
}

static gboolean
add_text (WgCheckpointWriter *writer, WgValue text, GError **error)
{
  wg_pickler_add_text (&writer->pickler, wg_str_text (text));
  return TRUE;
}

static gboolean
add_device (WgCheckpointWriter *writer, WgValue device, GError **error)
{
  g_autoptr (GString) name = g_string_new (NULL);

  if (!wg_value_str (device, name, error))
    return FALSE;
  wg_pickler_begin_call (&writer->pickler, "torch", "device");
  wg_pickler_add_text (&writer->pickler, name->str);
  wg_pickler_end_call (&writer->pickler);
  return TRUE;
}

static gboolean
add_size (WgCheckpointWriter *writer, WgValue size, GError **error)
{
  WgIntegers sizes;

  if (!wg_value_to_integers (size, &sizes, error))
    return FALSE;
  wg_checkpoint_writer_add_size (writer, sizes.values, sizes.count);
  return TRUE;
}

static gboolean
add_tensor (WgCheckpointWriter *writer, WgValue tensor, GError **error)
{
  return wg_checkpoint_writer_add_tensor (writer, tensor.pointer, error);
}

static gboolean
add_items (WgCheckpointWriter *writer, const WgSequence *sequence, WgPicklerOpcode ending,
           GError **error)
{
  wg_pickler_add (&writer->pickler, WG_PICKLER_MARK);
  for (int64_t i = 0; i < sequence->length; i++)
    if (!add_value (writer, sequence->items[i], error))
      return FALSE;
  wg_pickler_add (&writer->pickler, ending);
  return TRUE;
}

static gboolean
add_tuple (WgCheckpointWriter *writer, WgValue tuple, GError **error)
{
  return add_items (writer, tuple.pointer, WG_PICKLER_TUPLE, error);
}

/* Lists and dicts are remembered while they are empty, since they may contain themselves. */
static gboolean
add_list (WgCheckpointWriter *writer, WgValue list, GError **error)
{
  wg_pickler_add (&writer->pickler, WG_PICKLER_EMPTY_LIST);
  wg_pickler_remember (&writer->pickler, list.pointer);
  return add_items (writer, list.pointer, WG_PICKLER_APPENDS, error);
}

static gboolean
add_dict (WgCheckpointWriter *writer, WgValue dict, GError **error)
{
  WgValue key;
  WgValue value;

  wg_pickler_add (&writer->pickler, WG_PICKLER_EMPTY_DICT);
  wg_pickler_remember (&writer->pickler, dict.pointer);
  wg_pickler_add (&writer->pickler, WG_PICKLER_MARK);
  for (int64_t position = 0; wg_dict_next (dict, &position, &key, &value);)
    if (!add_value (writer, key, error) || !add_value (writer, value, error))
      return FALSE;
  wg_pickler_add (&writer->pickler, WG_PICKLER_SET_ITEMS);
  return TRUE;
}

static AddFunc
find_add_func (const WgType *type)
{
  static const struct
  {
    const WgType *type;
    AddFunc add;
  } funcs[] = {
    { &wg_none_type, add_plain },    { &wg_bool_type, add_plain },  { &wg_int_type, add_plain },
    { &wg_float_type, add_plain },   { &wg_dtype_type, add_plain }, { &wg_str_type, add_text },
    { &wg_device_type, add_device }, { &wg_size_type, add_size },   { &wg_tensor_type, add_tensor },
    { &wg_tuple_type, add_tuple },   { &wg_list_type, add_list },   { &wg_dict_type, add_dict },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (funcs); i++)
    if (funcs[i].type == type)
      return funcs[i].add;
  return NULL;
}

static gboolean
add_value (WgCheckpointWriter *writer, WgValue value, GError **error)
{
  AddFunc add = find_add_func (value.type);
  gboolean has_identity = value.type->ref != NULL;

  if (add == NULL)
    return wg_raise_false (
        error, WG_RAISE_MISSING,
        _ ("torch.save writes tensors, numbers, strings, lists, tuples and dicts, but not this %s"),
        value.type->name);
  if (has_identity && wg_pickler_recall (&writer->pickler, value.pointer))
    return TRUE;
  if (!wg_runtime_check_stack (error) || !wg_runtime_check_cancel (error)
      || !add (writer, value, error))
    return FALSE;
  if (has_identity)
    wg_pickler_remember (&writer->pickler, value.pointer);
  return TRUE;
}

WgValue
wg_torch_save (const WgCall *call, GError **error)
{
  g_auto (WgCheckpointWriter) writer;
  const char *path;
  WgValue value;

  wg_checkpoint_writer_init (&writer);
  return wg_value_done (wg_call_parse (call, error, "v:obj s:f", &value, &path)
                        && add_value (&writer, value, error)
                        && wg_checkpoint_writer_save (&writer, path, &wg_script_progress, error));
}
