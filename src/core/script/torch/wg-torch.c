/* The torch module, and its settings. */
#include "script/torch/wg-torch.h"

#include <math.h>

#include "script/torch/wg-binding.h"

/* The release whose answers the recorded tests hold. */
#define NOTATION_VERSION "2.16.0+warpglass"

#define INITIAL_STATE                                                                              \
  {                                                                                                \
    .float_dtype = WG_DTYPE_FLOAT32, .print_options = WG_PRINT_OPTIONS_INIT                        \
  }

_Thread_local WgTorchState wg_torch_state = INITIAL_STATE;

WgGenerator *
wg_torch_get_generator (const WgDevice *device)
{
  if (wg_device_is_cpu (device))
    return &wg_torch_state.generators[0];
  return &wg_torch_state.generators[1 + device->gpu_number % (WG_TORCH_GENERATORS - 1)];
}

void
wg_torch_seed (uint64_t seed, gboolean cpu_too)
{
  for (int i = cpu_too ? 0 : 1; i < WG_TORCH_GENERATORS; i++)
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

WG_DEFINE_BINDING (set_default_dtype, d)
{
  if (!wg_dtype_is_float (args->d.dtype))
    return wg_scope_raise (s, WG_RAISE_TYPE, _ ("The default type must be a floating-point one."));
  wg_torch_state.float_dtype = args->d.dtype;
  return NULL;
}

WG_DEFINE_BINDING (get_default_dtype)
{
  return wg_give (call, wg_value_dtype (s->float_dtype));
}

WG_DEFINE_BINDING (set_printoptions, precision, threshold, edgeitems, linewidth, profile, sci_mode)
{
  static const WgPrintOptions profiles[] = {
    WG_PRINT_OPTIONS_INIT,
    { .precision = 2, .threshold = 1000, .edge_items = 2, .line_width = 80 },
    { .precision = 4, .threshold = INFINITY, .edge_items = 3, .line_width = 80 },
  };
  WgPrintOptions options = wg_torch_state.print_options;

  if (wg_given (args->profile))
    {
      int profile = wg_choose_from (s, &args->profile, "default", "short", "full");

      if (profile < 0)
        return NULL;
      options = profiles[profile];
    }
  if (args->precision.integer < 0 || args->precision.integer > WG_PRINT_MAX_PRECISION
      || args->edgeitems.integer < 0 || args->edgeitems.integer > G_MAXINT)
    return wg_scope_fail (s, WG_ERROR_VALUE,
                          _ ("precision must be from 0 to %d, and edgeitems cannot be negative."),
                          WG_PRINT_MAX_PRECISION);

  if (wg_given (args->precision))
    options.precision = args->precision.integer;
  if (wg_given (args->threshold))
    options.threshold = args->threshold.real;
  if (wg_given (args->edgeitems))
    options.edge_items = args->edgeitems.integer;
  if (wg_given (args->linewidth))
    options.line_width = CLAMP (args->linewidth.integer, 0, G_MAXINT);
  options.sci_mode = wg_given (args->sci_mode) ? args->sci_mode.integer : -1;
  wg_torch_state.print_options = options;
  return NULL;
}

WG_DEFINE_BINDING (is_tensor, obj)
{
  return wg_give (call, wg_value_bool (args->obj.value.type == &wg_tensor_type));
}

WG_DEFINE_BINDING (result_type, tensor, other)
{
  return wg_give (call, wg_value_dtype (wg_result_dtype (
                            s, (WgTensor *[]){ args->tensor.tensor, args->other.tensor }, 2)));
}

WG_DEFINE_BINDING (promote_types, type1, type2)
{
  return wg_give (call, wg_value_dtype (wg_promote_dtypes (args->type1.dtype, args->type2.dtype)));
}

WG_DEFINE_BINDING (can_cast, from_, to)
{
  return wg_give (call, wg_value_bool (wg_can_cast (args->from_.dtype, args->to.dtype)));
}

/* clang-format off */
const WgBinding wg_setting_bindings[] = {
  { "set_default_dtype", "dtype d", .run = set_default_dtype, .forms = WG_IN_TORCH },
  { "get_default_dtype", "", .run = get_default_dtype, .forms = WG_IN_TORCH },
  { "set_printoptions", "int precision=None, float threshold=None, int edgeitems=None, "
    "int linewidth=None, str profile=None, bool sci_mode=None",
    .run = set_printoptions, .forms = WG_IN_TORCH },
  { "is_tensor", "Tensor obj", .run = is_tensor, .forms = WG_IN_TORCH | WG_TAKES_SPARSE },
  { "is_tensor", "object obj", .run = is_tensor, .forms = WG_IN_TORCH },
  { "result_type", "Operand tensor, Operand other", .run = result_type, .forms = WG_IN_TORCH },
  { "promote_types", "dtype type1, dtype type2", .run = promote_types, .forms = WG_IN_TORCH },
  { "can_cast", "dtype from_, dtype to", .run = can_cast, .forms = WG_IN_TORCH },
  { NULL },
};
/* clang-format on */
