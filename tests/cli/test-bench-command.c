/* bench, plot and compare as their users run them. */
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <math.h>
#include <signal.h>

#include "results/wg-results.h"
#include "support/wg-test.h"

/* A generous limit, so that a busy machine skips nothing; few points, so that tests stay short. */
#define bench(...)                                                                                 \
  read_run (wg_test_cli (NULL, "bench", "--json", "--max-time", "0.6", __VA_ARGS__))

static const char *
cli_path (void)
{
  return wg_test_build_path ("src/cli/warpglass-cli");
}

static WgResults *
read_run (WgTestRun *finished)
{
  g_autoptr (WgTestRun) run = finished;
  g_autoptr (GError) error = NULL;
  WgResults *results = wg_results_parse (run->out, strlen (run->out), &error);

  if (run->status != 0)
    g_error ("bench ended with %d: %s%s", run->status, run->err, run->out);
  g_assert_no_error (error);
  g_assert_false (wg_results_is_cut_short (results));
  return results;
}

static void
assert_all_ok (const WgResults *run, guint count)
{
  g_assert_cmpuint (run->measurements->len, ==, count);
  for (guint i = 0; i < count; i++)
    g_assert_cmpstr (wg_results_get (run, i)->reason, ==, "");
}

static void
assert_outcome (WgTestRun *finished, int status, const char *text)
{
  g_autoptr (WgTestRun) run = finished;

  wg_assert_contains (status == 2 ? run->err : run->out, text);
  g_assert_cmpint (run->status, ==, status);
}

static void
test_usage (void)
{
  const char *kept = wg_test_write ("kept.jsonl", "old", -1);
  g_autofree char *contents = NULL;

  assert_outcome (wg_test_cli (NULL, "bench", "matmull"), 2, "Did you mean “matmul”?");
  assert_outcome (wg_test_cli (NULL, "bench", "matmul", "--variant", "smid"), 2, "simd");
  assert_outcome (wg_test_cli (NULL, "bench", "add", "--sizes", "2x3x4"), 2, "Only matmul");
  assert_outcome (wg_test_cli (NULL, "bench", "add", "--sizes", "0"), 2, "not a size");
  assert_outcome (wg_test_cli (NULL, "bench", "add", "--dtype", "int8"), 2, "type");
  assert_outcome (wg_test_cli (NULL, "bench", "add", "--threads", "0"), 2, "threads");
  assert_outcome (wg_test_cli (NULL, "bench", "add", "--max-time", "nan"), 2, "time limit");
  assert_outcome (wg_test_cli (NULL, "bench", "add", "--range", "1,1"), 2, "range");
  assert_outcome (wg_test_cli (NULL, "bench", "transfer"), 2, "needs a GPU");
  assert_outcome (wg_test_cli (NULL, "bench", "add", "--device", "cuda"), 2, "CUDA");
  assert_outcome (wg_test_cli (NULL, "bench", "add", "-o", kept, "-o", "chart.gif"), 2, ".png");
  assert_outcome (wg_test_cli (NULL, "plot", kept, "-o", wg_test_scratch_path ("a.png")), 2,
                  "kept.jsonl");
  assert_outcome (wg_test_cli (NULL, "compare", "absent.jsonl"), 2, "absent.jsonl");
  g_assert_true (g_file_get_contents (kept, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, "old");
}

static void
test_outputs_and_history (void)
{
  const char *lines = wg_test_scratch_path ("out.jsonl"), *table = wg_test_scratch_path ("out.csv"),
             *chart = wg_test_scratch_path ("out.svg");

  assert_outcome (wg_test_cli (NULL, "bench", "add", "--sizes", "8,9", "--max-time", "0.1",
                               "--name", "first", "-o", lines, "-o", table, "-o", chart),
                  0, "Addition: ");
  g_assert_true (g_file_test (chart, G_FILE_TEST_EXISTS));
  assert_outcome (wg_test_cli (NULL, "compare", "@first", lines), 0, "in 2 points");
  assert_outcome (wg_test_cli (NULL, "plot", "@1", table, "--baseline", "cpu/simd", "--size",
                               "500x300", "--dark", "-o", chart),
                  0, "");
  assert_outcome (wg_test_cli (NULL, "plot", lines, "--baseline", "blas", "-o", chart), 2,
                  "CPU simd");
  assert_outcome (wg_test_cli (NULL, "bench", "--history"), 0, "first");
  assert_outcome (wg_test_cli (NULL, "bench", "--history", "--json"), 0,
                  "{\"runs\": [{\"name\": \"first\"");
  assert_outcome (wg_test_cli (NULL, "bench", "--forget", "first"), 0, "");
  assert_outcome (wg_test_cli (NULL, "compare", "@first", lines), 2, "no run");
}

static void
test_threads_preset (void)
{
  g_setenv ("OMP_NUM_THREADS", "3", TRUE);

  g_autoptr (WgResults) run = bench ("threads", "--sizes", "8");

  assert_all_ok (run, 4);
  for (guint i = 0; i < 4; i++)
    g_assert_cmpint (wg_results_get (run, i)->threads, ==, i % 2 == 0 ? 1 : 3);
  g_unsetenv ("OMP_NUM_THREADS");
}

static void
test_cold_caches (void)
{
  g_autoptr (WgResults) run = bench ("copy", "--sizes", "8", "--cache", "cold");

  assert_all_ok (run, 1);
  g_assert_cmpstr (wg_results_get (run, 0)->cache, ==, "cold");
  g_assert_cmpint (wg_results_get (run, 0)->batch, ==, 1);
}

static void
test_listing (void)
{
  assert_outcome (wg_test_cli (NULL, "bench", "--list"), 0, "(preset)");
  assert_outcome (wg_test_cli (NULL, "bench", "--list", "--json"), 0,
                  "{\"workload\": \"matmul\", \"backend\": \"cpu\", \"variant\": \"naive\"");
}

static void
assert_holds (const char *path, const char *expected)
{
  g_autofree char *contents = NULL;

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, expected);
}

