/* The modules time, timeit, gc and sys. */
#include <math.h>
#include <time.h>

#include "base/wg-system.h"
#include "script/eval/wg-machine.h"
#include "script/modules/wg-builtins.h"
#include "script/wg-module.h"

/* A sleep wakes this often to see whether it was stopped. */
#define NAP_SECONDS 0.02

/* The data is the clock; the names that end in _ns give integers. */
static WgValue
time_read (const WgCall *call, GError **error)
{
  struct timespec now;

  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  clock_gettime (call->function->data, &now);
  if (g_str_has_suffix (call->function->name, "_ns"))
    return wg_value_int (now.tv_sec * INT64_C (1000000000) + now.tv_nsec);
  return wg_value_float (now.tv_sec + now.tv_nsec * 1e-9);
}

static WgValue
time_sleep (const WgCall *call, GError **error)
{
  double seconds;

  if (!wg_call_parse (call, error, "f", &seconds))
    return WG_NO_VALUE;
  if (!(seconds >= 0))
    return wg_raise (error, WG_RAISE_VALUE, _ ("sleep length must be non-negative"));

  double end = wg_system_seconds () + seconds;
  while ((seconds = end - wg_system_seconds ()) > 0)
    {
      g_usleep (ceil (MIN (seconds, NAP_SECONDS) * G_USEC_PER_SEC));
      if (!wg_runtime_check_cancel (error))
        return WG_NO_VALUE;
    }
  return WG_NONE;
}

void
wg_time_fill (WgModule *module)
{
  static const WgFunction functions[] = {
    { "monotonic", time_read, CLOCK_MONOTONIC },
    { "perf_counter", time_read, CLOCK_MONOTONIC },
    { "perf_counter_ns", time_read, CLOCK_MONOTONIC },
    { "process_time", time_read, CLOCK_PROCESS_CPUTIME_ID },
    { "sleep", time_sleep },
    { "time", time_read, CLOCK_REALTIME },
    { "time_ns", time_read, CLOCK_REALTIME },
    { NULL },
  };

  wg_module_add_functions (module, functions);
}

static WgValue
time_calls (WgValue function, int64_t number, GError **error)
{
  double start = wg_system_seconds ();

  if (function.type == &wg_str_type)
    return wg_raise (
        error, WG_RAISE_MISSING,
        _ ("the notation times a function, not a string: write lambda: before the code"));
  for (int64_t i = 0; i < number; i++)
    {
      g_auto (WgValue) result = wg_runtime_check_cancel (error)
                                    ? wg_value_call_with (function, NULL, 0, error)
                                    : WG_NO_VALUE;

      if (result.type == NULL)
        return WG_NO_VALUE;
    }
  return wg_value_float (wg_system_seconds () - start);
}

/* The data is TRUE for repeat(). */
static WgValue
timeit_run (const WgCall *call, GError **error)
{
  g_auto (WgValue) times = wg_sequence_take (&wg_list_type, NULL, 0);
  int64_t number = 1000000;
  int64_t repeat = 5;
  WgValue function = wg_call_peek (call, 0, "stmt");

  /* A string usually comes with setup= or globals=, and is the better thing to complain of. */
  if (function.type != &wg_str_type
      && !wg_call_parse (call, error,
                         call->function->data ? "v:stmt * i:number i:repeat" : "v:stmt * i:number",
                         &function, &number, &repeat))
    return WG_NO_VALUE;
  if (!call->function->data)
    return time_calls (function, number, error);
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
    { "repeat", timeit_run, TRUE },
    { "timeit", timeit_run, FALSE },
    { NULL },
  };

  wg_module_add_functions (module, functions);
}

static WgValue
gc_collect (const WgCall *call, GError **error)
{
  return wg_call_parse (call, error, "") ? wg_value_int (wg_heap_collect (&wg_machine_get ()->heap))
                                         : WG_NO_VALUE;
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
  wg_machine_get ()->exit_status = is_code ? status.integer & 0xff : 1;
  return wg_raise (error, WG_RAISE_EXIT, "%s", message->str);
}

void
wg_sys_fill (WgModule *module)
{
  static const WgFunction functions[] = { { "exit", wg_builtin_exit }, { NULL } };

  wg_module_add_functions (module, functions);
  wg_module_add (module, "maxsize", wg_value_int (INT64_MAX));
}
