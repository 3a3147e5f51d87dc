/* One device's properties. Groups are built one per idle moment, so that a tab opens at once. */
#include "app/devices/wg-property-list.h"

#include "app/wg-widgets.h"
#include "machine/wg-property-table.h"

#define NAME_WIDTH 230
#define VALUE_WIDTH 200
#define BUILD_INTERVAL_MS 20

struct _WgPropertyList
{
  GtkBox parent_instance;
  WgWorkspace *workspace;
  GPtrArray *property_rows;
  GPtrArray *rows; /* a widget for each of the first property rows */
  GtkWidget *groups[WG_N_GROUPS];
  guint build_source;
};

G_DEFINE_FINAL_TYPE (WgPropertyList, wg_property_list, GTK_TYPE_BOX)

static void
copy_row (WgPropertyList *self, GtkListBoxRow *widget)
{
  const WgPropertyRow *row = g_object_get_data (G_OBJECT (widget), "row");
  g_autofree char *text =
      g_strdup_printf ("%s: %s", row->label, (const char *) row->values->pdata[0]);

  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text);
  wg_workspace_toast (self->workspace, _ ("Copied “%s”"), text);
}

static GtkWidget *
create_row (const WgPropertyRow *row)
{
  GtkBox *box = wg_widgets_new_box (GTK_ORIENTATION_HORIZONTAL, 18, "property-row");
  g_autofree char *tooltip = g_strdup_printf (_ ("%s. Click to copy"), row->key);
  GtkWidget *widget =
      g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text", tooltip, NULL);

  /* With almost no natural width, each column is exactly as wide as it asks to be. */
  g_object_set (wg_widgets_add_paragraph (box, row->label, ""), "width-request", NAME_WIDTH,
                "max-width-chars", 8, NULL);
  g_object_set (wg_widgets_add_paragraph (box, row->values->pdata[0], "property-value numeric"),
                "width-request", VALUE_WIDTH, "max-width-chars", 8, NULL);
  g_object_set (wg_widgets_add_paragraph (box, row->explanation, "caption dim-label"), "hexpand",
                TRUE, "max-width-chars", 8, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  row->label, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  row->values->pdata[0], -1);
  g_object_set_data (G_OBJECT (widget), "row", (void *) row);
  return widget;
}

/* The first property that has no widget yet, or NULL. */
static const WgPropertyRow *
peek_next_row (WgPropertyList *self)
{
  return self->rows->len < self->property_rows->len ? self->property_rows->pdata[self->rows->len]
                                                    : NULL;
}

static void
build_group (WgPropertyList *self)
{
  WgGroup group = peek_next_row (self)->group;
  GtkBox *box = wg_widgets_new_box (GTK_ORIENTATION_VERTICAL, 8, "");
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  wg_widgets_add_line (box, wg_group_get_title (group), "heading");
  gtk_widget_add_css_class (list, "boxed-list");
  g_signal_connect_swapped (list, "row-activated", G_CALLBACK (copy_row), self);
  while (peek_next_row (self) != NULL && peek_next_row (self)->group == group)
    {
      GtkWidget *widget = create_row (peek_next_row (self));

      gtk_list_box_append (GTK_LIST_BOX (list), widget);
      g_ptr_array_add (self->rows, widget);
    }
  gtk_box_append (box, list);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (box));
  self->groups[group] = GTK_WIDGET (box);
}

static gboolean
build_when_idle (void *user_data)
{
  WgPropertyList *self = user_data;

  if (peek_next_row (self) == NULL)
    {
      self->build_source = 0;
      return G_SOURCE_REMOVE;
    }
  build_group (self);
  return G_SOURCE_CONTINUE;
}

gboolean
wg_property_list_search (WgPropertyList *self, const char *query)
{
  gboolean found[WG_N_GROUPS] = { FALSE };
  gboolean any = FALSE;

  while (*query != '\0' && peek_next_row (self) != NULL)
    build_group (self);
  for (guint i = 0; i < self->rows->len; i++)
    {
      const WgPropertyRow *row = self->property_rows->pdata[i];
      gboolean matches = wg_property_row_matches (row, query);

      gtk_widget_set_visible (self->rows->pdata[i], matches);
      found[row->group] |= matches;
      any |= matches;
    }
  for (int i = 0; i < WG_N_GROUPS; i++)
    if (self->groups[i] != NULL)
      gtk_widget_set_visible (self->groups[i], found[i]);
  return any || *query == '\0';
}

WgPropertyList *
wg_property_list_new (WgWorkspace *workspace, WgDeviceInfo *device)
{
  WgPropertyList *self = g_object_new (WG_TYPE_PROPERTY_LIST, "orientation",
                                       GTK_ORIENTATION_VERTICAL, "spacing", 20, NULL);

  self->workspace = g_object_ref (workspace);
  self->property_rows = wg_property_table_new (&device, 1);
  self->build_source =
      g_timeout_add_full (G_PRIORITY_LOW, BUILD_INTERVAL_MS, build_when_idle, self, NULL);
  return self;
}

static void
wg_property_list_dispose (GObject *object)
{
  WgPropertyList *self = WG_PROPERTY_LIST (object);

  g_clear_handle_id (&self->build_source, g_source_remove);
  g_clear_object (&self->workspace);
  g_clear_pointer (&self->property_rows, g_ptr_array_unref);
  g_clear_pointer (&self->rows, g_ptr_array_unref);
  G_OBJECT_CLASS (wg_property_list_parent_class)->dispose (object);
}

static void
wg_property_list_class_init (WgPropertyListClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = wg_property_list_dispose;
}

static void
wg_property_list_init (WgPropertyList *self)
{
  self->rows = g_ptr_array_new ();
}
