/* The files that a running benchmark writes. */
#include "cli/wg-bench-outputs.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "base/wg-text.h"
#include "cli/wg-bench-names.h"
#include "cli/wg-cli-results.h"
#include "client/wg-history.h"

typedef struct
{
  char *wanted; /* the absolute path that was asked for */
  char *path;
  int claim;               /* keeps other runs off @path */
  char *partial;           /* takes an unfinished run if @path was there already; or NULL */
  WgResultsWriter *writer; /* NULL for a chart */
} Output;

struct WgBenchOutputs
{
  WgResults *run;
  GArray *outputs; /* of Output */
  WgResultsWriter *history;
  WgBenchReportFunc report;
  const void *user_data;
  pthread_t watcher;
};

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t woken;
static volatile sig_atomic_t caught;

static void
clear_output (void *data)
{
  Output *output = data;

  if (output->claim >= 0)
    close (output->claim);
  g_free (output->wanted);
  g_free (output->path);
  g_free (output->partial);
  g_clear_pointer (&output->writer, wg_results_writer_free);
}

static void
warn_of_history (const GError *error)
{
  wg_cli_notice (_ ("This run is not kept in the history. %s"), error->message);
}

static void
finish_history (WgBenchOutputs *self)
{
  g_autoptr (GError) error = NULL;

  if (self->run->path != NULL && self->run->measurements->len == 0)
    wg_history_delete (self->run->path, NULL);
  else if (self->history != NULL && !wg_results_writer_finish (self->history, &error))
    warn_of_history (error);
}

static gboolean
save_chart (WgResults *run, const char *path, GError **error)
{
  g_autoptr (GPtrArray) runs = g_ptr_array_new ();

  g_ptr_array_add (runs, run);
  return wg_cli_save_chart (runs, &(WgCliChart){ NULL }, path, error);
}

static gboolean
finish_complete (WgResults *run, const Output *output, GError **error)
{
  if (output->writer != NULL && !wg_results_save (&run, 1, output->path, error))
    return FALSE;
  if (output->writer == NULL && !save_chart (run, output->path, error))
    return FALSE;
  if (output->partial != NULL)
    wg_bench_remove_partials (output->path);
  return TRUE;
}

static gboolean
finish_cut_short (WgResults *run, const Output *output, GError **error)
{
  const char *path = output->partial != NULL ? output->partial : output->path;

  if (run->measurements->len == 0)
    return TRUE;
  if (output->writer != NULL && !wg_results_writer_finish (output->writer, error))
    return FALSE;
  if (output->writer == NULL && !save_chart (run, path, error))
    return FALSE;
  if (output->partial != NULL)
    {
      g_autofree char *old_name = wg_text_printable (output->path);
      g_autofree char *new_name = wg_text_printable (output->partial);

      wg_cli_notice (_ ("The run was cut short, so “%s” is unchanged and its points are in “%s”."),
                     old_name, new_name);
    }
  return TRUE;
}

/* Finishes every file, even after one has failed. @error is the first failure. */
static gboolean
finish_all (WgBenchOutputs *self, gboolean complete, GError **error)
{
  gboolean finished = TRUE;

  wg_cli_progress_clear ();
  for (guint i = 0; complete && i < self->run->measurements->len; i++)
    {
      WgMeasurement *measurement = wg_results_get (self->run, i);

      measurement->provisional = FALSE;
      wg_results_put (self->run, i, wg_measurement_ref (measurement));
    }
  finish_history (self);
  for (guint i = 0; i < self->outputs->len; i++)
    {
      const Output *output = &g_array_index (self->outputs, Output, i);
      GError **first_error = finished ? error : NULL;

      if (complete)
        finished &= finish_complete (self->run, output, first_error);
      else
        finished &= finish_cut_short (self->run, output, first_error);
    }
  self->report (self->run, self->user_data);
  return finished;
}

static void
catch_signal (int number)
{
  caught = number;
  sem_post (&woken);
}

/* A kernel cannot be interrupted, so this thread finishes the files while it runs on. */
static void *
watch (void *data)
{
  g_autoptr (GError) error = NULL;

  TEMP_FAILURE_RETRY (sem_wait (&woken));
  if (caught == 0)
    return NULL;
  pthread_mutex_lock (&lock);
  if (!finish_all (data, FALSE, &error))
    wg_cli_fail (error);
  kill (getpid (), caught);
  _exit (128 + caught);
}

