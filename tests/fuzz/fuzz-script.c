/* Fuzzes scripts: the parser, completion, and running them for a moment. */
#include <signal.h>
#include <sys/time.h>

#include "fuzz/wg-fuzz.h"
#include "script/wg-interpreter.h"

#define RUN_MICROSECONDS 50000

static WgInterpreter *interpreter;

static void
check_output (const char *text, size_t length, gboolean is_notice, void *user_data)
{
  g_assert_true (g_utf8_validate_len (text, length, NULL));
}

static void
on_timer (int number)
{
  wg_interpreter_cancel (interpreter);
}

/* A script must not touch files. One that sleeps or fills the memory would be reported as a hang or
 * a crash without being a fault, so large numbers are kept out, and nearly all where it has
 * tensors. */
static gboolean
is_harmless (const char *text)
{
  if (g_regex_match_simple ("save|load|getattr|sleep|\\d[\\d_]{6}|\\*\\*\\s*\\d", text, G_REGEX_RAW,
                            0))
    return FALSE;
  if (!g_regex_match_simple ("torch|numpy", text, G_REGEX_RAW, 0))
    return TRUE;
  return g_str_is_ascii (text)
         && !g_regex_match_simple ("\\d[\\d_]{2}|\\d[ex]|<<", text, G_REGEX_RAW | G_REGEX_CASELESS,
                                   0);
}

static void
run_briefly (const char *text, WgRunFlags flags)
{
  struct timeval moment = { .tv_usec = RUN_MICROSECONDS };

  sigaction (SIGVTALRM, &(struct sigaction){ .sa_handler = on_timer, .sa_flags = SA_RESTART },
             NULL);
  setitimer (ITIMER_VIRTUAL, &(struct itimerval){ .it_interval = moment, .it_value = moment },
             NULL);

  g_autoptr (WgScriptError) failure = wg_interpreter_run (interpreter, text, -1, flags);
  setitimer (ITIMER_VIRTUAL, &(struct itimerval){ 0 }, NULL);

  if (failure == NULL)
    return;

  g_autofree char *description = wg_script_error_describe (failure, "fuzz");
  g_assert_cmpint (failure->line, >, 0);
  g_assert_cmpint (failure->column, >, 0);
  g_assert_true (g_utf8_validate (description, -1, NULL));
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  int n_replaced;

  if (text == NULL)
    return 0;
  interpreter = wg_interpreter_new (check_output, NULL);
  wg_script_is_complete (text);
  if (is_harmless (text))
    run_briefly (text, size % 2 ? WG_RUN_INTERACTIVE : WG_RUN_SCRIPT);
  g_strfreev (wg_interpreter_complete (interpreter, text, &n_replaced));
  g_ptr_array_unref (wg_interpreter_list_variables (interpreter));
  wg_interpreter_free (interpreter);
  return 0;
}
