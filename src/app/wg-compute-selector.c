/* The header's drop-down of every usable device. */
#include "app/wg-compute-selector.h"

#include "app/wg-widgets.h"

static void
on_selected (GtkDropDown *dropdown, GParamSpec *spec, WgWorkspace *workspace)
{
  GListModel *devices = wg_workspace_get_usable_devices (workspace);
  g_autoptr (WgComputeDevice) device =
      g_list_model_get_item (devices, gtk_drop_down_get_selected (dropdown));

  if (device != NULL)
    wg_workspace_set_compute (workspace, wg_compute_device_get_host (device),
                              wg_compute_device_get_id (device));
}

static WgWorkspace *
get_workspace (GtkDropDown *dropdown)
{
  return g_object_get_data (G_OBJECT (dropdown), "workspace");
}

/* Only the user's own selection may be stored as their choice. So the drop-down is not listened to
 * while the workspace changes its list or its selection. */
static void
stop_listening (GtkDropDown *dropdown)
{
  g_signal_handlers_block_by_func (dropdown, on_selected, get_workspace (dropdown));
}

static void
resume_listening (GtkDropDown *dropdown)
{
  g_signal_handlers_unblock_by_func (dropdown, on_selected, get_workspace (dropdown));
}

static void
select_compute_device (GtkDropDown *dropdown)
{
  WgWorkspace *workspace = get_workspace (dropdown);
  GListModel *devices = wg_workspace_get_usable_devices (workspace);

  stop_listening (dropdown);
  for (guint i = 0; i < g_list_model_get_n_items (devices); i++)
    {
      g_autoptr (WgComputeDevice) device = g_list_model_get_item (devices, i);

      if (wg_compute_device_equal (device, wg_workspace_get_compute_device (workspace)))
        gtk_drop_down_set_selected (dropdown, i);
    }
  resume_listening (dropdown);
}

static void
after_devices_changed (GtkDropDown *dropdown)
{
  select_compute_device (dropdown);
  resume_listening (dropdown);
}

/* Takes the reference to @device. */
static void *
map_to_label (void *device, void *user_data)
{
  GtkStringObject *label = gtk_string_object_new (wg_compute_device_get_label (device));

  g_object_unref (device);
  return label;
}

GtkWidget *
wg_compute_selector_new (WgWorkspace *workspace)
{
  GListModel *devices = wg_workspace_get_usable_devices (workspace);
  GtkDropDown *dropdown = g_object_new (GTK_TYPE_DROP_DOWN, "name", "compute-selector",
                                        "tooltip-text", _ ("Compute Device"), NULL);

  g_object_set_data_full (G_OBJECT (dropdown), "workspace", g_object_ref (workspace),
                          g_object_unref);
  wg_widgets_let_shrink (dropdown);
  gtk_accessible_update_property (GTK_ACCESSIBLE (dropdown), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Compute Device"), -1);

  /* These two handlers run before and after the one that the drop-down's model connects. */
  g_signal_connect_object (devices, "items-changed", G_CALLBACK (stop_listening), dropdown,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (devices, "items-changed", G_CALLBACK (after_devices_changed), dropdown,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);

  g_autoptr (GtkMapListModel) labels =
      gtk_map_list_model_new (g_object_ref (devices), map_to_label, NULL, NULL);

  gtk_drop_down_set_model (dropdown, G_LIST_MODEL (labels));
  g_signal_connect_object (dropdown, "notify::selected", G_CALLBACK (on_selected), workspace, 0);
  g_signal_connect_object (workspace, "notify::compute-device", G_CALLBACK (select_compute_device),
                           dropdown, G_CONNECT_SWAPPED);
  select_compute_device (dropdown);
  return GTK_WIDGET (dropdown);
}
