/* The state of one comparison of runs, shared by the files behind wg-outliers.h. */
#pragma once

#include "results/wg-change.h"
#include "results/wg-outliers.h"

/* One device in one run. */
typedef struct WgRunDevice
{
  const WgResults *run;
  const char *id;
  const char *model;

  /* A key says what a point measured, so the same point has the same key on every device. The keys
   * belong to WgRunComparer.keys, and are compared as pointers. */
  GPtrArray *keys;    /* in the file's order */
  GHashTable *points; /* from those keys to WgMeasurement */

  struct WgRunDevice *counterpart; /* for the first run of a pair, the same device in the second */
  WgStanding worst;
  WgFleetRow *row; /* NULL until it has a finding */
} WgRunDevice;

/* What a point is compared with. */
typedef struct
{
  const WgMeasurement *example; /* a timed point behind it; NULL if there is no reference */
  WgTiming timing;
  gboolean is_alone;       /* only the example has a time, so it has nothing to be compared with */
  gboolean judges_machine; /* see wg_change_test_run() */
} WgReference;

typedef struct
{
  WgFindings *result;
  WgChangeTest *test;
  GStringChunk *keys;
  GHashTable *columns;      /* from the labels of the fleet's columns to their positions */
  GPtrArray *devices;       /* of WgRunDevice */
  GHashTable *examined;     /* the set of runs that have had a verdict on something */
  GArray *smallest_changes; /* of double, one from each compared point */
  GArray *machine_ratios;   /* likewise */
} WgRunComparer;

/* wg-run-comparer.c */

/* The findings go into @result. @n_points and @threshold are as for wg_change_test_new(). */
void wg_run_comparer_init (WgRunComparer *self, WgFindings *result, guint n_points,
                           double threshold);
void wg_run_comparer_clear (WgRunComparer *self);

/* Adds a device that has no points. */
WgRunDevice *wg_run_comparer_add_device (WgRunComparer *self, const WgResults *run, const char *id);

/* Adds each device of @run, with its points. */
void wg_run_comparer_add_run (WgRunComparer *self, const WgResults *run);

/* Records the verdict on one point. @point is NULL if @device lacks what the reference has. */
void wg_run_comparer_compare_point (WgRunComparer *self, WgRunDevice *device,
                                    const WgMeasurement *point, const WgReference *reference);

/* Keeps @standing for the device, or for its counterpart, if that is its worst so far. */
void wg_run_device_raise_standing (WgRunDevice *self, WgStanding standing);

/* wg-run-comparer-pair.c */

void wg_run_comparer_compare_pair (WgRunComparer *self, const WgResults *first,
                                   const WgResults *second);

/* wg-run-comparer-fleet.c */

void wg_run_comparer_compare_fleet (WgRunComparer *self, GPtrArray *runs);
