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

  GListModel *collections;
  char *search;
  WgRow *chosen; /* what the page shows; not owned, and only compared */
};

enum
{
  PROP_SEARCH = 1,
  N_PROPS
};

G_DEFINE_FINAL_TYPE (WgSidebar, wg_sidebar, GTK_TYPE_BOX)

static GParamSpec *properties[N_PROPS];
static guint chosen_signal;

/* A group with a single child shares that child's line: "model" and "layers" are "model.layers". */
static gboolean
is_merged_with_child (const WgRow *row)
{
  return wg_row_get_kind (row) == WG_ROW_GROUP && wg_row_get_children (row)->len == 1;
}

static void
add_children (GPtrArray *rows, const WgRow *parent)
{
  WgTensorCollection *collection = wg_row_get_collection (parent);
  const GPtrArray *children = wg_row_get_children (parent);

  if (!wg_row_get_expanded (parent))
    return;

  /* Without groups, the order is the collection's own, such as worst first. */
  if (!wg_tensor_collection_get_has_groups (collection))
    children = wg_tensor_collection_get_tensors (collection);
  for (guint i = 0; i < children->len; i++)
    {
      WgRow *row = g_ptr_array_index (children, i);

      while (is_merged_with_child (row))
        row = g_ptr_array_index (wg_row_get_children (row), 0);
      g_ptr_array_add (rows, row);
      if (wg_row_get_kind (row) == WG_ROW_GROUP)
        add_children (rows, row);
    }
}

static gboolean
is_searching (WgSidebar *self)
{
  return *self->search != '\0';
}

/* Flattens the open parts of the trees into a list. A search lists its matches without groups. */
static void
list_rows (WgSidebar *self)
{
  guint n_collections = g_list_model_get_n_items (self->collections);
  GPtrArray *rows = g_ptr_array_new ();

  for (guint i = 0; i < n_collections; i++)
    {
      g_autoptr (WgTensorCollection) collection = g_list_model_get_item (self->collections, i);
      WgRow *root = wg_tensor_collection_get_root (collection);

      g_ptr_array_add (rows, root);
      if (!is_searching (self))
        add_children (rows, root);
      else if (wg_row_get_expanded (root))
        wg_rows_filter (wg_tensor_collection_get_tensors (collection), self->search, rows);
    }
  gtk_widget_set_visible (self->no_match_label, is_searching (self) && rows->len == n_collections);
  wg_row_view_set_rows (self->row_view, rows);
}

void
wg_sidebar_select (WgSidebar *self, WgRow *row)
{
  WgRow *parent = row != NULL ? wg_row_get_parent (row) : NULL;
  gboolean was_hidden = FALSE;

  self->chosen = row;
  for (WgRow *above = parent; above != NULL; above = wg_row_get_parent (above))
    if (!wg_row_get_expanded (above))
      {
        wg_row_set_expanded (above, TRUE);
        was_hidden = TRUE;
      }
  if (was_hidden)
    list_rows (self);
  wg_row_view_select (self->row_view, row);
}

static void
set_expanded (WgSidebar *self, WgRow *row, gboolean expanded)
{
  wg_row_set_expanded (row, expanded);
  list_rows (self);
}

/* A click opens a closed group. It closes an open one only if that was selected already. */
static gboolean
should_toggle (WgSidebar *self, const WgRow *group, WgPick how)
{
  if (how == WG_PICK_CLICK)
    return group == self->chosen || !wg_row_get_expanded (group);
  return how == WG_PICK_ENTER;
}

static void
on_picked (WgSidebar *self, WgRow *row, WgPick how)
{
  gboolean is_tensor = wg_row_get_kind (row) == WG_ROW_TENSOR;

  if (!is_tensor && should_toggle (self, row, how))
    set_expanded (self, row, !wg_row_get_expanded (row));
  if (row != self->chosen)
    g_signal_emit (self, chosen_signal, 0, row);
  if (is_tensor && how == WG_PICK_ENTER)
    gtk_widget_activate_action (GTK_WIDGET (self), "viewer.focus", NULL);
}

