/* What native code may ask of the interpreter that is running on this thread. */
#pragma once

#include "device/wg-device.h"
#include "script/wg-value.h"

/* Where new tensors go unless the script says otherwise. */
WgDevice *wg_runtime_get_default_device (void);
void wg_runtime_set_default_device (WgDevice *device);

/* Standard output, and one line of warning for standard error. */
void wg_runtime_print (const char *text, size_t length);
void wg_runtime_notice (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Fails once the user has asked to stop, and frees cycles when that is due. Call it in any loop
 * that a script can make long. */
gboolean wg_runtime_check_cancel (GError **error);

/* Fails with RecursionError when the C stack is nearly full. Call it before recursing on data. */
gboolean wg_runtime_check_stack (GError **error);

/* torch.device. */
extern const WgType wg_device_type;
WgValue wg_value_device (WgDevice *device);

/* A WgConverter to a usable WgDevice *, from a torch.device, a string or a GPU's index. */
gboolean wg_value_to_device (WgValue value, void *result, GError **error);

/* Values whose pointer is a counted WgTensor: torch.Tensor, numpy.ndarray (on the CPU, without
 * gradients, never bfloat16), and NumPy's scalars (the same, with no dimensions). An array has a
 * WgTensor of its own, which may share its storage: wg_value_take (&wg_array_type, detached). */
extern const WgType wg_tensor_type;
extern const WgType wg_array_type;
extern const WgType wg_array_scalar_type;
extern const WgType *const wg_array_float64_type;
