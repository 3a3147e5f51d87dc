/* The sortable table of a collection's or a group's tensors. */
#include "app/tensors/browser/wg-health-table.h"

#include "app/tensors/browser/wg-columns.h"
#include "app/tensors/browser/wg-row-view.h"
#include "app/tensors/browser/wg-table-verdict.h"
#include "app/tensors/compare/wg-comparison.h"
#include "base/wg-text.h"

#define MOST_NAMES_MEASURED 2000

/* In pixels. The slack covers the cell's margins, and names of fewer but wider letters. */
#define NAME_SLACK 24
#define WIDEST_NAME 520

struct _WgHealthTable
{
  GtkBox parent_instance;

  GtkLabel *title_label;
  GtkLabel *summary_label;
  GtkLabel *metadata_label;
  GtkProgressBar *progress_bar;
  GtkWidget *metadata_button;
  GtkWidget *tolerance_button;
  GtkWidget *compare_button;
  GtkWidget *no_match_label;
  GtkScrollbar *scrollbar;
  GtkBox *header;
  WgRowView *row_view;

  WgColumn columns[WG_MOST_COLUMNS];
  GtkWidget *titles[WG_MOST_COLUMNS];
  int n_columns;
  gboolean compares;
  const WgColumn *sorted_by; /* or NULL */
  int direction;

  WgRow *row;
  GPtrArray *ordered; /* all its tensors, so that a search need not sort; not owned */
  char *search;
  WgRow *last_shown; /* weak; returning to it keeps the place */
};

G_DEFINE_FINAL_TYPE (WgHealthTable, wg_health_table, GTK_TYPE_BOX)

static guint chosen_signal;

static GtkWidget *
create_line (void *user_data)
{
  WgHealthTable *self = user_data;
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  for (int i = 0; i < self->n_columns; i++)
    gtk_box_append (GTK_BOX (line), GTK_WIDGET (wg_column_create_cell (&self->columns[i])));
  return line;
}

static void
show_line (GtkWidget *line, WgRow *row, void *user_data)
{
  const WgColumn *column = WG_HEALTH_TABLE (user_data)->columns;

  for (GtkWidget *cell = gtk_widget_get_first_child (line); cell != NULL;
       cell = gtk_widget_get_next_sibling (cell))
    wg_column_show (column++, row, GTK_INSCRIPTION (cell));
}

static void
put_faulty_first (GPtrArray *rows)
{
  g_autoptr (GPtrArray) sound = g_ptr_array_sized_new (rows->len);
  int n_faulty = 0;

  for (guint i = 0; i < rows->len; i++)
    if (((WgRow *) rows->pdata[i])->n_faulty > 0)
      rows->pdata[n_faulty++] = rows->pdata[i];
    else
      g_ptr_array_add (sound, rows->pdata[i]);
  g_ptr_array_set_size (rows, n_faulty);
  g_ptr_array_extend (rows, sound, NULL, NULL);
}

/* A comparison arrives with the worst first. */
static void
order_rows (WgHealthTable *self)
{
  g_ptr_array_set_size (self->ordered, 0);
  if (self->row == NULL)
    return;
  wg_tensor_collection_collect (self->row->collection, self->row, self->ordered);
  if (self->sorted_by != NULL)
    wg_column_sort (self->sorted_by, self->direction, self->ordered);
  else if (self->row->n_faulty > 0 && !self->compares)
    put_faulty_first (self->ordered);
}

static void
fill (WgHealthTable *self)
{
  GPtrArray *rows = g_ptr_array_new ();

  wg_rows_filter (self->ordered, self->search, rows);
  gtk_widget_set_visible (self->no_match_label, rows->len == 0 && self->ordered->len > 0);
  wg_row_view_set_rows (self->row_view, rows);
}