/* Sends the signal once the first point is out, and gives what standard output holds. */
static WgResults *
interrupt (int number, const char *lines, const char *table, const char *chart)
{
  g_autoptr (GSubprocess) child = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, cli_path (),
      "bench", "matmul", "--json", "-o", lines, "-o", table, "-o", chart, NULL);
  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (child));
  g_autoptr (GString) text = g_string_new (NULL);

  for (int count = 1;; count++)
    {
      g_autofree char *line = g_data_input_stream_read_line (output, NULL, NULL, NULL);

      if (line == NULL)
        break;
      g_string_append_printf (text, "%s\n", line);
      if (count == 2)
        g_subprocess_send_signal (child, number);
    }
  g_assert_true (g_subprocess_wait (child, NULL, NULL));
  g_assert_cmpint (g_subprocess_get_term_sig (child), ==, number);
  if (number == SIGINT)
    wg_assert_contains (text->str, "{\"type\": \"measurement\"");
  return wg_results_parse (text->str, text->len, NULL);
}

static void
assert_cut_short (const WgResults *run)
{
  g_assert_true (wg_results_is_cut_short (run));
  g_assert_cmpuint (run->measurements->len, >=, 1);
  g_assert_cmpint (wg_results_get (run, 0)->status, ==, WG_STATUS_OK);
}

static void
test_interruption (const void *data)
{
  int number = GPOINTER_TO_INT (data);
  const char *lines = wg_test_scratch_path ("cut.jsonl"), *table = wg_test_scratch_path ("cut.csv");
  const char *chart = wg_test_scratch_path ("cut.png");
  g_autoptr (WgResults) printed = interrupt (number, lines, table, chart);
  g_autoptr (WgResults) run = wg_results_load (lines, NULL);
  g_autoptr (WgResults) rows = wg_results_load (table, NULL);

  assert_cut_short (printed);
  assert_cut_short (run);
  g_assert_cmpuint (rows->measurements->len, >=, 1);
  g_assert_cmpint (g_unlink (chart) == 0, ==, number == SIGINT);
  g_unlink (lines);
  g_unlink (table);
}

