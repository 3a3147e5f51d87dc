/* Times a fixture for one turn: warm up, batch, sample and synchronise. */
#pragma once

#include "bench/wg-fixture.h"

typedef struct
{
  double warm_up_seconds;
  double seconds;      /* how long to take samples for; at least one is taken */
  double call_seconds; /* what a call is expected to take */
  gboolean cold;       /* flush the caches before each sample */
  int64_t cache_bytes; /* of the device's last cache */
} WgSampling;

typedef struct
{
  int64_t batch;                 /* the calls in each sample */
  gboolean waited;               /* its threads waited for a core, long enough to matter */
  double total_seconds;          /* of a loop of calls; otherwise NaN */
  double unsynchronized_seconds; /* the same before the GPU was waited for */
} WgSampled;

/* Appends seconds per call to @samples. */
gboolean wg_sampler_run (WgFixture *fixture, const WgSampling *sampling, GArray *samples,
                         WgSampled *sampled, GError **error);

/* Times one whole job, by the host's clock: allocate, copy in, call and copy out. */
gboolean wg_sampler_time_end_to_end (WgFixture *fixture, double *seconds, GError **error);
