/* A benchmark's options, read and checked, with its preset's defaults filled in. */
#pragma once

#include "bench/wg-schedule.h"

typedef struct
{
  const char *preset;   /* "" if there is none */
  GPtrArray *workloads; /* of WgWorkload */
  GPtrArray *devices;   /* of WgDevice */
  char **variants;      /* NULL for the default ones */
  GArray *sizes;        /* of WgExtent; empty for each device's own */
  GArray *block_sizes;
  GArray *threads; /* of int, and never empty; 0 is the default */
  WgCaseSpec spec; /* but for its workload and extent */
  double max_time;
  int64_t calls;
  gboolean flush_caches;
} WgChoices;

/* Clear @self afterwards, even after a failure. Adds to @notices the GPUs that cannot be used. */
gboolean wg_choices_parse (WgChoices *self, const WgBenchOptions *given, GPtrArray *notices,
                           GError **error);
void wg_choices_clear (WgChoices *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WgChoices, wg_choices_clear)
