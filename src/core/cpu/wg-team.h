/* The worker threads behind wg_parallel_for(). Only the thread that made a team may use it. */
#pragma once

#include <glib.h>

#include "cpu/wg-parallel.h"

typedef struct WgTeam WgTeam;

/* @threads counts the caller. If the system refuses to start a worker, the team is smaller. */
WgTeam *wg_team_new (int threads);
void wg_team_free (WgTeam *self);

int wg_team_get_threads (const WgTeam *self);

void wg_team_run (WgTeam *self, int64_t n_chunks, WgParallelFunc func, void *user_data);

/* Whether this thread is inside a chunk of any team. */
gboolean wg_team_is_at_work (void);

/* Returns once the idle workers of every team have gone to sleep. */
void wg_team_wait_for_sleep (void);
