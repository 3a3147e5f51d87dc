/* `selftest`: checks a device's kernels against float64. */
#include <stdio.h>

#include "base/wg-format.h"
#include "base/wg-text.h"
#include "cli/wg-cli.h"
#include "verify/wg-selftest.h"

#define N_STATUSES (WG_CHECK_SKIPPED + 1)
#define MOST_ROUNDS 100000

static const char *const status_names[N_STATUSES] = { "ok", "failed", "skipped" };

typedef struct
{
  const WgDevice *device;
  json_t *checks;
} Collector;

typedef struct
{
  int statuses[N_STATUSES];
  int64_t cases;
  double max_error;
} Tally;

static void
collect (const WgCheck *check, void *user_data)
{
  Collector *collector = user_data;
  g_autofree char *label = g_strconcat (collector->device->id, " ", check->family, NULL);

  json_array_append_new (
      collector->checks,
      json_pack ("{s:s, s:s, s:s, s:i, s:o, s:o}", "family", check->family, "name", check->name,
                 "status", status_names[check->status], "cases", check->n_cases, "max_error",
                 check->n_cases > 0 ? wg_json_number (check->max_error) : json_null (), "reason",
                 wg_json_text (check->reason)));
  wg_cli_progress (check->progress, label);
}

static json_t *
test_device (WgDevice *device, const WgSelftestOptions *options)
{
  Collector collector = { .device = device, .checks = json_array () };
  gboolean passed = wg_selftest_run (device, options, collect, &collector);
  WgIdentity identity;
  gboolean named = device->backend->identify (device->index, &identity, NULL);

  wg_cli_progress_clear ();
  return json_pack ("{s:s, s:o, s:b, s:o}", "id", device->id, "name",
                    wg_json_text (named ? identity.name : NULL), "passed", passed, "checks",
                    collector.checks);
}

/* Adds up the checks of one @family, or all of them if it is NULL. */
static Tally
tally (const json_t *checks, const char *family)
{
  Tally sum = { 0 };
  const json_t *check;
  size_t i;

  json_array_foreach (checks, i, check)
    if (family == NULL || g_str_equal (family, wg_json_get_text (check, "family", "")))
      {
        for (int status = 0; status < N_STATUSES; status++)
          sum.statuses[status] +=
              g_str_equal (status_names[status], wg_json_get_text (check, "status", ""));
        sum.cases += wg_json_get_int (check, "cases", 0);
        sum.max_error = MAX (sum.max_error, wg_json_get_number (check, "max_error", 0));
      }
  return sum;
}

static void
print_families (const json_t *checks)
{
  const char *header[] = { _ ("Family"),  _ ("Cases"),         _ ("Passed"), _ ("Failed"),
                           _ ("Skipped"), _ ("Largest error"), NULL };
  g_autoptr (GPtrArray) rows = wg_cli_table_new (header);

  for (const char *const *family = wg_selftest_families (); *family != NULL; family++)
    {
      Tally sum = tally (checks, *family);
      char **row;

      if (sum.cases == 0)
        continue;
      row = g_new0 (char *, G_N_ELEMENTS (header));
      row[0] = g_strdup (*family);
      row[1] = wg_format_count (sum.cases);
      for (int status = 0; status < N_STATUSES; status++)
        row[2 + status] = wg_format_count (sum.statuses[status]);
      row[2 + N_STATUSES] = wg_format_significant (sum.max_error, 2);
      g_ptr_array_add (rows, row);
    }
  wg_cli_print_table (rows, "lrrrrr");
}

static void
print_report (const json_t *report)
{
  const json_t *checks = json_object_get (report, "checks");
  const json_t *check;
  g_autofree char *name = wg_text_printable (wg_json_get_text (report, "name", ""));
  Tally sum = tally (checks, NULL);
  size_t i;

  printf ("%s%s  %s%s\n", wg_cli_style (WG_STYLE_BOLD), wg_json_get_text (report, "id", ""), name,
          wg_cli_style (WG_STYLE_PLAIN));
  print_families (checks);
  json_array_foreach (checks, i, check)
    if (json_is_string (json_object_get (check, "reason")))
      {
        gboolean failed = g_str_equal (wg_json_get_text (check, "status", ""), "failed");

        printf ("%s%s%s %s %s: %s\n", wg_cli_style (failed ? WG_STYLE_BAD : WG_STYLE_DIM),
                failed ? _ ("Failed") : _ ("Skipped"), wg_cli_style (WG_STYLE_PLAIN),
                wg_json_get_text (check, "family", ""), wg_json_get_text (check, "name", ""),
                wg_json_get_text (check, "reason", ""));
      }

  fputs (wg_cli_style (sum.statuses[WG_CHECK_FAILED] > 0 ? WG_STYLE_BAD : WG_STYLE_GOOD), stdout);
  printf (_ ("%d passed, %d failed, %d skipped"), sum.statuses[WG_CHECK_PASSED],
          sum.statuses[WG_CHECK_FAILED], sum.statuses[WG_CHECK_SKIPPED]);
  printf ("%s\n", wg_cli_style (WG_STYLE_PLAIN));
  fflush (stdout);
}

