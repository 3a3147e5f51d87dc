/* Runs every kernel family of a device at awkward sizes and strides, between guard bytes, and
 * checks the results against the float64 references. */
#pragma once

#include "device/wg-device.h"

typedef enum
{
  WG_CHECK_PASSED,
  WG_CHECK_FAILED,
  WG_CHECK_SKIPPED, /* a variant that this device or machine lacks */
} WgCheckStatus;

/* The outcome of the cases of one op, or of one variant and dtype. It lasts only for the callback.
 */
typedef struct
{
  const char *family; /* the back end's slot */
  const char *name;
  WgCheckStatus status;
  int n_cases;
  double max_error;
  const char *reason; /* the first failing case and what went wrong; NULL if it passed */
  double progress;    /* the share of checks done */
} WgCheck;

typedef void (*WgCheckFunc) (const WgCheck *check, void *user_data);

typedef struct
{
  const char *family; /* NULL for all */
  uint32_t seed;
  int rounds; /* how many times the usual number of random cases; at least 1 */
} WgSelftestOptions;

/* NULL-terminated. */
const char *const *wg_selftest_families (void);

/* Returns whether no check failed. Stops early only if the device is lost. */
gboolean wg_selftest_run (WgDevice *device, const WgSelftestOptions *options, WgCheckFunc func,
                          void *user_data);
