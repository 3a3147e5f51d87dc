/* Runs a schedule's points in rounds, in which they take turns. No point gets a time unless its
 * result has been verified, before and after. */
#pragma once

#include "bench/wg-schedule.h"

typedef struct WgBench WgBench;

/* Borrows @schedule, whose budget starts now. */
WgBench *wg_bench_new (const WgSchedule *schedule);
void wg_bench_free (WgBench *self);

/* The first line of the results: the hardware, the software and the plan. A new object. */
json_t *wg_bench_create_header (WgBench *self);

/* Finds the point whose turn is next, or gives FALSE once the run is over. Every point has a turn
 * in round 0, in the schedule's order. */
gboolean wg_bench_find_turn (WgBench *self, guint *position, int *round);

/* Takes the turn that was found. It never fails: what went wrong is the point's status. */
void wg_bench_take_turn (WgBench *self);

/* A new measurement, of the turns so far of a point that has had one. */
WgMeasurement *wg_bench_get_measurement (WgBench *self, guint position);

/* From 0 to 1. */
double wg_bench_get_progress (WgBench *self);

/* Why a device failed, other than by refusing a launch or running out of memory; or NULL. */
const char *wg_bench_get_fault (WgBench *self);

/* The workloads and their variants on this machine's back ends. It creates no CUDA context. */
json_t *wg_bench_list_variants (void);

/* Runs an untrusted @measurement's point again from its seed. Gives new tensors on the CPU: its
 * result and, unless @errors is NULL, that less the float64 reference. */
gboolean wg_bench_recompute (const WgMeasurement *measurement, WgTensor **result, WgTensor **errors,
                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgBench, wg_bench_free)
