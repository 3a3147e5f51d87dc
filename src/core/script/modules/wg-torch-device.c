/* torch.device, the default device for new tensors, and the CPU's threads. */
#include "cpu/wg-parallel.h"
#include "machine/wg-backend-info.h"
#include "script/modules/wg-cuda.h"
#include "script/types/wg-types.h"

#define MAX_THREADS 1024

/* For a device that is named without a number, such as "cuda". */
#define NO_INDEX (-1)

/* What a torch.device holds in its payload. It may name a GPU that is not there. */
typedef struct
{
  int32_t backend; /* a row of wg_backend_infos */
  int32_t index;
} DeviceName;

G_STATIC_ASSERT (sizeof (DeviceName) == sizeof (int64_t));

/* The defaults that enclosing `with` blocks will restore. */
static _Thread_local GSList *outer_defaults;

static WgValue
device_new (const WgBackendInfo *backend, int index)
{
  DeviceName name = { .backend = backend - wg_backend_infos, .index = index };
  WgValue self = { .type = &wg_device_type };

  memcpy (&self.integer, &name, sizeof name);
  return self;
}

static DeviceName
get_name (WgValue self)
{
  DeviceName name;

  memcpy (&name, &self.integer, sizeof name);
  return name;
}

static const WgBackendInfo *
get_backend (WgValue self)
{
  return &wg_backend_infos[get_name (self).backend];
}

static int
get_index (WgValue self)
{
  return get_name (self).index;
}

/* In PyTorch, a bare number and torch.cuda's functions mean a device of this back end. */
static WgValue
cuda_device_new (int index)
{
  return device_new (wg_backend_info_find ("cuda"), index);
}

WgValue
wg_value_device (WgDevice *device)
{
  return device_new (device->backend_info, wg_device_is_cpu (device) ? NO_INDEX : device->index);
}

static gboolean
check_index (int64_t index, GError **error)
{
  if (index < 0)
    return wg_raise_false (error, WG_RAISE_RUNTIME, _ ("a device's index must not be negative"));
  if (index > G_MAXINT)
    return wg_raise_false (error, WG_RAISE_RUNTIME, _ ("a device's index must be at most %d"),
                           G_MAXINT);
  return TRUE;
}

static WgValue
device_from_parts (const char *type, int index, GError **error)
{
  static const char *const others[] = {
    "hip", "meta", "mps", "mtia", "vulkan", "xla", "xpu", NULL
  };
  const WgBackendInfo *backend = wg_backend_info_find (type);

  /* There is only one CPU. */
  if (backend && (backend != WG_CPU_BACKEND_INFO || index <= 0))
    return device_new (backend, index);
  if (g_strv_contains (others, type))
    return wg_raise (error, WG_RAISE_MISSING,
                     _ ("the notation has no device '%s'; it has cpu and cuda"), type);
  return wg_raise (error, WG_RAISE_RUNTIME,
                   _ ("expected a device such as cpu, cuda or cuda:0, not '%s'"), type);
}

static WgValue
device_from_value (WgValue value, GError **error)
{
  if (value.type == &wg_device_type)
    return value;
  if (value.type == &wg_int_type)
    return check_index (value.integer, error) ? cuda_device_new (value.integer) : WG_NO_VALUE;
  if (value.type != &wg_str_type)
    return wg_raise (error, WG_RAISE_TYPE, _ ("must be a device, not %s"),
                     wg_value_type_name (value));

  const char *text = wg_str_text (value);
  const char *colon = strchr (text, ':');
  guint64 index;
  if (colon == NULL || !g_ascii_string_to_unsigned (colon + 1, 10, 0, G_MAXINT, &index, NULL))
    return device_from_parts (text, NO_INDEX, error);

  g_autofree char *type = g_strndup (text, colon - text);
  return device_from_parts (type, index, error);
}

static gboolean
device_str (WgValue self, GString *out, GError **error)
{
  g_string_append (out, get_backend (self)->name);
  if (get_index (self) != NO_INDEX)
    g_string_append_printf (out, ":%d", get_index (self));
  return TRUE;
}

gboolean
wg_value_to_device (WgValue value, void *result, GError **error)
{
  WgValue self = device_from_value (value, error);
  WgDevice **device = result;

  if (self.type == NULL)
    return FALSE;
  if (get_backend (self) == WG_CPU_BACKEND_INFO)
    {
      *device = wg_device_cpu ();
      return TRUE;
    }

  g_autoptr (GString) name = g_string_new (NULL);
  device_str (self, name, NULL);
  *device = wg_device_find (name->str, error);
  return *device != NULL;
}

WgDevice *
wg_value_get_gpu (WgValue value, GError **error)
{
  WgDevice *device;

  if (!wg_value_to_device (wg_value_is_none (value) ? cuda_device_new (NO_INDEX) : value, &device,
                           error))
    return NULL;
  if (wg_device_is_cpu (device))
    return wg_fail_null (error, WG_ERROR_VALUE, _ ("expected a cuda device, but got cpu"));
  return device;
}