static gboolean
on_list_key (WgSidebar *self, guint key, guint code, GdkModifierType modifiers)
{
  WgRow *row = wg_row_view_get_selected (self->row_view);

  if (key != GDK_KEY_Left && key != GDK_KEY_Right)
    return GDK_EVENT_PROPAGATE;
  if (row == NULL || wg_row_get_kind (row) == WG_ROW_TENSOR)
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
  list_rows (self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_SEARCH]);
}

/* Enter takes the first match. */
static void
on_search_activate (WgSidebar *self)
{
  const GPtrArray *rows;

  on_search_changed (self);
  rows = wg_row_view_get_rows (self->row_view);
  for (guint i = 0; i < rows->len; i++)
    if (wg_row_get_kind (rows->pdata[i]) == WG_ROW_TENSOR)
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

static void
on_collections_changed (WgSidebar *self, guint position, guint n_removed, guint n_added)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (WgTensorCollection) collection = g_list_model_get_item (self->collections, i);

      g_signal_connect_object (collection, "items-changed", G_CALLBACK (list_rows), self,
                               G_CONNECT_SWAPPED);
    }
  list_rows (self);
}

void
wg_sidebar_bind_collections (WgSidebar *self, GListModel *collections)
{
  self->collections = g_object_ref (collections);
  g_signal_connect_object (collections, "items-changed", G_CALLBACK (on_collections_changed), self,
                           G_CONNECT_SWAPPED);
}

void
wg_sidebar_set_menu (WgSidebar *self, GMenuModel *menu)
{
  gtk_menu_button_set_menu_model (self->menu_button, menu);
}

void
wg_sidebar_focus_search (WgSidebar *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search_entry));
}

static void
on_toggled (WgSidebar *self, WgRow *row)
{
  set_expanded (self, row, !wg_row_get_expanded (row));
}

static GtkWidget *
create_row (void *sidebar)
{
  GtkWidget *widget = g_object_new (WG_TYPE_SIDEBAR_ROW, NULL);

  g_signal_connect_swapped (widget, "toggled", G_CALLBACK (on_toggled), sidebar);
  return widget;
}

/* In the tree, a row is indented by the groups that are shown above it, and its label leaves out
 * the nearest one's name. A match of a search has its whole name. */
static void
show_row (GtkWidget *widget, WgRow *row, void *user_data)
{
  WgSidebar *self = user_data;
  WgRow *parent = is_searching (self) ? NULL : wg_row_get_parent (row);
  const char *label = wg_row_get_name (row);
  int depth = 0;

  for (WgRow *above = parent; above != NULL; above = wg_row_get_parent (above))
    {
      if (wg_row_get_kind (above) != WG_ROW_GROUP || is_merged_with_child (above))
        continue;
      if (depth == 0)
        label += strlen (wg_row_get_name (above)) + 1;
      depth++;
    }
  wg_sidebar_row_show (WG_SIDEBAR_ROW (widget), row, label, depth);
}

static void
wg_sidebar_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  WgSidebar *self = WG_SIDEBAR (object);

  switch (id)
    {
    case PROP_SEARCH:
      g_value_set_string (value, self->search);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, property);
    }
}

static void
wg_sidebar_finalize (GObject *object)
{
  WgSidebar *self = WG_SIDEBAR (object);

  g_clear_object (&self->collections);
  g_free (self->search);
  G_OBJECT_CLASS (wg_sidebar_parent_class)->finalize (object);
}

static void
wg_sidebar_class_init (WgSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (WG_TYPE_ROW_VIEW);
  G_OBJECT_CLASS (klass)->get_property = wg_sidebar_get_property;
  G_OBJECT_CLASS (klass)->finalize = wg_sidebar_finalize;

  const GParamFlags read_only = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  properties[PROP_SEARCH] = g_param_spec_string ("search", NULL, NULL, "", read_only);
  g_object_class_install_properties (G_OBJECT_CLASS (klass), N_PROPS, properties);

  chosen_signal = g_signal_new ("chosen", WG_TYPE_SIDEBAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, WG_TYPE_ROW);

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