/* What tells a checkpoint's names apart lies in their middle, so the column makes room for them. */
static void
fit_names (WgHealthTable *self)
{
  guint stride = self->ordered->len / MOST_NAMES_MEASURED + 1;
  g_autoptr (PangoLayout) layout = NULL;
  g_autofree char *text = NULL;
  const char *longest = "";
  int width;

  for (guint i = 0; i < self->ordered->len; i += stride)
    if (strlen (WG_ROW (self->ordered->pdata[i])->name) > strlen (longest))
      longest = WG_ROW (self->ordered->pdata[i])->name;
  text = wg_text_printable (longest);
  layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  pango_layout_get_pixel_size (layout, &width, NULL);

  /* The rows are as wide as the header, and their names take what the other columns leave. */
  gtk_widget_set_size_request (self->titles[0], MIN (width + NAME_SLACK, WIDEST_NAME), -1);
}

static void
scroll_to_top (WgHealthTable *self)
{
  gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->row_view)), 0);
}

static void
show_titles (WgHealthTable *self)
{
  for (int i = 0; i < self->n_columns; i++)
    {
      gboolean sorts = self->sorted_by == &self->columns[i];
      g_autofree char *text = g_strconcat (self->columns[i].title,
                                           !sorts                ? ""
                                           : self->direction > 0 ? " ▴"
                                                                 : " ▾",
                                           NULL);

      gtk_inscription_set_text (
          GTK_INSCRIPTION (gtk_button_get_child (GTK_BUTTON (self->titles[i]))), text);
      gtk_accessible_update_property (GTK_ACCESSIBLE (self->titles[i]),
                                      GTK_ACCESSIBLE_PROPERTY_LABEL, self->columns[i].title,
                                      GTK_ACCESSIBLE_PROPERTY_SORT,
                                      !sorts                ? GTK_ACCESSIBLE_SORT_NONE
                                      : self->direction > 0 ? GTK_ACCESSIBLE_SORT_ASCENDING
                                                            : GTK_ACCESSIBLE_SORT_DESCENDING,
                                      -1);
    }
}

/* A metric is first sorted from its greatest. */
static void
sort_by (GtkWidget *widget, const char *action, GVariant *position)
{
  WgHealthTable *self = WG_HEALTH_TABLE (widget);
  const WgColumn *column;

  if (g_variant_get_uint32 (position) >= (guint) self->n_columns)
    return;
  column = &self->columns[g_variant_get_uint32 (position)];
  self->direction = column == self->sorted_by ? -self->direction : column->metric != NULL ? -1 : 1;
  self->sorted_by = column;
  show_titles (self);
  order_rows (self);
  fill (self);
  scroll_to_top (self);
}

static void
make_columns (WgHealthTable *self, gboolean compares)
{
  for (int i = 0; i < self->n_columns; i++)
    gtk_box_remove (self->header, self->titles[i]);
  self->compares = compares;
  self->sorted_by = NULL;
  self->n_columns = wg_columns_list (compares, self->columns);
  for (int i = 0; i < self->n_columns; i++)
    {
      self->titles[i] = g_object_new (
          GTK_TYPE_BUTTON, "has-frame", FALSE, "child", wg_column_create_cell (&self->columns[i]),
          "action-target", g_variant_new_uint32 (i), "action-name", "table.sort-by", NULL);
      gtk_box_append (self->header, self->titles[i]);
    }
  show_titles (self);
  wg_row_view_set_factory (self->row_view, create_line, show_line, self);
}

static void
show_summary (WgHealthTable *self)
{
  gboolean is_fault = self->row->n_faulty > 0;
  g_autofree char *text = wg_table_describe_verdict (self->row, self->ordered, self->compares);

  gtk_label_set_label (self->summary_label, text);
  wg_widget_set_css_class (self->summary_label, "fault", is_fault);
  wg_widget_set_css_class (self->summary_label, "dim-label", !is_fault);
}

