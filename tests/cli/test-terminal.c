/* Colour and progress bars, which appear only on a terminal. */
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/wg-test.h"

#define COLUMNS 60

#define on_terminal(...)                                                                           \
  run_on_terminal (                                                                                \
      (const char *[]){ wg_test_build_path ("src/cli/warpglass-cli"), __VA_ARGS__, NULL })

/* Both streams together, for g_free(). */
static char *
run_on_terminal (const char *const *argv)
{
  GString *shown = g_string_new (NULL);
  char block[4096];
  int terminal;
  pid_t child =
      forkpty (&terminal, NULL, NULL, &(struct winsize){ .ws_row = 24, .ws_col = COLUMNS });

  if (child == 0)
    _exit (execv (argv[0], (char **) argv));

  ssize_t length = read (terminal, block, sizeof block);
  while (length > 0)
    {
      g_string_append_len (shown, block, length);
      length = read (terminal, block, sizeof block);
    }
  waitpid (child, NULL, 0);
  close (terminal);
  return g_string_free (shown, FALSE);
}

static void
test_colour (void)
{
  const char *path = wg_test_write ("t.csv", "1,nan\n", -1);
  g_autoptr (WgTestRun) piped = wg_test_cli (NULL, "stats", path);
  g_autofree char *coloured = on_terminal ("stats", path);

  g_setenv ("NO_COLOR", "1", TRUE);

  g_autofree char *plain = on_terminal ("stats", path);

  g_unsetenv ("NO_COLOR");
  wg_assert_contains (coloured, "\033[1;31m1 tensor holds");
  wg_assert_contains (plain, "1 tensor holds");
  g_assert_false (g_regex_match_simple ("\033\\[[0-9;]*m", plain, 0, 0));
  g_assert_null (strchr (piped->out, '\033'));
}

/* Takes @shown. A bar fits the terminal, and is wiped before anything else is printed. */
static void
assert_bar (char *shown)
{
  g_auto (GStrv) lines = g_strsplit (shown, "\r", -1);

  wg_assert_contains (shown, "░");
  for (char **line = lines; *line != NULL; line++)
    if (strstr (*line, "░") != NULL)
      {
        g_assert_cmpint (g_utf8_strlen (*line, -1) - strlen ("\033[K"), <, COLUMNS);
        g_assert_true (g_str_has_suffix (*line, "\033[K") && line[1] != NULL && line[1][0] != '\n');
      }
  g_free (shown);
}

static void
test_progress (void)
{
  g_autoptr (GString) rows = g_string_new (NULL);

  for (int i = 0; i < 20000; i++)
    g_string_append (rows, "1,2,3,4\n");

  const char *table =
      wg_test_write ("a table with a name that is too long for the bar.csv", rows->str, -1);
  const char *array = wg_test_scratch_path ("t.npy");
  g_autoptr (WgTestRun) piped = wg_test_cli (NULL, "extract", table, "-o", array);

  g_assert_cmpstr (piped->err, ==, "");
  assert_bar (on_terminal ("info", table));
  assert_bar (on_terminal ("stats", array));
  assert_bar (on_terminal ("diff", array, array));
  assert_bar (on_terminal ("extract", array, "-o", wg_test_scratch_path ("out.csv")));
  assert_bar (on_terminal ("bench", "add", "--sizes", "4", "--max-time", "0.05"));
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_setenv ("TERM", "xterm", TRUE);
  g_unsetenv ("NO_COLOR");
  g_test_add_func ("/terminal/colour", test_colour);
  g_test_add_func ("/terminal/progress", test_progress);
  return g_test_run ();
}
