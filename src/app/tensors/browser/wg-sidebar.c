/* The searchable tree of every collection's tensors. */
#include "app/tensors/browser/wg-sidebar.h"

#include "app/tensors/browser/wg-row-view.h"
#include "app/tensors/browser/wg-sidebar-row.h"

struct _WgSidebar
{
  GtkBox parent_instance;

  GtkSearchEntry *search_entry;
  GtkMenuButton *menu_button;
  WgRowView *row_view;
  GtkWidget *no_match_label;

  GPtrArray *collections;
  char *search;
  WgRow *chosen; /* as the page last said; only compared */
};

G_DEFINE_FINAL_TYPE (WgSidebar, wg_sidebar, GTK_TYPE_BOX)

static guint chosen_signal;
static guint search_changed_signal;

static void
place (WgRow *row, int depth, int label_offset)
{
  if (row->depth == depth && row->label_offset == label_offset)
    return;
  row->depth = depth;
  row->label_offset = label_offset;
  wg_row_changed (row);
}

/* A group of one joins what it holds: "model" and "layers" are one line, "model.layers". */
static void
add_children (GPtrArray *rows, const WgRow *parent, int depth)
{
  const GPtrArray *children =
      parent->collection->is_tree ? parent->children : parent->collection->tensors;
  int label_offset = parent->kind == WG_ROW_GROUP ? (int) strlen (parent->name) + 1 : 0;

  for (guint i = 0; parent->expanded && i < children->len; i++)
    {
      WgRow *row = g_ptr_array_index (children, i);

      while (row->children != NULL && row->children->len == 1)
        row = g_ptr_array_index (row->children, 0);
      place (row, depth, label_offset);
      g_ptr_array_add (rows, row);
      if (row->children != NULL)
        add_children (rows, row, depth + 1);
    }
}

static void
add_matches (GPtrArray *rows, WgTensorCollection *collection, const char *search)
{
  guint first = rows->len;

  if (collection->root->expanded)
    wg_rows_filter (collection->tensors, search, rows);
  for (guint i = first; i < rows->len; i++)
    place (g_ptr_array_index (rows, i), 0, 0);
}

void
wg_sidebar_refresh (WgSidebar *self)
{
  GPtrArray *rows = g_ptr_array_new ();

  for (guint i = 0; i < self->collections->len; i++)
    {
      WgTensorCollection *collection = g_ptr_array_index (self->collections, i);

      g_ptr_array_add (rows, collection->root);
      if (*self->search != '\0')
        add_matches (rows, collection, self->search);
      else
        add_children (rows, collection->root, 0);
    }
  gtk_widget_set_visible (self->no_match_label,
                          *self->search != '\0' && rows->len == self->collections->len);

  wg_row_view_set_rows (self->row_view, rows);
}

void
wg_sidebar_select (WgSidebar *self, WgRow *row)
{
  self->chosen = row;
  for (WgRow *above = row != NULL ? row->parent : NULL; above != NULL; above = above->parent)
    if (!above->expanded)
      {
        above->expanded = TRUE;
        wg_row_changed (above);
        wg_sidebar_refresh (self);
      }
  wg_row_view_select (self->row_view, row);
}

static void
set_expanded (WgSidebar *self, WgRow *row, gboolean expanded)
{
  row->expanded = expanded;
  wg_row_changed (row);
  wg_sidebar_refresh (self);
}

/* A click opens a group, and a second click closes it. */
static void
on_picked (WgSidebar *self, WgRow *row, WgPick how)
{
  if (row->children != NULL
      && (how == WG_PICK_ENTER
          || (how == WG_PICK_CLICK && (row == self->chosen || !row->expanded))))
    set_expanded (self, row, !row->expanded);
  if (row != self->chosen)
    g_signal_emit (self, chosen_signal, 0, row);
  if (row->children == NULL && how == WG_PICK_ENTER)
    gtk_widget_activate_action (GTK_WIDGET (self), "viewer.focus", NULL);
}

static gboolean
on_list_key (WgSidebar *self, guint key, guint code, GdkModifierType state)
{
  WgRow *row = wg_row_view_get_selected (self->row_view);

  if ((key != GDK_KEY_Left && key != GDK_KEY_Right) || row == NULL || row->children == NULL)
    return GDK_EVENT_PROPAGATE;
  set_expanded (self, row, key == GDK_KEY_Right);
  return GDK_EVENT_STOP;
}

static void
on_search_changed (WgSidebar *self)
{
  g_free (self->search);
  self->search =
      g_strstrip (g_utf8_casefold (gtk_editable_get_text (GTK_EDITABLE (self->search_entry)), -1));
  wg_sidebar_refresh (self);
  g_signal_emit (self, search_changed_signal, 0);
}

/* Enter takes the first match. */
static void
on_search_activate (WgSidebar *self)
{
  const GPtrArray *rows;

  on_search_changed (self);
  rows = wg_row_view_get_rows (self->row_view);
  for (guint i = 0; i < rows->len; i++)
    if (WG_ROW (rows->pdata[i])->kind == WG_ROW_TENSOR)
      {
        on_picked (self, rows->pdata[i], WG_PICK_ENTER);
        return;
      }
}

static void
on_stop_search (WgSidebar *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search_entry), "");
}

void
wg_sidebar_set_collections (WgSidebar *self, GPtrArray *collections, GMenuModel *menu)
{
  self->collections = g_ptr_array_ref (collections);
  gtk_menu_button_set_menu_model (self->menu_button, menu);
}

void
wg_sidebar_focus_search (WgSidebar *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
}

const char *
wg_sidebar_get_search (WgSidebar *self)
{
  return self->search;
}

static void
on_toggled (WgSidebar *self, WgRow *row)
{
  set_expanded (self, row, !row->expanded);
}

static GtkWidget *
create_row (void *sidebar)
{
  GtkWidget *widget = g_object_new (WG_TYPE_SIDEBAR_ROW, NULL);

  g_signal_connect_swapped (widget, "toggled", G_CALLBACK (on_toggled), sidebar);
  return widget;
}

static void
show_row (GtkWidget *widget, WgRow *row, void *sidebar)
{
  wg_sidebar_row_show (WG_SIDEBAR_ROW (widget), row);
}

static void
wg_sidebar_finalize (GObject *object)
{
  WgSidebar *self = WG_SIDEBAR (object);

  g_clear_pointer (&self->collections, g_ptr_array_unref);

  g_free (self->search);
  G_OBJECT_CLASS (wg_sidebar_parent_class)->finalize (object);
}

static void
wg_sidebar_class_init (WgSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (WG_TYPE_ROW_VIEW);
  G_OBJECT_CLASS (klass)->finalize = wg_sidebar_finalize;
  chosen_signal = g_signal_new ("chosen", WG_TYPE_SIDEBAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, WG_TYPE_ROW);
  search_changed_signal = g_signal_new ("search-changed", WG_TYPE_SIDEBAR, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/warpglass/Warpglass/ui/wg-sidebar.ui");
  gtk_widget_class_bind_template_child (widget_class, WgSidebar, search_entry);
  gtk_widget_class_bind_template_child (widget_class, WgSidebar, menu_button);
  gtk_widget_class_bind_template_child (widget_class, WgSidebar, row_view);
  gtk_widget_class_bind_template_child (widget_class, WgSidebar, no_match_label);
  gtk_widget_class_bind_template_callback (widget_class, on_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_list_key);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
}

static void
wg_sidebar_init (WgSidebar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->search = g_strdup ("");
  wg_row_view_set_factory (self->row_view, create_row, show_row, self);
}
