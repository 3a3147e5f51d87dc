/* Runs a grid one block at a time. Each thread runs alone until it ends or meets a barrier, which
 * is the schedule that shows a missing barrier most surely. A fiber runs thread after thread, so
 * a kernel without barriers needs only one. */
#include "wg-sim-threads.h"

#include <driver_types.h>
#include <glib.h>
#include <signal.h>
#include <stdint.h>

#include "wg-sim-fiber.h"

#define MAX_THREADS 1024
#define WARP_SIZE 32

typedef struct Worker
{
  WgSimFiber fiber;
  struct Worker *next; /* in the same queue */
  unsigned exchanges;
} Worker;

typedef struct
{
  Worker *first;
  Worker *last;
  unsigned length;
} Queue;

WgSimPosition wg_sim_position;

static struct
{
  const WgSimKernel *kernel;
  const void *args;
  unsigned n_threads;
  unsigned n_started;
  unsigned n_ended;
  gboolean backwards; /* every other block starts with its last thread */
  int status;
  Queue ready;
  Queue at_block_barrier;
  Queue at_warp_barrier[MAX_THREADS / WARP_SIZE];
} block;

static WgSimFiber scheduler;
static Worker workers[MAX_THREADS];
static Worker *running;
static _Thread_local gboolean is_in_kernel;
static struct sigaction outer_action;

static void
set_thread (unsigned linear)
{
  WgSimIndex size = wg_sim_position.block_size;

  wg_sim_position.linear_thread = linear;
  /* Most blocks have one dimension, and are spared the divisions. */
  if (linear < size.x)
    wg_sim_position.thread = (WgSimIndex){ .x = linear };
  else
    wg_sim_position.thread = (WgSimIndex){ .x = linear % size.x,
                                           .y = linear / size.x % size.y,
                                           .z = linear / size.x / size.y };
}

static void
run_threads (void)
{
  while (block.n_started < block.n_threads)
    {
      set_thread (block.backwards ? block.n_threads - 1 - block.n_started : block.n_started);
      block.n_started++;
      running->exchanges = 0;
      block.kernel->run (block.args);
      block.n_ended++;
    }
  wg_sim_fiber_exit (&running->fiber, &scheduler);
}

/* Waits at a barrier. The last of the @expected threads to arrive moves them all to the front of
 * the ready queue, so that a warp gets as far ahead of the others as it may. */
static void
wait_in (Queue *queue, unsigned expected)
{
  unsigned linear = wg_sim_position.linear_thread;
  Worker *self = running;

  if (queue->length == 0)
    queue->first = self;
  else
    queue->last->next = self;
  queue->last = self;
  queue->length++;
  if (queue->length == expected)
    {
      self->next = block.ready.first;
      block.ready.first = queue->first;
      queue->length = 0;
    }
  wg_sim_fiber_switch (&self->fiber, &scheduler);
  set_thread (linear);
}

void
wg_sim_sync_block (void)
{
  wait_in (&block.at_block_barrier, block.n_threads);
}

void
wg_sim_sync_warp (void)
{
  unsigned warp = wg_sim_position.linear_thread / WARP_SIZE;

  wait_in (&block.at_warp_barrier[warp], MIN (block.n_threads - warp * WARP_SIZE, WARP_SIZE));
}

/* With two sets of slots, a thread that runs ahead cannot overwrite what another has yet to read.
 */
size_t
wg_sim_exchange (size_t value, unsigned from_lane)
{
  static size_t slots[2][MAX_THREADS];
  size_t *set = slots[running->exchanges++ % 2];
  unsigned linear = wg_sim_position.linear_thread;

  set[linear] = value;
  wg_sim_sync_warp ();
  return set[linear / WARP_SIZE * WARP_SIZE + from_lane % WARP_SIZE];
}

void
wg_sim_abort_kernel (int status)
{
  block.status = status;
  wg_sim_fiber_exit (&running->fiber, &scheduler);
}

/* A fault outside a kernel is not the double's. Returning repeats it under the earlier handler. */
static void
on_fault (int signal_number)
{
  if (is_in_kernel)
    wg_sim_abort_kernel (cudaErrorIllegalAddress);
  sigaction (signal_number, &outer_action, NULL);
}

static void
run_block (void)
{
  unsigned n_workers = 0;

  block.n_started = 0;
  block.n_ended = 0;
  while (block.status == 0 && block.n_ended < block.n_threads)
    {
      running = block.ready.first;
      if (running != NULL)
        block.ready.first = running->next;
      else if (block.n_started < block.n_threads)
        {
          running = &workers[n_workers++];
          wg_sim_fiber_start (&running->fiber, run_threads);
        }
      else
        {
          block.status = cudaErrorLaunchFailure; /* some wait at a barrier that others skipped */
          break;
        }
      wg_sim_fiber_switch (&scheduler, &running->fiber);
    }
  for (unsigned i = 0; block.status != 0 && i < n_workers; i++)
    wg_sim_fiber_abandon (&workers[i].fiber);
}

int
wg_sim_run_grid (const WgSimKernel *kernel, WgSimIndex grid, WgSimIndex size, const void *args)
{
  const struct sigaction action = { .sa_handler = on_fault, .sa_flags = SA_NODEFER };
  uint64_t n_blocks = (uint64_t) grid.x * grid.y * grid.z;

  block = (typeof (block)){ .kernel = kernel, .args = args, .n_threads = size.x * size.y * size.z };
  wg_sim_position = (WgSimPosition){ .block_size = size, .grid_size = grid };
  sigaction (SIGSEGV, &action, &outer_action);
  is_in_kernel = TRUE;
  for (uint64_t i = 0; i < n_blocks && block.status == 0; i++)
    {
      wg_sim_position.block =
          (WgSimIndex){ .x = i % grid.x, .y = i / grid.x % grid.y, .z = i / grid.x / grid.y };
      block.backwards = i % 2 == 1;
      run_block ();
    }
  is_in_kernel = FALSE;
  sigaction (SIGSEGV, &outer_action, NULL);
  return block.status;
}
