/* What most tests need: files, the command line, and simulated GPUs. */
#pragma once

#include <glib.h>
#include <string.h>

/* g_test_init() with private XDG folders and no GPU, whatever the machine has. */
void wg_test_init (int *argc, char ***argv);

/* A path under tests/, under the build folder, or in a folder that is removed at exit. */
const char *wg_test_source_path (const char *relative);
const char *wg_test_build_path (const char *relative);
const char *wg_test_scratch_path (const char *name);

/* Writes a scratch file and gives its path. A negative @length means a string. */
const char *wg_test_write (const char *name, const void *contents, gssize length);

typedef struct
{
  int status; /* the exit status, or 128 plus a signal */
  char *out;
  char *err;
} WgTestRun;

/* Runs a program with @input (or nothing) on standard input. */
WgTestRun *wg_test_run (const char *input, const char *const *argv);
#define wg_test_cli(input, ...)                                                                    \
  wg_test_run ((input), (const char *const[]){ wg_test_build_path ("src/cli/warpglass-cli"),       \
                                               __VA_ARGS__, NULL })
void wg_test_run_free (WgTestRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgTestRun, wg_test_run_free)

/* Makes child processes see simulated GPUs. This process sees them too, unless it has already
 * looked for GPUs. @devices lists parts of the names in tests/cuda-sim/gpus.json, such as
 * "A100,T4", and NULL means no CUDA at all. If the simulator was not built, this marks the running
 * test as skipped and returns FALSE. */
gboolean wg_test_simulate_gpus (const char *devices);

/* These add a test whose code is only compiled with the CUDA toolkit's headers. Without them, the
 * test is added as skipped, so that it is still counted. */
#ifdef WG_CUDA_INCLUDE_DIR
#define wg_test_add_toolkit_test(path, test) g_test_add_func ((path), (test))
#define wg_test_add_toolkit_data_test(path, data, test)                                            \
  g_test_add_data_func ((path), (data), (test))
#else
#define wg_test_add_toolkit_test(path, test) g_test_add_func ((path), wg_test_skip_without_toolkit)
#define wg_test_add_toolkit_data_test(path, data, test) wg_test_add_toolkit_test (path, test)
#endif
void wg_test_skip_without_toolkit (void);

/* A unified diff of two texts, for g_free(). It is empty if they are the same. */
char *wg_test_diff (const char *expected, const char *got);

/* Like g_assert_cmpstr(), but a failure shows only the lines that differ. */
#define wg_assert_same_text(got, expected) wg_test_assert_same_text (G_STRLOC, (got), (expected))
void wg_test_assert_same_text (const char *place, const char *got, const char *expected);

#define wg_assert_contains(text, part)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    const char *text_ = (text);                                                                    \
    const char *part_ = (part);                                                                    \
    if (text_ == NULL || strstr (text_, part_) == NULL)                                            \
      g_error ("%s: '%s' is not in: %s", G_STRLOC, part_, text_ ? text_ : "(null)");               \
  }                                                                                                \
  G_STMT_END