static void
on_metadata_shown (WgHealthTable *self)
{
  g_autoptr (GString) markup = g_string_new (NULL);
  WgMetadata metadata = { 0 };

  if (self->row != NULL && self->row->collection != NULL)
    metadata = self->row->collection->metadata;
  for (size_t i = 0; i < metadata.count; i++)
    {
      g_autofree char *name = wg_text_printable (metadata.items[i].key);
      g_autofree char *text = wg_text_printable (metadata.items[i].value);
      g_autofree char *line =
          g_markup_printf_escaped ("%s<b>%s</b>  %s", markup->len > 0 ? "\n" : "", name, text);

      g_string_append (markup, line);
    }
  gtk_label_set_markup (self->metadata_label, markup->str);
}

void
wg_health_table_search (WgHealthTable *self, const char *folded)
{
  g_free (self->search);
  self->search = g_strdup (folded);
  fill (self);
  scroll_to_top (self);
}

void
wg_health_table_show (WgHealthTable *self, WgRow *row)
{
  g_autofree char *title = row != NULL ? wg_text_printable (row->name) : NULL;

  if (row != NULL && (self->n_columns == 0 || WG_IS_COMPARISON (row->collection) != self->compares))
    make_columns (self, WG_IS_COMPARISON (row->collection));

  g_set_object (&self->row, row);
  order_rows (self);
  fill (self);
  if (row == NULL)
    return;
  fit_names (self);
  if (g_set_weak_pointer (&self->last_shown, row))
    scroll_to_top (self);

  gtk_label_set_label (self->title_label, title);
  show_summary (self);
  gtk_progress_bar_set_fraction (self->progress_bar, row->collection->fraction);
  gtk_widget_set_visible (GTK_WIDGET (self->progress_bar), row->collection->activity != NULL);
  gtk_widget_set_visible (self->metadata_button, row->collection->metadata.count > 0);
  gtk_widget_set_visible (self->tolerance_button, self->compares);
  gtk_widget_set_visible (self->compare_button, wg_comparison_accepts (row));
}

static void
on_picked (WgHealthTable *self, WgRow *row, WgPick how)
{
  if (how != WG_PICK_MOVE)
    g_signal_emit (self, chosen_signal, 0, row);
}

static gboolean
wg_health_table_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (WG_HEALTH_TABLE (widget)->row_view));
}

static void
wg_health_table_finalize (GObject *object)
{
  WgHealthTable *self = WG_HEALTH_TABLE (object);

  g_clear_object (&self->row);
  g_clear_weak_pointer (&self->last_shown);
  g_ptr_array_unref (self->ordered);
  g_free (self->search);
  G_OBJECT_CLASS (wg_health_table_parent_class)->finalize (object);
}

static void
wg_health_table_class_init (WgHealthTableClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = wg_health_table_finalize;
  chosen_signal = g_signal_new ("chosen", WG_TYPE_HEALTH_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, WG_TYPE_ROW);
  widget_class->grab_focus = wg_health_table_grab_focus;
  g_type_ensure (WG_TYPE_ROW_VIEW);
  gtk_widget_class_install_action (widget_class, "table.sort-by", "u", sort_by);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-health-table.ui");
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, title_label);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, summary_label);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, metadata_label);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, metadata_button);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, tolerance_button);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, compare_button);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, no_match_label);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, scrollbar);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, header);
  gtk_widget_class_bind_template_child (widget_class, WgHealthTable, row_view);
  gtk_widget_class_bind_template_callback (widget_class, on_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_metadata_shown);
}

static void
fade_scrollbar (GtkAdjustment *vertical, GtkWidget *scrollbar)
{
  gtk_widget_set_opacity (scrollbar, gtk_adjustment_get_upper (vertical)
                                         > gtk_adjustment_get_page_size (vertical));
}

static void
wg_health_table_init (WgHealthTable *self)
{
  GtkAdjustment *vertical;

  gtk_widget_init_template (GTK_WIDGET (self));
  self->ordered = g_ptr_array_new ();
  self->search = g_strdup ("");

  /* The rows' own bar would scroll out of sight with the last columns. */
  vertical = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->row_view));
  gtk_scrollbar_set_adjustment (self->scrollbar, vertical);
  g_signal_connect_object (vertical, "changed", G_CALLBACK (fade_scrollbar), self->scrollbar, 0);
}