/* The device called @name, or if that is NULL, the CPU and every usable GPU. */
static GPtrArray *
choose_devices (const char *name, GError **error)
{
  WgDevice *first = wg_device_find (name != NULL ? name : "cpu", error);
  GPtrArray *devices;

  if (first == NULL)
    return NULL;
  devices = g_ptr_array_new ();
  g_ptr_array_add (devices, first);
  for (int i = 0; name == NULL && i < wg_device_count_gpus (); i++)
    {
      g_autoptr (GError) reason = NULL;
      WgDevice *gpu = wg_device_find (wg_device_get_gpu (i)->id, &reason);

      if (gpu != NULL)
        g_ptr_array_add (devices, gpu);
      else
        wg_cli_notice ("%s", reason->message);
    }
  return devices;
}

static WgExit
test_devices (GPtrArray *devices, const WgSelftestOptions *options, gboolean as_json)
{
  g_autoptr (json_t) document =
      json_pack ("{s:b, s:I, s:[]}", "passed", TRUE, "seed", (json_int_t) options->seed, "devices");

  for (guint i = 0; i < devices->len; i++)
    {
      json_t *report = test_device (devices->pdata[i], options);

      json_array_append_new (json_object_get (document, "devices"), report);
      if (!wg_json_get_bool (report, "passed", FALSE))
        json_object_set_new (document, "passed", json_false ());
      if (!as_json && i > 0)
        putchar ('\n');
      if (!as_json)
        print_report (report);
    }
  if (as_json)
    wg_cli_print_json (document);
  return wg_json_get_bool (document, "passed", FALSE) ? WG_EXIT_OK : WG_EXIT_PROBLEM;
}

static WgExit
run (int argc, char **argv)
{
  g_autofree char *device = NULL;
  g_autofree char *family = NULL;
  g_autofree char *families = g_strjoinv (", ", (char **) wg_selftest_families ());
  gboolean as_json = FALSE;
  gint64 seed = 0;
  int rounds = 1;
  const GOptionEntry entries[] = {
    { "device", 0, 0, G_OPTION_ARG_STRING, &device,
      N_ ("Test only this device: cpu, cuda or cuda:N"), N_ ("DEVICE") },
    { "family", 0, 0, G_OPTION_ARG_STRING, &family,
      N_ ("Test only this kernel family, such as gemm"), N_ ("FAMILY") },
    { "rounds", 0, 0, G_OPTION_ARG_INT, &rounds, N_ ("Run N times as many cases"), "N" },
    { "seed", 0, 0, G_OPTION_ARG_INT64, &seed, N_ ("Choose other random cases"), "N" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print every check as JSON"), NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_auto (GStrv) arguments = wg_cli_parse (&wg_command_selftest, entries, 0, 0, argv);
  g_autoptr (GPtrArray) devices = NULL;
  g_autoptr (GError) error = NULL;

  if (arguments == NULL)
    return WG_EXIT_CANNOT_RUN;
  if (family != NULL && !g_strv_contains (wg_selftest_families (), family))
    return wg_cli_refuse (_ ("There is no kernel family “%s”. Choose from %s."), family, families);
  if (rounds < 1 || rounds > MOST_ROUNDS)
    return wg_cli_refuse (_ ("--rounds takes a number from 1 to %d."), MOST_ROUNDS);
  if (seed < 0 || seed > UINT32_MAX)
    return wg_cli_refuse (_ ("--seed takes a number from 0 to %u."), UINT32_MAX);

  devices = choose_devices (device, &error);
  if (devices == NULL)
    return wg_cli_fail (error);
  return test_devices (
      devices, &(WgSelftestOptions){ .family = family, .seed = (uint32_t) seed, .rounds = rounds },
      as_json);
}

const WgCommand wg_command_selftest = {
  .name = "selftest",
  .arguments = "",
  .summary = N_ ("Check every kernel of a device against a float64 reference"),
  .examples = "warpglass-cli selftest\n"
              "warpglass-cli selftest --device cuda:1 --json\n"
              "warpglass-cli selftest --family gemm --rounds 20 --seed 7",
  .run = run,
};
