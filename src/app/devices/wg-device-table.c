/* Every device side by side. */
#include "app/devices/wg-device-table.h"

#include "machine/wg-property-table.h"

#define NAME_COLUMN (-1)
#define NAME_WIDTH 250
#define VALUE_WIDTH 140
#define LETTER_WIDTH 8

/* A longer value may be cut short, so it gets a tooltip. */
#define MAX_UNCUT_LETTERS (VALUE_WIDTH / LETTER_WIDTH - 4)

/* The view makes widgets for rows far out of sight, so it is given them a few at a time. */
#define FIRST_ROWS 24
#define CELLS_PER_STEP 60
#define STEP_MILLISECONDS 20

struct _WgDeviceTable
{
  GtkBox parent_instance;
  GtkColumnView *view;
  GtkCheckButton *only_differences;
  GtkLabel *tally;
  GPtrArray *property_rows;
  GPtrArray *titles;
  GListStore *items; /* each with either a "row" or a "group" title */
  GtkSliceListModel *slice;
  guint add_rows_source;
  char *query;
};

G_DEFINE_FINAL_TYPE (WgDeviceTable, wg_device_table, GTK_TYPE_BOX)

static gboolean
is_shown (WgDeviceTable *self, const WgPropertyRow *row)
{
  return !g_str_equal (row->key, "id")
         && (row->differs || !gtk_check_button_get_active (self->only_differences))
         && wg_property_row_matches (row, self->query);
}

static void
add_item (GPtrArray *items, const char *key, const void *data)
{
  GObject *item = g_object_new (G_TYPE_OBJECT, NULL);

  g_object_set_data (item, key, (void *) data);
  g_ptr_array_add (items, item);
}

static gboolean
add_more_rows (void *user_data)
{
  WgDeviceTable *self = user_data;
  guint size = gtk_slice_list_model_get_size (self->slice);

  if (size >= g_list_model_get_n_items (G_LIST_MODEL (self->items)))
    {
      self->add_rows_source = 0;
      return G_SOURCE_REMOVE;
    }
  guint n_columns = self->titles->len + 1;

  gtk_slice_list_model_set_size (self->slice, size + 1 + CELLS_PER_STEP / n_columns);
  return G_SOURCE_CONTINUE;
}

static char *
describe_tally (WgDeviceTable *self, int n_shown, int n_different)
{
  if (self->titles->len == 1)
    return g_strdup (_ ("Open a report or connect to a host to compare with another machine"));
  if (n_shown == 0)
    return g_strdup (_ ("No property matches"));
  return g_strdup_printf (ngettext ("%d property shown; ≠ marks the %d with different values",
                                    "%d properties shown; ≠ marks the %d with different values",
                                    n_shown),
                          n_shown, n_different);
}

static void
refill (WgDeviceTable *self)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);
  g_autofree char *tally = NULL;
  WgGroup group = WG_N_GROUPS;
  int n_shown = 0;
  int n_different = 0;

  for (guint i = 0; i < self->property_rows->len; i++)
    {
      const WgPropertyRow *row = self->property_rows->pdata[i];

      if (!is_shown (self, row))
        continue;
      if (row->group != group)
        add_item (items, "group", wg_group_get_title (row->group));
      group = row->group;
      add_item (items, "row", row);
      n_shown++;
      n_different += row->differs;
    }
  gtk_slice_list_model_set_size (self->slice, FIRST_ROWS);
  if (self->add_rows_source == 0)
    self->add_rows_source =
        g_timeout_add_full (G_PRIORITY_LOW, STEP_MILLISECONDS, add_more_rows, self, NULL);
  g_list_store_splice (self->items, 0, g_list_model_get_n_items (G_LIST_MODEL (self->items)),
                       items->pdata, items->len);
  tally = describe_tally (self, n_shown, n_different);
  gtk_label_set_text (self->tally, tally);
}

static int
count_alike (const GPtrArray *values, const char *value)
{
  int count = 0;

  for (guint i = 0; value != NULL && i < values->len; i++)
    count += g_strcmp0 (values->pdata[i], value) == 0;
  return count;
}

/* In a row that differs, every value stands out except the one that is more common than any other.
 */
static gboolean
stands_out (const WgPropertyRow *row, const char *value)
{
  int count = count_alike (row->values, value);

  for (guint i = 0; row->differs && i < row->values->len; i++)
    if (g_strcmp0 (row->values->pdata[i], value) != 0
        && count_alike (row->values, row->values->pdata[i]) >= count)
      return TRUE;
  return FALSE;
}