static gboolean
start_watching (WgBenchOutputs *self, GError **error)
{
  struct sigaction action = { .sa_handler = catch_signal, .sa_flags = SA_RESETHAND | SA_RESTART };
  struct sigaction old;

  sem_init (&woken, 0, 0);
  if (pthread_create (&self->watcher, NULL, watch, self) != 0)
    return wg_fail (error, WG_ERROR_FAILED, _ ("A thread could not be started."));
  /* SIGHUP stays ignored if it was, as it is under nohup. */
  for (size_t i = 0; i < G_N_ELEMENTS (ending_signals); i++)
    if (sigaction (ending_signals[i], NULL, &old) == 0
        && (old.sa_handler != SIG_IGN || ending_signals[i] != SIGHUP))
      sigaction (ending_signals[i], &action, NULL);
  return TRUE;
}

static gboolean
has_output (const WgBenchOutputs *self, const char *wanted)
{
  for (guint i = 0; i < self->outputs->len; i++)
    if (g_str_equal (g_array_index (self->outputs, Output, i).wanted, wanted))
      return TRUE;
  return FALSE;
}

static gboolean
name_files (WgBenchOutputs *self, char **patterns, GError **error)
{
  for (; patterns != NULL && *patterns != NULL; patterns++)
    {
      g_autofree char *path = wg_bench_name_output (self->run, *patterns, error);

      if (path == NULL)
        return FALSE;

      g_autofree char *wanted = g_canonicalize_filename (path, NULL);

      if (has_output (self, wanted))
        continue;

      Output output = { .wanted = g_steal_pointer (&wanted) };

      output.path = wg_bench_name_claim (path, &output.claim);
      if (g_file_test (output.path, G_FILE_TEST_EXISTS))
        output.partial = wg_bench_name_partial (output.path);
      g_array_append_val (self->outputs, output);
    }
  return TRUE;
}

static gboolean
open_files (WgBenchOutputs *self, GError **error)
{
  for (guint i = 0; i < self->outputs->len; i++)
    {
      Output *output = &g_array_index (self->outputs, Output, i);
      const char *path = output->partial != NULL ? output->partial : output->path;

      if (wg_export_is_picture (path))
        continue;
      output->writer = wg_results_writer_new (self->run, path, error);
      if (output->writer == NULL)
        return FALSE;
    }
  return TRUE;
}

static void
free_outputs (WgBenchOutputs *self)
{
  g_array_unref (self->outputs);
  g_clear_pointer (&self->history, wg_results_writer_free);
  g_free (self);
}

static gboolean
start (WgBenchOutputs *self, char **patterns, gboolean keep_in_history, GError **error)
{
  if (!name_files (self, patterns, error) || !open_files (self, error))
    return FALSE;
  if (keep_in_history)
    {
      g_autoptr (GError) cause = NULL;

      self->history = wg_history_start (self->run, &cause);
      if (self->history == NULL)
        warn_of_history (cause);
    }
  return start_watching (self, error);
}

WgBenchOutputs *
wg_bench_outputs_new (WgResults *run, char **patterns, gboolean keep_in_history,
                      WgBenchReportFunc report, const void *user_data, GError **error)
{
  WgBenchOutputs *self = g_new (WgBenchOutputs, 1);

  *self = (WgBenchOutputs){ .run = run,
                            .outputs = g_array_new (FALSE, FALSE, sizeof (Output)),
                            .report = report,
                            .user_data = user_data };
  g_array_set_clear_func (self->outputs, clear_output);
  if (!start (self, patterns, keep_in_history, error))
    {
      free_outputs (self);
      return NULL;
    }
  return self;
}

gboolean
wg_bench_outputs_put (WgBenchOutputs *self, guint position, WgMeasurement *measurement,
                      GError **error)
{
  g_autoptr (GError) cause = NULL;
  gboolean written = TRUE;

  pthread_mutex_lock (&lock);
  wg_results_put (self->run, position, measurement);
  for (guint i = 0; i < self->outputs->len; i++)
    {
      WgResultsWriter *writer = g_array_index (self->outputs, Output, i).writer;

      if (writer != NULL)
        written &= wg_results_writer_flush (writer, written ? error : NULL);
    }
  if (self->history != NULL && !wg_results_writer_flush (self->history, &cause))
    {
      warn_of_history (cause);
      g_clear_pointer (&self->history, wg_results_writer_free);
    }
  pthread_mutex_unlock (&lock);
  return written;
}

gboolean
wg_bench_outputs_finish (WgBenchOutputs *self, gboolean complete, GError **error)
{
  sem_post (&woken);
  pthread_join (self->watcher, NULL);

  gboolean finished = finish_all (self, complete, error);

  free_outputs (self);
  return finished;
}
