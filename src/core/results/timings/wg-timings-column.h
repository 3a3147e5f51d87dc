/* What the name of a column, or of a benchmark's parameter, says about its values. */
#pragma once

#include <glib.h>

typedef enum
{
  WG_ROLE_UNKNOWN, /* it may be a parameter, so rows that differ in it stay apart */
  WG_ROLE_VARIANT,
  WG_ROLE_WORKLOAD,
  WG_ROLE_DEVICE,
  WG_ROLE_DTYPE,
  WG_ROLE_TYPE, /* a dtype if its value is one, or else a parameter */
  WG_ROLE_BLOCK_SIZE,
  WG_ROLE_THREADS,
  WG_ROLE_REASON,
  WG_ROLE_UNIT, /* of the row's time */

  WG_ROLE_SHAPE,
  WG_ROLE_SIDE,
  WG_ROLE_M,
  WG_ROLE_N,
  WG_ROLE_K,
  WG_ROLE_AMOUNT, /* a size that is not a matrix's side, such as a count of elements */
  WG_ROLE_BATCH,  /* how many operands of that size one call takes */

  WG_ROLE_STATUS,
  WG_ROLE_PASSED, /* yes or no */
  WG_ROLE_FAILED, /* yes or no, an exit status or a count of faults */
  WG_ROLE_CHECK,  /* a verdict if its value is one, or else a parameter */
  WG_ROLE_ERROR,  /* the size of a rounding error, or a failure's message */
  WG_ROLE_REPETITION,
  WG_ROLE_CALLS,
  WG_ROLE_OUTCOME, /* something else that was measured, such as a deviation or a speed-up */

  WG_ROLE_TIME,
  WG_ROLE_FLOP_RATE,
  WG_ROLE_BYTE_RATE,
  WG_N_ROLES
} WgTimingsRole;

typedef struct
{
  char *name;
  WgTimingsRole role;
  int rank; /* among columns of one role, the lowest is used */

  /* Only for a time or a rate. */
  double unit;  /* in seconds, FLOP/s or bytes/s; 0 if the name gives none */
  char *series; /* what the name says besides: "naive" for naive_ms, and "" for time_ms */
  gboolean is_total;
  gboolean is_repetition; /* run1_ms, run2_ms... */
} WgTimingsColumn;

void wg_timings_column_init (WgTimingsColumn *self, const char *name);
void wg_timings_column_clear (WgTimingsColumn *self);

/* The seconds in a unit such as "ms" or "(µs)", or 0 if @text is none. */
double wg_timings_parse_unit (const char *text);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgTimingsColumn, wg_timings_column_clear)
