/* Hands a user's own timings to the reader of their kind. */
#include "results/timings/wg-timings.h"

#include "results/timings/wg-timings-header.h"
#include "results/timings/wg-timings-readers.h"

gboolean
wg_timings_is_json (const GString *text)
{
  const char *start = text->str + strspn (text->str, " \t\r\n");
  gssize first_line = (gssize) strcspn (start, "\r\n");

  return *start == '{' && g_strstr_len (start, first_line, "\"" WG_RESULTS_FORMAT "\"") == NULL
         && strstr (start, "\"benchmarks\"") != NULL;
}

WgResults *
wg_timings_parse (const GString *text, const char *workload, GError **error)
{
  g_autoptr (json_t) header = wg_results_create_header ();
  g_autoptr (WgResults) results = wg_results_new (header, NULL);
  gboolean is_read = wg_timings_is_json (text)
                         ? wg_timings_read_json (text, results, error)
                         : wg_timings_read_table (text, workload, results, error);

  return is_read ? g_steal_pointer (&results) : NULL;
}

gboolean
wg_timings_is_header (const char *line)
{
  g_autoptr (WgTimingsHeader) header = wg_timings_header_new (line);

  return header != NULL && header->chosen[WG_ROLE_VARIANT] >= 0
         && wg_timings_header_check (header, NULL);
}

void
wg_timings_assume_workload (WgResults *results, const char *workload)
{
  for (guint i = 0; i < results->measurements->len; i++)
    {
      WgMeasurement *point = wg_results_get (results, i);

      if (*point->workload != '\0')
        continue;
      wg_measurement_set_text (&point->workload, workload);
      wg_measurement_derive_rates (point);
    }
}
