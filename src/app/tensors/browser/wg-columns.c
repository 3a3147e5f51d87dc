/* The columns of the table of tensors. */
#include "app/tensors/browser/wg-columns.h"

#include <math.h>

#include "base/wg-text.h"

int
wg_columns_list (gboolean compares, WgColumn *columns)
{
  int count = 0;

  columns[count++] = (WgColumn){ .title = _ ("Name"), .kind = WG_COLUMN_NAME };
  if (!compares)
    columns[count++] = (WgColumn){ .title = _ ("Type and Shape"), .kind = WG_COLUMN_KIND };
  for (const WgMetric *metric = compares ? wg_diff_metrics : wg_stats_metrics;
       metric->title != NULL; metric++)
    if (metric->in_table)
      columns[count++] = (WgColumn){ .title = _ (metric->title),
                                     .kind = compares ? WG_COLUMN_DIFF : WG_COLUMN_STAT,
                                     .metric = metric };
  if (compares)
    columns[count++] = (WgColumn){ .title = _ ("Finding"), .kind = WG_COLUMN_FINDING };
  return count;
}

static guint
count_characters (const WgColumn *self)
{
  switch (self->kind)
    {
    case WG_COLUMN_NAME:
      return 12;
    case WG_COLUMN_KIND:
      return 18;
    case WG_COLUMN_FINDING:
      return 52;
    case WG_COLUMN_DIFF:
      return self->metric->kind == WG_METRIC_NUMBER ? 17 : 12;
    default:
      return self->metric->kind == WG_METRIC_NUMBER ? 10 : 6;
    }
}

GtkInscription *
wg_column_create_cell (const WgColumn *self)
{
  GtkWidget *cell =
      g_object_new (GTK_TYPE_INSCRIPTION, "xalign", self->metric != NULL ? 1.0 : 0.0, "min-chars",
                    count_characters (self), "wrap-mode", PANGO_WRAP_CHAR, "valign",
                    GTK_ALIGN_CENTER, "hexpand", self->kind == WG_COLUMN_NAME, "text-overflow",
                    self->kind == WG_COLUMN_NAME ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_MIDDLE
                                                 : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
                    NULL);

  if (self->kind != WG_COLUMN_NAME)
    gtk_widget_add_css_class (cell, self->metric != NULL ? "numeric" : "dim-label");
  return GTK_INSCRIPTION (cell);
}

static const void *
get_record (const WgColumn *self, const WgRow *row)
{
  return self->kind == WG_COLUMN_STAT ? (const void *) row->stats : row->diff;
}

void
wg_column_show (const WgColumn *self, const WgRow *row, GtkInscription *cell)
{
  g_autofree char *text = NULL;

  if (self->metric != NULL)
    {
      wg_metric_show_briefly (self->metric, get_record (self, row), cell);
      return;
    }
  if (self->kind == WG_COLUMN_KIND)
    text = wg_row_describe (row);
  else
    text = wg_text_printable (self->kind == WG_COLUMN_NAME                      ? row->name
                              : row->diff != NULL && row->diff->summary != NULL ? row->diff->summary
                                                                                : "");
  gtk_inscription_set_text (cell, text);
  if (self->kind == WG_COLUMN_NAME)
    wg_widget_set_css_class (cell, "fault", row->n_faulty > 0);
}

typedef struct
{
  union
  {
    double number;
    const char *name;
  };
  WgRow *row;
} Key;

/* What has no value goes last, whichever way the rest is sorted. */
static double
get_number (const WgColumn *self, const WgRow *row, int direction)
{
  double number = NAN;

  if (self->metric != NULL && get_record (self, row) != NULL)
    number = self->metric->get (get_record (self, row));
  else if (self->kind == WG_COLUMN_KIND && row->tensor != NULL)
    number = (double) wg_tensor_ref_count (row->tensor);
  else if (self->kind == WG_COLUMN_FINDING && row->diff != NULL)
    number = row->diff->status;
  return isnan (number) ? INFINITY : direction * number;
}

static int
order_by_number (const void *a, const void *b, void *direction)
{
  double first = ((const Key *) a)->number;
  double second = ((const Key *) b)->number;

  return (first > second) - (first < second);
}

static int
order_by_name (const void *a, const void *b, void *direction)
{
  return *(int *) direction * strverscmp (((const Key *) a)->name, ((const Key *) b)->name);
}

void
wg_column_sort (const WgColumn *self, int direction, GPtrArray *rows)
{
  g_autoptr (GArray) keys = g_array_sized_new (FALSE, FALSE, sizeof (Key), rows->len);
  gboolean by_name = self->kind == WG_COLUMN_NAME;

  g_array_set_size (keys, rows->len);
  for (guint i = 0; i < rows->len; i++)
    {
      WgRow *row = g_ptr_array_index (rows, i);

      g_array_index (keys, Key, i) =
          by_name ? (Key){ .name = row->folded, .row = row }
                  : (Key){ .number = get_number (self, row, direction), .row = row };
    }
  g_array_sort_with_data (keys, by_name ? order_by_name : order_by_number, &direction);
  for (guint i = 0; i < rows->len; i++)
    rows->pdata[i] = g_array_index (keys, Key, i).row;
}
