/* Each thread of a team has a share of the chunks. It starts on its own, so that repeated work
 * finds its data in the same core's cache, and then takes what is left of the others'.
 *
 * There is no barrier. The caller waits only for chunks that a worker has claimed, so on a busy
 * machine, where the workers seldom get a core, it does the work alone and loses nothing. */
#include "cpu/wg-team.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "base/wg-system.h"

/* A thread that has nothing to do spins this long before it sleeps. Waking takes tens of
 * microseconds, which is more than many operations do. */
#define SPIN_SECONDS 300e-6

/* A worker offers its core to other programs this often, at a moment when it holds no chunk.
 * Otherwise the system would take the core in the middle of one, and the caller would wait. */
#define YIELD_SECONDS 200e-6

#define SPINS_PER_CLOCK_READING 32
#define NO_CORE (-1)

/* Keeps counters that different threads write out of each other's cache lines. Processors fetch
 * those in pairs. */
#define OWN_CACHE_LINES _Alignas(128)

typedef struct
{
  /* Whoever counts this down from above zero has claimed a chunk. Only then may it read the next
   * three fields, which stay as they are until that chunk is reported as finished. */
  OWN_CACHE_LINES _Atomic int64_t unclaimed;
  int64_t end;
  WgParallelFunc func;
  void *user_data;

  atomic_bool asleep;
  sem_t alarm;

  WgTeam *team;
  pthread_t thread;
} Member;

struct WgTeam
{
  Member *members; /* the first is the caller */
  int n_members;
  int threads; /* as asked for */
  atomic_bool closing;
  int reserved_core; /* which the workers keep off */

  OWN_CACHE_LINES _Atomic int64_t unfinished;
};

typedef gboolean (*Condition) (const Member *member);

/* The workers of all teams that are not asleep. */
static atomic_int n_awake;

static _Thread_local gboolean is_at_work;