static void
set_up_cell (GtkListItemFactory *factory, GtkListItem *cell, void *column)
{
  gtk_list_item_set_activatable (cell, FALSE);
  gtk_list_item_set_child (
      cell, g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
}

static void
fill_cell (GtkListItem *cell, const char *text, const char *tooltip, const char *css_class)
{
  GtkWidget *label = gtk_list_item_get_child (cell);

  gtk_label_set_text (GTK_LABEL (label), text);
  gtk_widget_set_tooltip_text (label, tooltip);
  gtk_widget_set_css_classes (label, (const char *[]){ "table-cell", css_class, NULL });
}

static void
fill_value_cell (GtkListItem *cell, const WgPropertyRow *row, const char *value)
{
  if (value == NULL)
    {
      fill_cell (cell, "—", NULL, "dim-label");
      return;
    }

  const char *tooltip = strlen (value) > MAX_UNCUT_LETTERS ? value : NULL;

  fill_cell (cell, value, tooltip, stands_out (row, value) ? "table-difference" : NULL);
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *cell, void *user_data)
{
  int column = GPOINTER_TO_INT (user_data);
  GObject *item = gtk_list_item_get_item (cell);
  const WgPropertyRow *row = g_object_get_data (item, "row");

  if (row == NULL)
    {
      const char *group = g_object_get_data (item, "group");

      fill_cell (cell, column == NAME_COLUMN ? group : "", NULL, "table-group");
    }
  else if (column == NAME_COLUMN)
    {
      g_autofree char *name = g_strconcat (row->label, row->differs ? "  ≠" : "", NULL);

      fill_cell (cell, name, row->explanation, NULL);
    }
  else
    fill_value_cell (cell, row, row->values->pdata[column]);
}

static void
add_column (WgDeviceTable *self, int position, const char *title)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) column = gtk_column_view_column_new (title, factory);
  int title_width = LETTER_WIDTH * (2 + (int) strcspn (title, "\n"));

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_cell), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), GINT_TO_POINTER (position));
  gtk_column_view_column_set_fixed_width (
      column, position == NAME_COLUMN ? NAME_WIDTH : CLAMP (title_width, VALUE_WIDTH, NAME_WIDTH));
  gtk_column_view_column_set_expand (column, position != NAME_COLUMN);
  gtk_column_view_column_set_resizable (column, TRUE);
  gtk_column_view_append_column (self->view, column);
}

GtkWidget *
wg_device_table_new (GPtrArray *devices, GPtrArray *titles)
{
  WgDeviceTable *self = g_object_new (WG_TYPE_DEVICE_TABLE, NULL);
  g_autoptr (GtkNoSelection) model =
      gtk_no_selection_new (G_LIST_MODEL (g_object_ref (self->slice)));

  self->property_rows = wg_property_table_new ((WgDeviceInfo **) devices->pdata, devices->len);
  self->titles = g_ptr_array_ref (titles);
  add_column (self, NAME_COLUMN, _ ("Property"));
  for (guint i = 0; i < titles->len; i++)
    add_column (self, (int) i, titles->pdata[i]);
  gtk_widget_set_sensitive (GTK_WIDGET (self->only_differences), titles->len > 1);
  refill (self);
  gtk_column_view_set_model (self->view, GTK_SELECTION_MODEL (model));
  g_signal_connect_swapped (self->only_differences, "toggled", G_CALLBACK (refill), self);
  return GTK_WIDGET (self);
}

void
wg_device_table_search (WgDeviceTable *self, const char *query)
{
  if (g_str_equal (self->query, query))
    return;
  g_free (self->query);
  self->query = g_strdup (query);
  refill (self);
}

char *
wg_device_table_to_text (WgDeviceTable *self)
{
  GString *text = g_string_new ("");

  wg_property_table_append_line (text, _ ("Property"), self->titles);
  for (guint i = 0; i < self->property_rows->len; i++)
    {
      const WgPropertyRow *row = self->property_rows->pdata[i];

      if (is_shown (self, row))
        wg_property_table_append_line (text, row->label, row->values);
    }
  return g_string_free (text, FALSE);
}

static void
wg_device_table_finalize (GObject *object)
{
  WgDeviceTable *self = WG_DEVICE_TABLE (object);

  g_clear_handle_id (&self->add_rows_source, g_source_remove);
  g_clear_object (&self->slice);
  g_clear_object (&self->items);
  g_clear_pointer (&self->property_rows, g_ptr_array_unref);
  g_clear_pointer (&self->titles, g_ptr_array_unref);
  g_free (self->query);
  G_OBJECT_CLASS (wg_device_table_parent_class)->finalize (object);
}

static void
wg_device_table_class_init (WgDeviceTableClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = wg_device_table_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-device-table.ui");
  gtk_widget_class_bind_template_child (widget_class, WgDeviceTable, view);
  gtk_widget_class_bind_template_child (widget_class, WgDeviceTable, only_differences);
  gtk_widget_class_bind_template_child (widget_class, WgDeviceTable, tally);
}

static void
wg_device_table_init (WgDeviceTable *self)
{
  self->items = g_list_store_new (G_TYPE_OBJECT);
  self->slice = gtk_slice_list_model_new (G_LIST_MODEL (g_object_ref (self->items)), 0, FIRST_ROWS);
  self->query = g_strdup ("");
  gtk_widget_init_template (GTK_WIDGET (self));
}
