/* Runs chunks of work on several threads. Each calling thread has a team of its own, so callers
 * never wait for each other, and workers inherit their caller's priority. */
#include "cpu/wg-parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/wg-system.h"
#include "cpu/wg-team.h"

#define MAX_THREADS 1024

static atomic_int chosen_threads;
static pthread_key_t team_key;

static int
default_threads (void)
{
  const char *setting = g_getenv ("OMP_NUM_THREADS");
  gint64 requested = setting != NULL ? g_ascii_strtoll (setting, NULL, 10) : 0;

  return (int) MIN (requested > 0 ? requested : wg_system_usable_cores (), MAX_THREADS);
}

int
wg_parallel_get_threads (void)
{
  if (atomic_load (&chosen_threads) == 0)
    wg_parallel_set_threads (0);
  return atomic_load (&chosen_threads);
}

void
wg_parallel_set_threads (int threads)
{
  atomic_store (&chosen_threads, threads > 0 ? MIN (threads, MAX_THREADS) : default_threads ());
}

static void
free_team (void *team)
{
  wg_team_free (team);
}

static void
create_team_key (void)
{
  pthread_key_create (&team_key, free_team);
}

/* The calling thread's team, which ends when that thread does. */
static WgTeam *
get_team (int threads)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, create_team_key);

  WgTeam *team = pthread_getspecific (team_key);

  if (team != NULL && wg_team_get_threads (team) == threads)
    return team;
  if (team != NULL)
    wg_team_free (team);
  team = wg_team_new (threads);
  pthread_setspecific (team_key, team);
  return team;
}

void
wg_parallel_for (int64_t n_chunks, WgParallelFunc func, void *user_data)
{
  int threads = n_chunks <= 1 || wg_team_is_at_work () ? 1 : wg_parallel_get_threads ();

  if (threads > 1)
    wg_team_run (get_team (threads), n_chunks, func, user_data);
  else
    for (int64_t chunk = 0; chunk < n_chunks; chunk++)
      func (chunk, 0, user_data);
}