static void
test_interruption_keeps_old_files (const void *data)
{
  int number = GPOINTER_TO_INT (data);
  const char *lines = wg_test_write ("old.jsonl", "old", -1),
             *table = wg_test_write ("old.csv", "old", -1);
  const char *chart = wg_test_write ("old.png", "old", -1),
             *partial = wg_test_scratch_path ("old.partial.jsonl");
  g_autoptr (WgResults) printed = interrupt (number, lines, table, chart);
  g_autoptr (WgResults) run = wg_results_load (partial, NULL);

  assert_holds (lines, "old");
  assert_holds (table, "old");
  assert_holds (chart, "old");
  assert_cut_short (printed);
  assert_cut_short (run);
  g_assert_cmpint (g_unlink (wg_test_scratch_path ("old.partial.png")) == 0, ==, number == SIGINT);

  /* A second attempt that is cut short too leaves the first one's points. */
  const char *second = wg_test_scratch_path ("old.partial-2.jsonl");
  g_autofree char *first_attempt = NULL;

  g_assert_true (g_file_get_contents (partial, &first_attempt, NULL, NULL));
  wg_results_unref (interrupt (number, lines, table, chart));
  assert_holds (partial, first_attempt);
  g_assert_true (g_file_test (second, G_FILE_TEST_EXISTS));

  g_autoptr (WgResults) again = bench ("add", "--sizes", "8", "-o", lines, "-o",
                                       wg_test_scratch_path ("./old.jsonl"), "-o", chart);
  g_autoptr (WgResults) finished = wg_results_load (lines, NULL);

  g_assert_false (wg_results_is_cut_short (finished));
  g_assert_cmpfloat (wg_results_get (finished, 0)->seconds, ==, wg_results_get (again, 0)->seconds);
  g_assert_false (g_file_test (partial, G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (second, G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (wg_test_scratch_path ("old.partial.png"), G_FILE_TEST_EXISTS));
  g_assert_false (g_file_test (wg_test_scratch_path ("old-2.jsonl"), G_FILE_TEST_EXISTS));
}

/* As the ranks of a launcher that gives them no number would. */
static void
test_two_runs_at_once (void)
{
  const char *path = wg_test_scratch_path ("both.jsonl");
  const char *bystander = wg_test_write ("both-2.jsonl", "old", -1);
  g_autoptr (GSubprocess) first =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, cli_path (), "bench", "matmul",
                        "--json", "-o", path, NULL);
  g_autoptr (GDataInputStream) output =
      g_data_input_stream_new (g_subprocess_get_stdout_pipe (first));

  /* The header comes once the files are open. */
  g_free (g_data_input_stream_read_line (output, NULL, NULL, NULL));
  g_subprocess_send_signal (first, SIGSTOP);
  wg_results_unref (bench ("add", "--sizes", "8", "-o", path));
  g_subprocess_force_exit (first);
  g_assert_true (g_subprocess_wait (first, NULL, NULL));

  g_autoptr (WgResults) products = wg_results_load (path, NULL);
  g_autoptr (WgResults) sums = wg_results_load (wg_test_scratch_path ("both-3.jsonl"), NULL);

  g_assert_cmpstr (products->target, ==, "matmul");
  g_assert_cmpstr (sums->target, ==, "add");
  assert_holds (bystander, "old");
}

/* A program that reads only the measurement lines gets each point once, in order. */
static void
test_stream (void)
{
  g_autoptr (WgTestRun) run =
      wg_test_cli (NULL, "bench", "add", "--sizes", "8,9", "--max-time", "0.2", "--json");
  g_auto (GStrv) parts = g_strsplit (run->out, "{\"type\": \"measurement\"", -1);

  g_assert_cmpuint (g_strv_length (parts), ==, 3);
  wg_assert_contains (parts[0], "{\"type\": \"update\"");
  wg_assert_contains (parts[1], "\"size\": 8,");
  wg_assert_contains (parts[2], "\"size\": 9,");
  g_assert_null (strstr (parts[1], "provisional"));
}

static void
test_full_disk (void)
{
  const char *path = wg_test_scratch_path ("full.jsonl");

  assert_outcome (wg_test_run (NULL, (const char *[]){ "sh", "-c", "ulimit -f 8; exec \"$@\"", "sh",
                                                       cli_path (), "bench", "add", "--sizes",
                                                       "1,2,3,4,5,6,7,8,9,10,11,12", "--max-time",
                                                       "0.05", "--json", "-o", path, NULL }),
                  2, "full.jsonl");

  g_autoptr (WgResults) run = wg_results_load (path, NULL);

  g_assert_cmpuint (run->measurements->len, >=, 1);
  g_assert_false (run->cut_line);
  g_assert_true (wg_results_is_cut_short (run));
}

static void
test_ladder (void)
{
  if (!wg_test_simulate_gpus ("A100"))
    return;

  g_autoptr (WgResults) singles = bench ("matmul", "--device", "cuda", "--sizes", "9x17x33");
  g_autoptr (WgResults) halves = bench ("matmul", "--device", "cuda", "--sizes", "17", "--dtype",
                                        "float16", "--variant", "tensor-cores");
  g_autoptr (WgResults) blocks = bench ("matmul", "--device", "cuda", "--sizes", "20", "--variant",
                                        "coalesced", "--block-size", "8,64");
  const WgMeasurement *naive = wg_results_get (singles, 0), *refused = wg_results_get (blocks, 1);

  assert_all_ok (singles, 7);
  g_assert_cmpfloat (naive->end_to_end_seconds, >, 0);
  g_assert_cmpfloat_with_epsilon (naive->peak_gflops, 19490, 10);
  g_assert_cmpfloat_with_epsilon (wg_results_get (singles, 5)->peak_gflops, 19490, 10);
  g_assert_cmpfloat_with_epsilon (wg_results_get (singles, 6)->peak_gflops, 156000, 500);
  g_assert_cmpfloat_with_epsilon (wg_results_get (halves, 0)->peak_gflops, 312000, 500);
  g_assert_cmpint (wg_results_get (blocks, 0)->threads_per_block, ==, 64);
  g_assert_cmpfloat (wg_results_get (blocks, 0)->occupancy, >, 0);
  g_assert_cmpint (refused->status, ==, WG_STATUS_REFUSED);
  wg_assert_contains (refused->reason, "1024");
  wg_test_simulate_gpus (NULL);
}

static void
test_bus (void)
{
  if (!wg_test_simulate_gpus ("A100,T4"))
    return;

  g_autoptr (WgResults) full = bench ("transfer,overlap", "--device", "cuda:1", "--sizes", "67");
  g_autoptr (WgResults) loop =
      bench ("overhead", "--device", "cuda", "--sizes", "1", "--calls", "50");

  assert_all_ok (full, 7);
  g_assert_cmpuint (wg_results_get (full, 6)->timeline->len, ==, 32);
  g_assert_cmpint (g_array_index (wg_results_get (full, 6)->timeline, WgStreamSpan, 3).stream, ==,
                   3);
  g_assert_cmpfloat (wg_results_get (loop, 0)->unsynchronized_seconds, <=,
                     wg_results_get (loop, 0)->total_seconds);
  for (int streams = 0; streams < 4; streams++)
    {
      g_setenv ("WG_SIM_STREAMS", (char[]){ (char) ('0' + streams), '\0' }, TRUE);
      g_setenv ("WG_SIM_PINNED", "0", TRUE);

      g_autoptr (WgResults) fewer = bench ("overlap,transfer", "--device", "cuda", "--sizes", "19",
                                           "--variant", "streams,to-host-pinned");

      assert_all_ok (fewer, 2);
      wg_assert_contains (wg_results_get (fewer, 0)->note, "fewer");
      wg_assert_contains (wg_results_get (fewer, 1)->note, "Pinned");
    }
  g_unsetenv ("WG_SIM_STREAMS");
  g_unsetenv ("WG_SIM_PINNED");
  wg_test_simulate_gpus (NULL);
}

static void
test_gpu_faults (void)
{
  if (!wg_test_simulate_gpus ("T4"))
    return;
  g_setenv ("WG_SIM_MEMORY", "1000000", TRUE);

  g_autoptr (WgResults) small = bench ("add", "--device", "cuda", "--sizes", "8,1000");

  g_assert_cmpint (wg_results_get (small, 0)->status, ==, WG_STATUS_OK);
  wg_assert_contains (wg_results_get (small, 1)->reason, "Too large");
  g_unsetenv ("WG_SIM_MEMORY");
  g_setenv ("WG_SIM_FAIL", "cudaLaunchKernel:6:700", TRUE);

  g_autoptr (WgTestRun) lost =
      wg_test_cli (NULL, "bench", "add", "--sizes", "8,9", "--max-time", "0.3", "--json");
  g_autoptr (WgResults) run = wg_results_parse (lost->out, strlen (lost->out), NULL);
  static const WgStatus statuses[] = { WG_STATUS_OK, WG_STATUS_FAILED, WG_STATUS_OK,
                                       WG_STATUS_SKIPPED };

  g_assert_cmpint (lost->status, ==, 1);
  for (guint i = 0; i < G_N_ELEMENTS (statuses); i++)
    g_assert_cmpint (wg_results_get (run, i)->status, ==, statuses[i]);
  wg_assert_contains (lost->out, "\"status\": \"refused\", \"failed\": true");
  g_setenv ("WG_SIM_FAIL", "cudaLaunchKernel:1:999", TRUE);
  assert_outcome (wg_test_cli (NULL, "bench", "add", "--device", "cuda", "--sizes", "8"), 1,
                  "The device failed at 1 point");
  g_unsetenv ("WG_SIM_FAIL");
  wg_test_simulate_gpus (NULL);
}

static void
test_gpu_conditions (void)
{
  if (!wg_test_simulate_gpus ("A100"))
    return;
  g_setenv ("WG_SIM_NVML_LOAD", "100", TRUE);
  g_setenv ("WG_SIM_NVML_CLOCK", "705", TRUE);
  g_setenv ("WG_SIM_NVML_THROTTLE", "4", TRUE);
  g_setenv ("WG_SIM_NVML_PROCESSES", "2", TRUE);

  g_autoptr (WgResults) capped =
      bench ("matmul", "--device", "cuda", "--variant", "naive", "--sizes", "8");
  const WgMeasurement *point = wg_results_get (capped, 0);

  /* The card is rated at 1410 MHz. */
  g_assert_cmpfloat (point->clock_hertz, ==, 705e6);
  g_assert_cmpfloat_with_epsilon (point->share_at_clock / wg_measurement_get_share (point), 2,
                                  1e-3);
  g_assert_cmpfloat (point->power_watts, ==, 280);
  g_assert_cmpfloat_with_epsilon (point->flop_per_joule * 280 / (point->gflops * 1e9), 1, 1e-3);
  g_assert_cmpfloat (point->temperature_celsius, ==, 40);
  g_assert_cmpint (point->power_capped_samples, ==, point->samples->len);
  g_assert_false (wg_measurement_is_disturbed (point));

  g_setenv ("WG_SIM_NVML_THROTTLE", "32", TRUE);
  g_setenv ("WG_SIM_NVML_PROCESS_LOADS", "50,50", TRUE);

  g_autoptr (WgResults) hot =
      bench ("matmul", "--device", "cuda", "--variant", "naive", "--sizes", "8");

  point = wg_results_get (hot, 0);
  g_assert_true (wg_measurement_is_throttled (point));
  g_assert_true (wg_measurement_is_shared (point));
  g_assert_true (isnan (point->flop_per_joule));
  g_unsetenv ("WG_SIM_NVML_LOAD");
  g_unsetenv ("WG_SIM_NVML_CLOCK");
  g_unsetenv ("WG_SIM_NVML_THROTTLE");
  g_unsetenv ("WG_SIM_NVML_PROCESSES");
  g_unsetenv ("WG_SIM_NVML_PROCESS_LOADS");
  wg_test_simulate_gpus (NULL);
}

static guint
count_lines (const char *text, const char *line)
{
  g_auto (GStrv) parts = g_strsplit (text, line, -1);

  return g_strv_length (parts) - 1;
}

static void
test_gpu_cold_caches (void)
{
  const char *path = wg_test_scratch_path ("cold.log");
  g_autofree char *log = NULL;

  if (!wg_test_simulate_gpus ("A100"))
    return;
  g_setenv ("WG_SIM_PROPERTIES", "l2CacheSize=4096", TRUE);
  g_setenv ("WG_SIM_LOG", path, TRUE);

  g_autoptr (WgResults) run = bench ("add", "--device", "cuda", "--sizes", "8", "--cache", "cold");
  guint samples = wg_results_get (run, 0)->samples->len;

  g_assert_true (g_file_get_contents (path, &log, NULL, NULL));
  g_assert_cmpstr (wg_results_get (run, 0)->cache, ==, "cold");
  g_assert_cmpuint (count_lines (log, "cudaDeviceSetLimit\ncudaCtxResetPersistingL2Cache\n"), ==,
                    samples);
  g_assert_cmpuint (count_lines (log, "kernel sum"), >=, samples);
  g_unsetenv ("WG_SIM_PROPERTIES");
  g_unsetenv ("WG_SIM_LOG");
  wg_test_simulate_gpus (NULL);
}

static void
test_ranks_on_one_host (void)
{
  g_autofree char *alone = g_strdup_printf ("alone/%s.jsonl", g_get_host_name ());

  for (int rank = 0; rank < 3; rank++)
    {
      g_autofree char *variable = g_strdup_printf ("RANK=%d", rank);

      assert_outcome (
          wg_test_run (NULL,
                       (const char *[]){ "env", variable, "WORLD_SIZE=3", cli_path (), "bench",
                                         "add", "--sizes", "4", "--max-time", "0.05", "-o",
                                         wg_test_scratch_path ("host/{host}.jsonl"), NULL }),
          0, "add");
    }

  g_autoptr (GPtrArray) runs =
      wg_results_load_many ((const char *[]){ wg_test_scratch_path ("host"), NULL }, NULL);

  g_assert_cmpuint (runs->len, ==, 3);
  assert_outcome (
      wg_test_run (NULL, (const char *[]){ "env", "RANK=1", "WORLD_SIZE=3", "LOCAL_WORLD_SIZE=1",
                                           cli_path (), "bench", "add", "--sizes", "4",
                                           "--max-time", "0.05", "-o",
                                           wg_test_scratch_path ("alone/{host}.jsonl"), NULL }),
      0, "add");
  g_assert_true (g_file_test (wg_test_scratch_path (alone), G_FILE_TEST_EXISTS));
}

static void
test_slurm_variables (void)
{
  g_autofree char *name = g_strdup_printf ("srun/%s-5.jsonl", g_get_host_name ());

  assert_outcome (
      wg_test_run (NULL,
                   (const char *[]){ "env", "SLURM_PROCID=5", "SLURM_STEP_NUM_TASKS=6", cli_path (),
                                     "bench", "add", "--sizes", "4", "--max-time", "0.1", "-o",
                                     wg_test_scratch_path ("srun/{host}-{rank}.jsonl"), NULL }),
      0, "add");
  assert_outcome (wg_test_cli (NULL, "compare", wg_test_scratch_path (name)), 1, "rank 4");
  assert_outcome (
      wg_test_run (NULL, (const char *[]){ "env", "SLURM_PROCID=5", cli_path (), "bench", "add",
                                           "-o", wg_test_scratch_path ("one.jsonl"), NULL }),
      2, "{rank}");
}

static void
test_mpirun (void)
{
  g_autofree char *mpirun = g_find_program_in_path ("mpirun");
  const char *folder = wg_test_scratch_path ("job");

  if (mpirun == NULL)
    g_test_skip ("mpirun is not installed");
  if (mpirun == NULL || !wg_test_simulate_gpus ("A100,A100,A100"))
    return;
  assert_outcome (
      wg_test_run (NULL,
                   (const char *[]){ mpirun, "--allow-run-as-root", "--oversubscribe", "--mca",
                                     "oob_tcp_if_include", "lo", "-np", "3", cli_path (), "bench",
                                     "add", "--sizes", "8,16", "--max-time", "0.3", "-o",
                                     wg_test_scratch_path ("job/{rank}.jsonl"), NULL }),
      0, "add");
  wg_test_simulate_gpus (NULL);

  g_autoptr (GPtrArray) runs = wg_results_load_many ((const char *[]){ folder, NULL }, NULL);

  g_assert_cmpuint (runs->len, ==, 3);
  for (guint i = 0; i < runs->len; i++)
    {
      g_autofree char *device = g_strdup_printf ("cuda:%u", i);

      assert_all_ok (runs->pdata[i], 2);
      g_assert_cmpstr (wg_results_get (runs->pdata[i], 0)->device, ==, device);
    }
  assert_outcome (wg_test_cli (NULL, "compare", folder, "--threshold", "1e9", "-o",
                               wg_test_scratch_path ("fleet.png")),
                  0, "in 6 points");
  wg_test_write ("job/1.jsonl", "", 0);
  assert_outcome (wg_test_cli (NULL, "compare", folder, "--threshold", "1e9", "--json"), 1,
                  "\"rank\": 1");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/bench/usage", test_usage);
  g_test_add_func ("/bench/outputs-and-history", test_outputs_and_history);
  g_test_add_func ("/bench/threads-preset", test_threads_preset);
  g_test_add_func ("/bench/cold-caches", test_cold_caches);
  g_test_add_func ("/bench/listing", test_listing);
  g_test_add_data_func ("/bench/ctrl-c", GINT_TO_POINTER (SIGINT), test_interruption);
  g_test_add_data_func ("/bench/kill", GINT_TO_POINTER (SIGKILL), test_interruption);
  g_test_add_data_func ("/bench/ctrl-c-keeps-old-files", GINT_TO_POINTER (SIGINT),
                        test_interruption_keeps_old_files);
  g_test_add_data_func ("/bench/kill-keeps-old-files", GINT_TO_POINTER (SIGKILL),
                        test_interruption_keeps_old_files);
  g_test_add_func ("/bench/two-runs-at-once", test_two_runs_at_once);
  g_test_add_func ("/bench/stream", test_stream);
  g_test_add_func ("/bench/full-disk", test_full_disk);
  g_test_add_func ("/bench/gpu/ladder", test_ladder);
  g_test_add_func ("/bench/gpu/bus", test_bus);
  g_test_add_func ("/bench/gpu/faults", test_gpu_faults);
  g_test_add_func ("/bench/gpu/conditions", test_gpu_conditions);
  g_test_add_func ("/bench/gpu/cold-caches", test_gpu_cold_caches);
  g_test_add_func ("/bench/fleet/ranks-on-one-host", test_ranks_on_one_host);
  g_test_add_func ("/bench/fleet/slurm-variables", test_slurm_variables);
  g_test_add_func ("/bench/fleet/mpirun", test_mpirun);
  return g_test_run ();
}
