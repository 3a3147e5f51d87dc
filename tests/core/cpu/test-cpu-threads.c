/* The threads behind wg_parallel_for(). */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "cpu/wg-cpu.h"
#include "cpu/wg-parallel.h"
#include "support/wg-test.h"

#define N_CHUNKS 100
#define N_CALLERS 4

static void
count_visit (int64_t chunk, int thread, void *user_data)
{
  g_assert_cmpint (thread, <, wg_parallel_get_threads ());
  atomic_fetch_add ((atomic_int *) user_data + chunk, 1);
}

static void
visit_nested (int64_t chunk, int thread, void *user_data)
{
  wg_parallel_for (N_CHUNKS, count_visit, user_data);
}

static void
test_each_chunk_once (void)
{
  static const int counts[] = { 1, 2, 70, 5 };

  for (gsize i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      atomic_int visits[N_CHUNKS] = { 0 };

      wg_parallel_set_threads (counts[i]);
      g_assert_cmpint (wg_parallel_get_threads (), ==, counts[i]);
      wg_parallel_for (0, count_visit, visits);
      wg_parallel_for (N_CHUNKS, count_visit, visits);
      wg_parallel_for (3, visit_nested, visits);
      for (int chunk = 0; chunk < N_CHUNKS; chunk++)
        g_assert_cmpint (visits[chunk], ==, 4);
    }
}

/* Not atomic, so that ThreadSanitizer checks the order between one call and the next. */
static void
add_one (int64_t chunk, int thread, void *user_data)
{
  ((int *) user_data)[chunk]++;
}

static void *
call_many_times (void *data)
{
  int visits[N_CHUNKS] = { 0 };
  int expected[N_CHUNKS] = { 0 };

  for (int call = 0; call < 5000; call++)
    {
      int n_chunks = 2 + call * 7 % (N_CHUNKS - 1);

      wg_parallel_for (n_chunks, add_one, visits);
      for (int chunk = 0; chunk < n_chunks; chunk++)
        expected[chunk]++;
      g_assert_cmpmem (visits, sizeof visits, expected, sizeof expected);
      if (call % 500 == 0)
        wg_cpu_rest ();
    }
  return NULL;
}

static void
test_several_callers (void)
{
  pthread_t callers[N_CALLERS];

  wg_parallel_set_threads (3);
  for (int i = 0; i < N_CALLERS; i++)
    g_assert_cmpint (pthread_create (&callers[i], NULL, call_many_times, NULL), ==, 0);
  for (int i = 0; i < N_CALLERS; i++)
    pthread_join (callers[i], NULL);
}

typedef struct
{
  pthread_barrier_t barrier;
  pthread_t worker;
  pid_t worker_id;
} Meeting;

/* Neither of two chunks ends until both have begun, so the worker must take one. */
static void
meet (int64_t chunk, int thread, void *user_data)
{
  Meeting *meeting = user_data;

  pthread_barrier_wait (&meeting->barrier);
  if (thread == 0)
    return;

  /* This is long enough for the caller to fall asleep too. */
  g_usleep (5000);
  meeting->worker = pthread_self ();
  meeting->worker_id = gettid ();
}

static void
meet_worker (Meeting *meeting)
{
  wg_parallel_set_threads (2);
  meeting->worker_id = 0;
  pthread_barrier_init (&meeting->barrier, NULL, 2);
  wg_parallel_for (2, meet, meeting);
  pthread_barrier_destroy (&meeting->barrier);
  g_assert_cmpint (meeting->worker_id, !=, 0);
}

static void
wait_until_asleep (pid_t thread)
{
  g_autofree char *path = g_strdup_printf ("/proc/self/task/%d/status", thread);

  for (;;)
    {
      g_autofree char *status = NULL;

      g_assert_true (g_file_get_contents (path, &status, NULL, NULL));
      if (strstr (status, "(sleeping)") != NULL)
        return;
      g_usleep (1000);
    }
}

static void
test_sleep_and_wake (void)
{
  Meeting meeting;

  for (int i = 0; i < 3; i++)
    {
      meet_worker (&meeting);
      wait_until_asleep (meeting.worker_id);
    }
}

static sem_t held;
static int release_pipe[2];

/* Waits until the pipe is closed. A signal handler may not wait for a semaphore. */
static void
hold_thread (int number)
{
  char byte;

  sem_post (&held);
  if (read (release_pipe[0], &byte, 1) == 0)
    close (release_pipe[0]);
}

/* A signal handler keeps the worker from running, as a busy machine would. */
static void
test_absent_worker (void)
{
  atomic_int visits[N_CHUNKS] = { 0 };
  Meeting meeting;

  meet_worker (&meeting);
  wait_until_asleep (meeting.worker_id);
  sem_init (&held, FALSE, 0);
  g_assert_no_errno (pipe (release_pipe));
  signal (SIGUSR1, hold_thread);
  pthread_kill (meeting.worker, SIGUSR1);
  sem_wait (&held);

  wg_parallel_for (N_CHUNKS, count_visit, visits);
  for (int chunk = 0; chunk < N_CHUNKS; chunk++)
    g_assert_cmpint (visits[chunk], ==, 1);
  close (release_pipe[1]);
}

static int
count_threads (void)
{
  g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, NULL);
  int count = 0;

  while (g_dir_read_name (tasks) != NULL)
    count++;
  return count;
}

static void
test_rest_stops_openblas (void)
{
  enum
  {
    SIDE = 256
  };
  static float ones[SIDE * SIDE];
  static float product[SIDE * SIDE];
  WgMatrix input = { .data = ones,
                     .batch_stride = 0,
                     .row_stride = SIDE * sizeof (float),
                     .column_stride = sizeof (float) };
  WgGemmPlan plan = { .dtype = WG_DTYPE_FLOAT32,
                      .batch = 1,
                      .m = SIDE,
                      .n = SIDE,
                      .k = SIDE,
                      .a = input,
                      .b = input,
                      .c = { .data = product },
                      .variant = "blas" };
  int threads_before = count_threads ();
  WgVariantFacts facts;

  if (!wg_cpu_backend ()->variant_facts (0, "blas", WG_DTYPE_FLOAT32, &facts, NULL))
    {
      g_test_skip ("OpenBLAS is not installed");
      return;
    }

  for (int i = 0; i < SIDE * SIDE; i++)
    ones[i] = 1;
  for (int threads = 1; threads <= 3; threads++)
    {
      wg_parallel_set_threads (threads);
      memset (product, 0, sizeof product);
      g_assert_true (wg_cpu_backend ()->gemm (0, &plan, NULL, NULL));
      for (int i = 0; i < SIDE * SIDE; i++)
        g_assert_cmpfloat (product[i], ==, SIDE);

      /* A joined thread can stay listed for a moment. */
      wg_cpu_rest ();
      for (int tries = 0; tries < 5000 && count_threads () > threads_before; tries++)
        g_usleep (1000);
      g_assert_cmpint (count_threads (), <=, threads_before);
    }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/cpu/threads/each-chunk-once", test_each_chunk_once);
  g_test_add_func ("/cpu/threads/several-callers", test_several_callers);
  g_test_add_func ("/cpu/threads/sleep-and-wake", test_sleep_and_wake);
  g_test_add_func ("/cpu/threads/absent-worker", test_absent_worker);
  g_test_add_func ("/cpu/threads/rest-stops-openblas", test_rest_stops_openblas);
  return g_test_run ();
}
