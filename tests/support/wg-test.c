/* What most tests need: files, the command line, and simulated GPUs. */
#include "support/wg-test.h"

#include <ftw.h>
#include <gio/gio.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *scratch;
static pid_t scratch_owner;

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  remove (path);
  return 0;
}

static void
remove_scratch (void)
{
  if (getpid () == scratch_owner)
    nftw (scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *
intern_path (const char *folder, const char *relative)
{
  g_autofree char *path = g_canonicalize_filename (relative, folder);

  return g_intern_string (path);
}

static const char *
folder_from_environment (const char *variable)
{
  if (g_getenv (variable) == NULL)
    g_error ("%s is not set: run the tests with “meson test”", variable);
  return g_getenv (variable);
}

const char *
wg_test_source_path (const char *relative)
{
  return intern_path (folder_from_environment ("G_TEST_SRCDIR"), relative);
}

const char *
wg_test_build_path (const char *relative)
{
  return intern_path (intern_path (folder_from_environment ("G_TEST_BUILDDIR"), ".."), relative);
}

const char *
wg_test_scratch_path (const char *name)
{
  return intern_path (scratch, name);
}

void
wg_test_init (int *argc, char ***argv)
{
  scratch = g_dir_make_tmp ("warpglass-test-XXXXXX", NULL);
  g_assert_nonnull (scratch);
  scratch_owner = getpid ();
  atexit (remove_scratch);

  g_setenv ("XDG_CONFIG_HOME", wg_test_scratch_path ("xdg-config"), TRUE);
  g_setenv ("XDG_DATA_HOME", wg_test_scratch_path ("xdg-data"), TRUE);
  g_setenv ("XDG_STATE_HOME", wg_test_scratch_path ("xdg-state"), TRUE);
  g_setenv ("XDG_CACHE_HOME", wg_test_scratch_path ("xdg-cache"), TRUE);
  g_setenv ("LC_ALL", "C.UTF-8", TRUE);
  g_unsetenv ("LANGUAGE");
  g_unsetenv ("CUDA_VISIBLE_DEVICES");
  /* A g_test_trap_subprocess() child keeps the GPUs that its parent chose. */
  if (g_getenv ("WG_SIM_DEVICES") == NULL)
    wg_test_simulate_gpus (NULL);
  g_test_init (argc, argv, NULL);
}

const char *
wg_test_write (const char *name, const void *contents, gssize length)
{
  const char *path = wg_test_scratch_path (name);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;

  g_mkdir_with_parents (folder, 0700);
  g_file_set_contents_full (path, contents, length, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error);
  g_assert_no_error (error);
  return path;
}

static char *
take_text (GBytes *bytes)
{
  char *text = g_bytes_get_size (bytes) > 0
                   ? g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes))
                   : g_strdup ("");

  g_bytes_unref (bytes);
  return text;
}

WgTestRun *
wg_test_run (const char *input, const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GSubprocess) process = NULL;
  WgTestRun *run = g_new0 (WgTestRun, 1);
  GBytes *out;
  GBytes *err;

  /* The input comes from a file. A pipe would break if the program exited without reading it. */
  g_subprocess_launcher_set_stdin_file_path (
      launcher, input != NULL ? wg_test_write ("standard-input", input, -1) : "/dev/null");
  process = g_subprocess_launcher_spawnv (launcher, argv, &error);
  g_assert_no_error (error);
  g_subprocess_communicate (process, NULL, NULL, &out, &err, &error);
  g_assert_no_error (error);

  run->out = take_text (out);
  run->err = take_text (err);
  run->status = g_subprocess_get_if_exited (process) ? g_subprocess_get_exit_status (process)
                                                     : 128 + g_subprocess_get_term_sig (process);
  return run;
}

void
wg_test_run_free (WgTestRun *run)
{
  g_free (run->out);
  g_free (run->err);
  g_free (run);
}

void
wg_test_skip_without_toolkit (void)
{
  g_test_skip ("Needs the CUDA toolkit's headers");
}

static void
hide_gpus (void)
{
  g_setenv ("WARPGLASS_CUDA_MODULE", "", TRUE);
  g_setenv ("WARPGLASS_NVML_LIBRARY", "", TRUE);
  g_unsetenv ("WG_SIM_DEVICES");
}

gboolean
wg_test_simulate_gpus (const char *devices)
{
  const char *module = wg_test_build_path ("tests/cuda-sim/libwarpglass-cuda-sim.so");

  if (devices == NULL)
    {
      hide_gpus ();
      return TRUE;
    }
  if (!g_file_test (module, G_FILE_TEST_EXISTS))
    {
      gboolean is_in_test = g_test_initialized () && *g_test_get_path () != '\0';

      hide_gpus ();
      if (is_in_test)
        wg_test_skip_without_toolkit ();
      return FALSE;
    }
  g_setenv ("WARPGLASS_CUDA_MODULE", module, TRUE);
  g_setenv ("WARPGLASS_NVML_LIBRARY",
            wg_test_build_path ("tests/cuda-sim/nvml/libwarpglass-nvml-sim.so"), TRUE);
  g_setenv ("WG_SIM_DEVICES", devices, TRUE);
  return TRUE;
}

char *
wg_test_diff (const char *expected, const char *got)
{
  const char *const command[] = { "diff",
                                  "--unified",
                                  "--label=expected",
                                  "--label=got",
                                  wg_test_write ("diff/expected", expected, -1),
                                  wg_test_write ("diff/got", got, -1),
                                  NULL };
  g_autoptr (WgTestRun) run = wg_test_run (NULL, command);

  return g_steal_pointer (&run->out);
}

void
wg_test_assert_same_text (const char *place, const char *got, const char *expected)
{
  if (got == NULL)
    g_error ("%s: got no text, but expected:\n%s", place, expected);
  if (!g_str_equal (got, expected))
    g_error ("%s: the texts differ:\n%s", place, wg_test_diff (expected, got));
}
