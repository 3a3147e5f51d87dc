/* The one error domain. A message is a translated sentence that names the cause. */
#pragma once

#include <glib.h>
#include <glib/gi18n-lib.h>

#define WG_ERROR (wg_error_quark ())

/* The codes cross the module boundary as numbers, so only append. A new one also needs a name in
 * protocol/wg-message.c. */
typedef enum
{
  WG_ERROR_FAILED,
  WG_ERROR_USAGE,       /* a bad option or request */
  WG_ERROR_IO,          /* the system refused a read or a write */
  WG_ERROR_FORMAT,      /* a damaged, truncated or foreign file or message */
  WG_ERROR_CHANGED,     /* a file was rewritten while it was being read */
  WG_ERROR_LIMIT,       /* past a documented limit */
  WG_ERROR_UNSUPPORTED, /* valid, but outside what Warpglass does */
  WG_ERROR_NOT_FOUND,   /* no such tensor, variable or variant */
  WG_ERROR_CANCELLED,
  WG_ERROR_NO_MEMORY,
  WG_ERROR_SHAPE,
  WG_ERROR_TYPE,
  WG_ERROR_INDEX,
  WG_ERROR_VALUE,
  WG_ERROR_NO_DEVICE,     /* absent or unusable */
  WG_ERROR_REFUSED,       /* a launch that the device's limits forbid */
  WG_ERROR_DEVICE,        /* a driver call failed; the device still works */
  WG_ERROR_DEVICE_LOST,   /* sticky: the device is gone until the process restarts */
  WG_ERROR_CONNECTION,    /* a child or a remote host ended or never answered */
  WG_ERROR_NOT_FOR_DTYPE, /* an operation that is not defined for its tensors' dtype */
} WgErrorCode;

/* Inline, so that modules share the domain without linking the core. */
static inline GQuark
wg_error_quark (void)
{
  return g_quark_from_string ("wg-error-quark");
}

/* Sets @error and gives FALSE, for `return wg_fail (error, WG_ERROR_SHAPE, _("..."), ...);`. */
#define wg_fail(error, code, ...) (g_set_error ((error), WG_ERROR, (code), __VA_ARGS__), FALSE)

/* The same for functions that return a pointer. */
#define wg_fail_null(error, code, ...)                                                             \
  (g_set_error ((error), WG_ERROR, (code), __VA_ARGS__), (void *) NULL)