static WgValue
device_construct (const WgCall *call, GError **error)
{
  WgValue type;
  WgValue index = WG_NONE;

  if (!wg_call_parse (call, error, "v:type/device | v:index", &type, &index))
    return WG_NO_VALUE;
  if (wg_value_is_none (index))
    return device_from_value (type, error);
  if (type.type != &wg_str_type || index.type != &wg_int_type)
    return wg_raise (error, WG_RAISE_TYPE, _ ("device() takes a string and an integer"));
  if (!check_index (index.integer, error))
    return WG_NO_VALUE;
  return device_from_parts (wg_str_text (type), index.integer, error);
}

static WgValue
device_get_type (WgValue self, int data, GError **error)
{
  return wg_str_new (get_backend (self)->name);
}

static WgValue
device_get_index (WgValue self, int data, GError **error)
{
  return get_index (self) != NO_INDEX ? wg_value_int (get_index (self)) : WG_NONE;
}

static gboolean
device_repr (WgValue self, GString *out, GError **error)
{
  g_string_append_printf (out, "device(type='%s'", get_backend (self)->name);
  if (get_index (self) != NO_INDEX)
    g_string_append_printf (out, ", index=%d", get_index (self));
  g_string_append_c (out, ')');
  return TRUE;
}

static WgValue
device_enter (WgValue self, GError **error)
{
  WgDevice *device;

  if (!wg_value_to_device (self, &device, error))
    return WG_NO_VALUE;
  outer_defaults = g_slist_prepend (outer_defaults, wg_runtime_get_default_device ());
  wg_runtime_set_default_device (device);
  return self;
}

static void
device_exit (WgValue self)
{
  wg_runtime_set_default_device (outer_defaults->data);
  outer_defaults = g_slist_delete_link (outer_defaults, outer_defaults);
}

static const WgNativeProperty device_properties[] = { { "index", device_get_index },
                                                      { "type", device_get_type },
                                                      { NULL } };

const WgType wg_device_type = {
  .name = "torch.device",
  .properties = device_properties,
  .construct = { .name = "device", .run = device_construct },
  .repr = device_repr,
  .str = device_str,
  .enter = device_enter,
  .exit = device_exit,
};

static WgValue
set_default_device (const WgCall *call, GError **error)
{
  WgDevice *device = wg_device_cpu ();

  if (!wg_call_parse (call, error, "| &:device", wg_value_to_device, &device))
    return WG_NO_VALUE;
  wg_runtime_set_default_device (device);
  return WG_NONE;
}

static WgValue
get_default_device (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  return wg_value_device (wg_runtime_get_default_device ());
}

static WgValue
set_num_threads (const WgCall *call, GError **error)
{
  int64_t threads;

  if (!wg_call_parse (call, error, "i", &threads))
    return WG_NO_VALUE;
  if (threads < 1 || threads > MAX_THREADS)
    return wg_raise (error, WG_RAISE_RUNTIME, _ ("the number of threads must be from 1 to %d"),
                     MAX_THREADS);
  wg_parallel_set_threads (threads);
  return WG_NONE;
}

static WgValue
get_num_threads (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  return wg_value_int (wg_parallel_get_threads ());
}

static WgValue
current_accelerator (const WgCall *call, GError **error)
{
  gboolean check_available;

  if (!wg_call_parse (call, error, "| b:check_available", &check_available))
    return WG_NO_VALUE;
  return wg_device_find ("cuda", NULL) ? cuda_device_new (NO_INDEX) : WG_NONE;
}

void
wg_torch_fill_devices (WgModule *torch)
{
  static const WgFunction functions[] = { { "get_default_device", get_default_device },
                                          { "get_num_threads", get_num_threads },
                                          { "set_num_threads", set_num_threads },
                                          { "set_default_device", set_default_device },
                                          { NULL } };
  static const WgFunction accelerator_functions[] = {
    { "current_accelerator", current_accelerator }, { NULL }
  };

  static const char *const shared[] = { "device_count", "is_available", "synchronize" };
  WgModule *cuda = wg_module_get_child (torch, "cuda");
  WgModule *accelerator = wg_module_get_child (torch, "accelerator");

  wg_module_add (torch, "device", wg_value_class (&wg_device_type));
  wg_module_add_functions (torch, functions);
  wg_cuda_fill (cuda);
  wg_cuda_fill_streams (cuda);
  wg_module_add (torch, "OutOfMemoryError", wg_module_lookup (cuda, "OutOfMemoryError"));

  /* Tutorials choose their device through these too. */
  wg_module_add_functions (accelerator, accelerator_functions);
  for (size_t i = 0; i < G_N_ELEMENTS (shared); i++)
    wg_module_add (accelerator, shared[i], wg_module_lookup (cuda, shared[i]));
}
