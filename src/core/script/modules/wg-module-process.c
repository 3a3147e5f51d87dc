/* The modules time, timeit, gc and sys. */
#include <math.h>
#include <time.h>

#include "base/wg-system.h"
#include "script/eval/wg-evaluator.h"
#include "script/modules/wg-builtins.h"
#include "script/wg-module.h"

/* A sleep wakes this often to see whether it was stopped. */
#define NAP_SECONDS 0.02

/* Python's defaults for timeit. */
#define DEFAULT_NUMBER 1000000
#define DEFAULT_REPEAT 5

/* The data is the clock. */
static WgValue
time_read (const WgCall *call, GError **error)
{
  struct timespec now;

  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  clock_gettime (call->function->data, &now);
  return wg_value_float (now.tv_sec + now.tv_nsec * 1e-9);
}

static WgValue
time_read_ns (const WgCall *call, GError **error)
{
  struct timespec now;

  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  clock_gettime (call->function->data, &now);
  return wg_value_int (now.tv_sec * INT64_C (1000000000) + now.tv_nsec);
}

static WgValue
time_sleep (const WgCall *call, GError **error)
{
  double seconds;

  if (!wg_call_parse (call, error, "f", &seconds))
    return WG_NO_VALUE;
  if (isnan (seconds) || seconds < 0)
    return wg_raise (error, WG_RAISE_VALUE, _ ("sleep length must be non-negative"));

  double end = wg_system_seconds () + seconds;
  double left = seconds;
  while (left > 0)
    {
      g_usleep (ceil (MIN (left, NAP_SECONDS) * G_USEC_PER_SEC));
      if (!wg_runtime_check_cancel (error))
        return WG_NO_VALUE;
      left = end - wg_system_seconds ();
    }
  return WG_NONE;
}

void
wg_time_fill (WgModule *module)
{
  static const WgFunction functions[] = {
    { "monotonic", time_read, CLOCK_MONOTONIC },
    { "perf_counter", time_read, CLOCK_MONOTONIC },
    { "perf_counter_ns", time_read_ns, CLOCK_MONOTONIC },
    { "process_time", time_read, CLOCK_PROCESS_CPUTIME_ID },
    { "sleep", time_sleep },
    { "time", time_read, CLOCK_REALTIME },
    { "time_ns", time_read_ns, CLOCK_REALTIME },
    { NULL },
  };

  wg_module_add_functions (module, functions);
}

/* A string usually comes with setup= or globals=, which the notation lacks too. This is checked
 * before they are, since it says what to do instead. */
static gboolean
refuse_string (const WgCall *call, GError **error)
{
  if (wg_call_peek (call, 0, "stmt").type != &wg_str_type)
    return TRUE;
  return wg_raise_false (
      error, WG_RAISE_MISSING,
      _ ("the notation times a function, not a string: write lambda: before the code"));
}

static WgValue
time_calls (WgValue function, int64_t number, GError **error)
{
  double start = wg_system_seconds ();

  for (int64_t i = 0; i < number; i++)
    {
      if (!wg_runtime_check_cancel (error))
        return WG_NO_VALUE;

      g_auto (WgValue) result = wg_value_call_with (function, NULL, 0, error);
      if (result.type == NULL)
        return WG_NO_VALUE;
    }
  return wg_value_float (wg_system_seconds () - start);
}

static WgValue
timeit_timeit (const WgCall *call, GError **error)
{
  int64_t number = DEFAULT_NUMBER;
  WgValue function;

  if (!refuse_string (call, error)
      || !wg_call_parse (call, error, "v:stmt * i:number", &function, &number))
    return WG_NO_VALUE;
  return time_calls (function, number, error);
}

static WgValue
timeit_repeat (const WgCall *call, GError **error)
{
  g_auto (WgValue) times = wg_sequence_take (&wg_list_type, NULL, 0);
  int64_t number = DEFAULT_NUMBER;
  int64_t repeat = DEFAULT_REPEAT;
  WgValue function;

  if (!refuse_string (call, error)
      || !wg_call_parse (call, error, "v:stmt * i:number i:repeat", &function, &number, &repeat))
    return WG_NO_VALUE;
  for (int64_t i = 0; i < repeat; i++)
    if (!wg_runtime_check_cancel (error)
        || !wg_list_append (times, time_calls (function, number, error), error))
      return WG_NO_VALUE;
  return wg_value_steal (&times);
}

void
wg_timeit_fill (WgModule *module)
{
  static const WgFunction functions[] = {
    { "default_timer", time_read, CLOCK_MONOTONIC },
    { "repeat", timeit_repeat },
    { "timeit", timeit_timeit },
    { NULL },
  };

  wg_module_add_functions (module, functions);
}

static WgValue
gc_collect (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  return wg_value_int (wg_heap_collect (&wg_runtime_get_interpreter ()->heap));
}

void
wg_gc_fill (WgModule *module)
{
  static const WgFunction functions[] = { { "collect", gc_collect }, { NULL } };

  wg_module_add_functions (module, functions);
}

WgValue
wg_builtin_exit (const WgCall *call, GError **error)
{
  g_autoptr (GString) message = g_string_new (NULL);
  WgValue status = WG_NONE;

  if (!wg_call_parse (call, error, "| v", &status))
    return WG_NO_VALUE;

  gboolean is_code = wg_value_is_none (status) || wg_value_is_integer (status);
  if (!is_code && !wg_value_str (status, message, error))
    return WG_NO_VALUE;
  wg_runtime_get_interpreter ()->exit_status = is_code ? status.integer & 0xff : 1;
  return wg_raise (error, WG_RAISE_EXIT, "%s", message->str);
}

void
wg_sys_fill (WgModule *module)
{
  static const WgFunction functions[] = { { "exit", wg_builtin_exit }, { NULL } };

  wg_module_add_functions (module, functions);
  wg_module_add (module, "maxsize", wg_value_int (INT64_MAX));
}