static inline void
pause_core (void)
{
#if defined(__x86_64__)
  __builtin_ia32_pause ();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

static void
wake (Member *member)
{
  if (atomic_load (&member->asleep) && atomic_exchange (&member->asleep, FALSE))
    sem_post (&member->alarm);
}

/* Sleeps unless @is_met. It may return early, so look at the condition again. */
static void
sleep_unless (Member *self, Condition is_met)
{
  atomic_store (&self->asleep, TRUE);
  if (!is_met (self))
    sem_wait (&self->alarm);
  atomic_store (&self->asleep, FALSE);
}

static gboolean
spin_until (const Member *self, Condition is_met)
{
  double deadline = 0;

  for (;;)
    {
      for (int i = 0; i < SPINS_PER_CLOCK_READING; i++)
        {
          if (is_met (self))
            return TRUE;
          pause_core ();
        }

      double now = wg_system_seconds ();

      if (deadline == 0)
        deadline = now + SPIN_SECONDS;
      else if (now > deadline)
        return FALSE;
    }
}

static gboolean
has_work (const Member *member)
{
  return atomic_load (&member->unclaimed) > 0 || atomic_load (&member->team->closing);
}

static gboolean
is_finished (const Member *member)
{
  return atomic_load (&member->team->unfinished) == 0;
}

/* Claims and runs chunks of @owner's share until none is left. Gives how many it ran. */
static int64_t
run_share (Member *owner, int thread)
{
  int64_t count = 0;

  while (atomic_load (&owner->unclaimed) > 0)
    {
      int64_t from_end = atomic_fetch_sub (&owner->unclaimed, 1);

      if (from_end <= 0)
        break;
      owner->func (owner->end - from_end, thread, owner->user_data);
      count++;
    }
  return count;
}

/* Runs the thread's own share, and then what is left of the others. Gives TRUE if this thread
 * finished the last chunk. */
static gboolean
run_shares (WgTeam *self, int thread)
{
  int64_t count = 0;

  is_at_work = TRUE;
  for (int i = 0; i < self->threads; i++)
    count += run_share (&self->members[(thread + i) % self->threads], thread);
  is_at_work = FALSE;
  if (count == 0)
    return FALSE;
  return atomic_fetch_sub (&self->unfinished, count) == count;
}

static void
yield_if_due (double *last_yield)
{
  if (wg_system_seconds () - *last_yield < YIELD_SECONDS)
    return;
  sched_yield ();
  *last_yield = wg_system_seconds ();
}

static void *
run_worker (void *data)
{
  Member *self = data;
  WgTeam *team = self->team;
  double last_yield = 0;

  atomic_fetch_add (&n_awake, 1);
  while (!atomic_load (&team->closing))
    {
      if (run_shares (team, (int) (self - team->members)))
        wake (&team->members[0]);

      yield_if_due (&last_yield);
      if (!spin_until (self, has_work))
        {
          atomic_fetch_sub (&n_awake, 1);
          sleep_unless (self, has_work);
          atomic_fetch_add (&n_awake, 1);
        }
    }
  atomic_fetch_sub (&n_awake, 1);
  return NULL;
}

/* Linux often wakes a thread on the core of the thread that woke it, above all in a virtual
 * machine, and the two then take turns there while another core idles. So the workers may run
 * anywhere that the caller may, except on @core. */
static void
reserve_core (WgTeam *self, int core)
{
  cpu_set_t cores;

  if (core == self->reserved_core)
    return;
  self->reserved_core = core;
  if (sched_getaffinity (0, sizeof cores, &cores) != 0)
    return;

  if (core != NO_CORE && CPU_COUNT (&cores) >= self->n_members)
    CPU_CLR (core, &cores);
  for (int i = 1; i < self->n_members; i++)
    pthread_setaffinity_np (self->members[i].thread, sizeof cores, &cores);
}

static void
wait_for_workers (WgTeam *self)
{
  Member *caller = &self->members[0];

  if (spin_until (caller, is_finished))
    return;

  /* A worker may have lost its core to another program. It can have this one. */
  reserve_core (self, NO_CORE);
  while (!is_finished (caller))
    sleep_unless (caller, is_finished);
}

void
wg_team_run (WgTeam *self, int64_t n_chunks, WgParallelFunc func, void *user_data)
{
  int n_shares = (int) MIN (n_chunks, self->n_members);
  int64_t first = 0;

  reserve_core (self, sched_getcpu ());
  atomic_store (&self->unfinished, n_chunks);
  for (int i = 0; i < n_shares; i++)
    {
      Member *member = &self->members[i];
      int64_t end = n_chunks * (i + 1) / n_shares;

      member->end = end;
      member->func = func;
      member->user_data = user_data;
      atomic_store (&member->unclaimed, end - first);
      wake (member);
      first = end;
    }

  if (!run_shares (self, 0))
    wait_for_workers (self);
}

WgTeam *
wg_team_new (int threads)
{
  WgTeam *self = g_aligned_alloc0 (1, sizeof (WgTeam), _Alignof(WgTeam));

  self->members = g_aligned_alloc0 (threads, sizeof (Member), _Alignof(Member));
  self->threads = threads;
  self->reserved_core = NO_CORE;
  for (int i = 0; i < threads; i++)
    {
      self->members[i].team = self;
      sem_init (&self->members[i].alarm, FALSE, 0);
    }

  for (self->n_members = 1; self->n_members < threads; self->n_members++)
    {
      Member *worker = &self->members[self->n_members];

      if (pthread_create (&worker->thread, NULL, run_worker, worker) != 0)
        break;
    }
  return self;
}

void
wg_team_free (WgTeam *self)
{
  atomic_store (&self->closing, TRUE);
  for (int i = 1; i < self->n_members; i++)
    wake (&self->members[i]);
  for (int i = 1; i < self->n_members; i++)
    pthread_join (self->members[i].thread, NULL);

  for (int i = 0; i < self->threads; i++)
    sem_destroy (&self->members[i].alarm);
  g_aligned_free (self->members);
  g_aligned_free (self);
}

int
wg_team_get_threads (const WgTeam *self)
{
  return self->threads;
}

gboolean
wg_team_is_at_work (void)
{
  return is_at_work;
}

void
wg_team_wait_for_sleep (void)
{
  /* Another team may be at work, and then its workers never all sleep. */
  double deadline = wg_system_seconds () + 10 * SPIN_SECONDS;

  /* Wait first, since a worker that was just woken has not counted itself yet. */
  do
    g_usleep ((gulong) (SPIN_SECONDS * G_USEC_PER_SEC));
  while (atomic_load (&n_awake) > 0 && wg_system_seconds () < deadline);
}
