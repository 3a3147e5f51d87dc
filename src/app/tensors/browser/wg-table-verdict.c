/* Words the verdict on a table of tensors. It passes only if something was examined, and nothing
 * was left unread. */
#include "app/tensors/browser/wg-table-verdict.h"

#include "app/tensors/sources/wg-tensor-collection.h"
#include "base/wg-format.h"

typedef struct
{
  guint examined;
  guint waiting; /* for a scan */
  guint unread;
  guint retyped; /* pairs whose types differ */
} Counts;

static Counts
count_rows (const GPtrArray *tensors)
{
  Counts counts = { 0 };

  for (guint i = 0; i < tensors->len; i++)
    {
      const WgRow *row = tensors->pdata[i];

      counts.unread += wg_row_is_unread (row);
      if (row->diff != NULL)
        {
          counts.examined += wg_diff_was_compared (row->diff);
          counts.retyped += wg_diff_types_differ (row->diff);
        }
      else if (row->stats != NULL)
        counts.examined += row->stats->count > 0;
      else if (row->tensor != NULL)
        counts.waiting++;
    }
  return counts;
}

/* @format has a %u for @count. */
static void
append_count (GString *text, const char *format, guint count)
{
  if (count > 0)
    g_string_append_printf (g_string_append (text, " · "), format, count);
}

static const char *
describe_pass (const Counts *counts, gboolean compares)
{
  if (counts->waiting > 0)
    return _ ("no NaN or infinity in those that were read");
  if (counts->examined == 0)
    return compares ? _ ("nothing to compare") : _ ("nothing to check");
  return compares ? _ ("all match") : _ ("no NaN or infinity");
}

char *
wg_table_describe_verdict (const WgRow *row, const GPtrArray *tensors, gboolean compares)
{
  const WgTensorCollection *collection = row->collection;
  /* Counting many rows at each step of a scan would take time, and show nothing yet. */
  gboolean is_open = collection->activity != NULL && row->n_faulty == 0;
  Counts counts = is_open ? (Counts){ 0 } : count_rows (tensors);
  guint wrong = row->n_faulty - MIN (counts.unread, (guint) row->n_faulty);
  g_autofree char *total = wg_format_count (tensors->len);
  GString *text = g_string_new (NULL);

  g_string_append_printf (text, ngettext ("%s tensor", "%s tensors", tensors->len), total);
  append_count (text,
                compares ? ngettext ("%u does not match", "%u do not match", wrong)
                         : ngettext ("%u holds NaN or infinity", "%u hold NaN or infinity", wrong),
                wrong);
  append_count (text, ngettext ("%u could not be read", "%u could not be read", counts.unread),
                counts.unread);
  if (wrong == 0 && collection->activity != NULL)
    g_string_append_printf (text, " · %s…", collection->activity);
  else if (row->n_faulty == 0)
    g_string_append_printf (text, " · %s", describe_pass (&counts, compares));
  append_count (text, ngettext ("%u differs in type", "%u differ in type", counts.retyped),
                counts.retyped);
  if (collection->subtitle != NULL)
    g_string_append_printf (text, " · %s", collection->subtitle);
  return g_string_free (text, FALSE);
}
