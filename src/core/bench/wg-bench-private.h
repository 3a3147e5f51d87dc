/* What the files of a running benchmark share. */
#pragma once

#include "bench/wg-bench.h"
#include "bench/wg-control.h"
#include "bench/wg-forecast.h"
#include "machine/wg-listing.h"
#include "sensors/wg-gpu-sensors.h"

/* With fewer rounds, a point's uncertainty is itself too uncertain to settle anything. */
#define WG_FEWEST_ROUNDS 3

typedef struct
{
  WgDeviceInfo *info;
  WgGpuSensors *sensors; /* NULL unless NVML watches it */
  WgControl *control;
  int64_t cache_bytes;
  double last_busy; /* when its last samples ended, by wg_system_seconds() */
  gboolean is_lost; /* its back end cannot be used again in this process */
} WgBenchDevice;

/* A turn is the timing of one point in one round. This is what it found. A number is NaN where it
 * does not apply. */
typedef struct
{
  double seconds; /* the median of its samples */
  int64_t n_samples;
  double end_to_end_seconds;
  double total_seconds;
  double unsynchronized_seconds;
  WgControlReading control;
  WgGpuConditions conditions; /* the CPU has only whether it was shared */
} WgTurn;

/* One point on its way through the rounds. */
typedef struct
{
  const WgPoint *point;
  WgBenchDevice *device;
  WgMeasurement *facts; /* its status, and all that does not follow from its turns */
  GArray *turns;        /* of WgTurn */
  GArray *samples;      /* of double */
  GArray *timeline;     /* or NULL */

  gboolean has_checksum;
  uint64_t checksum;   /* of the last result that passed verification */
  double call_seconds; /* the best estimate so far; 0 if there is none */

  double time_limit;
  double calling_seconds;      /* spent on its calls so far */
  double whole_seconds;        /* the same with allocating, and with checking again */
  double next_calling_seconds; /* what another turn would add to calling_seconds */
  double next_whole_seconds;   /* and to whole_seconds */
} WgPointRun;

struct WgBench
{
  const WgSchedule *schedule;
  WgBenchDevice *devices; /* as in the schedule */
  WgPointRun *points;     /* likewise */
  int round;              /* of the next turn */
  guint position;
  GHashTable *timed_work; /* see wg_bench_get_timed_work() */
  WgCase *bench_case;     /* the last turn's inputs, which the next may use again */
  int bench_case_round;
  WgTensor *spacers[2]; /* move a case's memory elsewhere in each round */
  GRand *random;
  double started;
  double deadline;
  char *fault;
};

/* wg-bench-limits.c */

/* Gives what was last timed under @key, which it takes. There is a key for each curve, for each
 * workload's setup and for each CPU peak. A new entry is zeroed. */
WgTimedWork *wg_bench_get_timed_work (WgBench *self, char *key);

/* Fails with the reason unless a point's first turn fits in time and in memory. */
gboolean wg_bench_admit (WgBench *self, WgPointRun *run, gboolean has_inputs, GError **error);

/* Keeps the times of a point's first turn, to forecast larger sizes. @setup_seconds is what the
 * turn took besides its calls. */
void wg_bench_remember_turn (WgBench *self, const WgPointRun *run, double setup_seconds);

/* Whether a point that has had a turn can afford one in the current round. */
gboolean wg_bench_is_due (const WgBench *self, const WgPointRun *run);

/* wg-bench-turn.c */

/* A wrong result does not make this fail. It becomes the point's status. */
gboolean wg_bench_run_turn (WgBench *self, WgPointRun *run, GError **error);

/* wg-bench-measurement.c */

/* A measurement with only what tells the point from others. */
WgMeasurement *wg_bench_start_measurement (const WgPoint *point);

/* Add to a point's facts what its kernel needs, and its device's peaks. */
void wg_bench_record_kernel (WgPointRun *run);
void wg_bench_record_peaks (WgBench *self, WgPointRun *run);
