/* torch.backends and the precision of float32 products, with which tutorials begin. */
#include "script/torch/wg-torch.h"
#include "script/wg-containers.h"
#include "script/wg-module.h"

/* wg_torch_state.matmul_precision is an index into these. All but the first allow TF32. */
static const char *const precisions[] = { "highest", "high", "medium", NULL };

/* The data of a cuDNN flag is its bit. */
enum
{
  ENABLED = 1 << 0,
  ALLOW_TF32 = 1 << 1,
  BENCHMARK = 1 << 2,
  DETERMINISTIC = 1 << 3,
};

/* Scripts may set and read these, but they change nothing, as in a PyTorch without cuDNN. */
static _Thread_local int cudnn_flags;

/* is_available() of an absent back end: a method of cudnn, and elsewhere a function. */
static WgValue
answer_false (const WgCall *call, GError **error)
{
  WgValue self;

  if (!wg_call_parse (call, error, call->is_method ? "v" : "", &self))
    return WG_NO_VALUE;
  return wg_value_bool (FALSE);
}

static gboolean
check_bool (WgValue value, GError **error)
{
  if (value.type != &wg_bool_type)
    return wg_raise_false (error, WG_RAISE_TYPE, _ ("must be bool, not %s"),
                           wg_value_type_name (value));
  return TRUE;
}

static WgValue
get_flag (WgValue self, int flag, GError **error)
{
  return wg_value_bool (cudnn_flags & flag);
}

static gboolean
set_flag (WgValue self, int flag, WgValue value, GError **error)
{
  if (!check_bool (value, error))
    return FALSE;
  if (value.integer)
    cudnn_flags |= flag;
  else
    cudnn_flags &= ~flag;
  return TRUE;
}

static const WgNativeProperty cudnn_properties[] = {
  { "allow_tf32", get_flag, ALLOW_TF32, set_flag },
  { "benchmark", get_flag, BENCHMARK, set_flag },
  { "deterministic", get_flag, DETERMINISTIC, set_flag },
  { "enabled", get_flag, ENABLED, set_flag },
  { NULL },
};
static const WgFunction cudnn_methods[] = { { "is_available", answer_false }, { NULL } };
static const WgType cudnn_type = { .name = "torch.backends.cudnn",
                                   .methods = (const WgFunction *const[]){ cudnn_methods, NULL },
                                   .properties = cudnn_properties };

static WgValue
get_allow_tf32 (WgValue self, int data, GError **error)
{
  return wg_value_bool (wg_torch_state.matmul_precision > 0);
}

static gboolean
set_allow_tf32 (WgValue self, int data, WgValue value, GError **error)
{
  if (!check_bool (value, error))
    return FALSE;
  wg_torch_state.matmul_precision = value.integer != 0;
  return TRUE;
}

static const WgNativeProperty matmul_properties[] = {
  { "allow_tf32", get_allow_tf32, 0, set_allow_tf32 }, { NULL }
};
static const WgType matmul_type = { .name = "torch.backends.cuda.matmul",
                                    .properties = matmul_properties };

static WgValue
get_precision (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  return wg_str_new (precisions[wg_torch_state.matmul_precision]);
}

static WgValue
set_precision (const WgCall *call, GError **error)
{
  const char *name;

  if (!wg_call_parse (call, error, "s:precision", &name))
    return WG_NO_VALUE;
  for (int i = 0; precisions[i]; i++)
    if (g_str_equal (name, precisions[i]))
      {
        wg_torch_state.matmul_precision = i;
        return WG_NONE;
      }
  return wg_raise (error, WG_RAISE_VALUE, _ ("'%s' is not one of '%s'."), name,
                   "highest', 'high', 'medium");
}

void
wg_torch_fill_backends (WgModule *torch)
{
  static const WgFunction functions[] = { { "get_float32_matmul_precision", get_precision },
                                          { "set_float32_matmul_precision", set_precision },
                                          { NULL } };
  static const WgFunction absent[] = { { "is_available", answer_false }, { NULL } };
  static const WgFunction unbuilt[] = { { "is_built", answer_false }, { NULL } };
  WgModule *backends = wg_module_get_child (torch, "backends");

  cudnn_flags = ENABLED | ALLOW_TF32;
  wg_module_add_functions (torch, functions);
  wg_module_add (backends, "cudnn", (WgValue){ .type = &cudnn_type });
  wg_module_add (wg_module_get_child (backends, "cuda"), "matmul",
                 (WgValue){ .type = &matmul_type });
  wg_module_add_functions (wg_module_get_child (backends, "mps"), absent);
  wg_module_add_functions (wg_module_get_child (backends, "mps"), unbuilt);
  wg_module_add_functions (wg_module_get_child (torch, "mps"), absent);
  wg_module_add_functions (wg_module_get_child (torch, "xpu"), absent);
}
