/* clamp and its one-sided forms. */
#include "ops/wg-clamp.h"
#include "script/torch/wg-binding.h"

WG_DEFINE_BINDING (clamp, input, min, max)
{
  if (args->min.tensor && args->max.tensor && !args->min.tensor->is_number)
    return wg_clamp_between_tensors (s, args->input.tensor, args->min.tensor, args->max.tensor);
  return wg_clamp (s, args->input.tensor, args->min.tensor, args->max.tensor);
}

WG_DEFINE_BINDING (clamp_min, input, min)
{
  WgTensor *result = wg_clamp (s, args->input.tensor, args->min.tensor, NULL);

  return args->min.tensor->is_number ? result : wg_named (result, "ClampMinBackward1");
}

WG_DEFINE_BINDING (clamp_max, input, max)
{
  WgTensor *result = wg_clamp (s, args->input.tensor, NULL, args->max.tensor);

  return args->max.tensor->is_number ? result : wg_named (result, "ClampMaxBackward1");
}

/* clang-format off */
const WgBinding wg_clamp_bindings[] = {
  { "clamp clip", "Tensor input, Tensor min=None, Tensor max=None",
    .run = clamp, .forms = WG_EVERY_FORM, .grad_fn = "ClampBackward0" },
  { "clamp clip", "Tensor input, Number min=None, Number max=None",
    .run = clamp, .forms = WG_EVERY_FORM, .grad_fn = "ClampBackward1" },
  { "clamp_min", "Tensor input, Operand min", .run = clamp_min, .forms = WG_EVERY_FORM },
  { "clamp_max", "Tensor input, Operand max", .run = clamp_max, .forms = WG_EVERY_FORM },
  { NULL },
};
/* clang-format on */
