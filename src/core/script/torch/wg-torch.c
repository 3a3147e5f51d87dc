/* The torch module, and its settings. */
#include <math.h>

#include "script/torch/wg-binding.h"

/* The release whose answers the recorded tests hold. */
#define NOTATION_VERSION "2.16.0+warpglass"

#define INITIAL_STATE                                                                              \
  {                                                                                                \
    WG_DTYPE_FLOAT32, FALSE, WG_PRINT_OPTIONS_INIT                                                 \
  }

_Thread_local WgTorchState wg_torch_state = INITIAL_STATE;

WgGenerator *
wg_torch_get_generator (const WgDevice *device)
{
  return &wg_torch_state.generators[wg_device_is_cpu (device)
                                        ? 0
                                        : 1 + device->index % (WG_TORCH_GENERATORS - 1)];
}

void
wg_torch_seed (uint64_t seed, gboolean cpu_too)
{
  for (int i = !cpu_too; i < WG_TORCH_GENERATORS; i++)
    wg_torch_state.generators[i] = (WgGenerator){ .seed = seed };
}

void
wg_torch_fill (WgModule *module)
{
  wg_torch_state = (WgTorchState) INITIAL_STATE;
  wg_torch_seed (g_random_int (), TRUE);
  wg_bindings_install (module);
  wg_torch_fill_types (module);
  wg_torch_fill_grad_modes (module);
  wg_module_add (module, "__version__", wg_str_new (NOTATION_VERSION));
  wg_module_add (module, "pi", wg_value_float (G_PI));
  wg_module_add (module, "e", wg_value_float (G_E));
  wg_module_add (module, "inf", wg_value_float (INFINITY));
  wg_module_add (module, "nan", wg_value_float (NAN));
  wg_module_add (module, "newaxis", WG_NONE);
}

WG_BINDING (set_default_dtype)
{
  if (!wg_dtype_is_float (a[0].dtype))
    return wg_scope_raise (s, WG_RAISE_TYPE, _ ("The default type must be a floating-point one."));
  wg_torch_state.float_dtype = a[0].dtype;
  return NULL;
}

WG_BINDING (get_default_dtype)
{
  return wg_give (call, wg_value_dtype (s->float_dtype));
}

WG_BINDING (set_printoptions)
{
  static const WgPrintOptions profiles[] = { WG_PRINT_OPTIONS_INIT,
                                             { 2, 1000, 2, 80 },
                                             { 4, INFINITY, 3, 80 } };
  int profile = wg_given (a[4]) ? wg_choose_from (s, &a[4], "default", "short", "full") : -1;
  WgPrintOptions options = profile >= 0 ? profiles[profile] : wg_torch_state.print_options;

  if (a[0].integer < 0 || a[0].integer > WG_PRINT_MAX_PRECISION || a[2].integer < 0
      || a[2].integer > G_MAXINT)
    return wg_scope_fail (s, WG_ERROR_VALUE,
                          _ ("precision must be from 0 to %d, and edgeitems cannot be negative."),
                          WG_PRINT_MAX_PRECISION);
  options.precision = wg_given (a[0]) ? a[0].integer : options.precision;
  options.threshold = wg_given (a[1]) ? a[1].real : options.threshold;
  options.edge_items = wg_given (a[2]) ? a[2].integer : options.edge_items;
  options.line_width = wg_given (a[3]) ? CLAMP (a[3].integer, 0, G_MAXINT) : options.line_width;
  options.sci_mode = wg_given (a[5]) ? a[5].integer : -1;
  wg_torch_state.print_options = options;
  return NULL;
}

WG_BINDING (is_tensor)
{
  return wg_give (call, wg_value_bool (a[0].value.type == &wg_tensor_type));
}

WG_BINDING (result_type)
{
  return wg_give (
      call, wg_value_dtype (wg_result_dtype (s, (WgTensor *[]){ a[0].tensor, a[1].tensor }, 2)));
}

WG_BINDING (promote_types)
{
  return wg_give (call, wg_value_dtype (wg_promote_dtypes (a[0].dtype, a[1].dtype)));
}

WG_BINDING (can_cast)
{
  return wg_give (call, wg_value_bool (wg_can_cast (a[0].dtype, a[1].dtype)));
}

/* clang-format off */
const WgBinding wg_setting_bindings[] = {
  { "set_default_dtype", "dtype d", set_default_dtype, 0, WG_IN_TORCH },
  { "get_default_dtype", "", get_default_dtype, 0, WG_IN_TORCH },
  { "set_printoptions", "int precision=None, float threshold=None, int edgeitems=None, "
    "int linewidth=None, str profile=None, bool sci_mode=None", set_printoptions, 0, WG_IN_TORCH },
  { "is_tensor", "Tensor obj", is_tensor, 0, WG_IN_TORCH | WG_TAKES_SPARSE },
  { "is_tensor", "object obj", is_tensor, 0, WG_IN_TORCH },
  { "result_type", "Operand tensor, Operand other", result_type, 0, WG_IN_TORCH },
  { "promote_types", "dtype type1, dtype type2", promote_types, 0, WG_IN_TORCH },
  { "can_cast", "dtype from_, dtype to", can_cast, 0, WG_IN_TORCH },
  { NULL },
};
/* clang-format on */
