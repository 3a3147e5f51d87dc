/* What each axis of a tensor of high rank does in the picture. */
#include "app/tensors/viewer/wg-axes-bar.h"

#include "base/wg-error.h"

typedef enum
{
  ROLE_ROWS,
  ROLE_COLUMNS,
  ROLE_PANELS,
  ROLE_INDEX,
  ROLE_REDUCE
} Role;

typedef struct
{
  WgAxesBar *bar;
  GtkWidget *box;
  GtkLabel *label;
  GtkDropDown *role;
  GtkSpinButton *index;
} Control;

struct _WgAxesBar
{
  AdwBin parent_instance;

  WgViewState *view_state;
  GtkFlowBox *box;
  Control controls[WG_MAX_RANK]; /* made when first needed */
  gboolean updating;
};

G_DEFINE_FINAL_TYPE (WgAxesBar, wg_axes_bar, ADW_TYPE_BIN)

static Role
role_of (const WgView *view, int axis)
{
  if (axis == view->row_axis)
    return ROLE_ROWS;
  if (axis == view->column_axis)
    return ROLE_COLUMNS;
  if (axis == view->panel_axis)
    return ROLE_PANELS;
  return view->count[axis] == 1 ? ROLE_INDEX : ROLE_REDUCE;
}

static void
on_control_changed (Control *control)
{
  WgViewState *view_state = control->bar->view_state;
  const int *roles[] = { &view_state->view.row_axis, &view_state->view.column_axis,
                         &view_state->view.panel_axis };
  guint role = gtk_drop_down_get_selected (control->role);

  if (!control->bar->updating)
    wg_view_state_assign_axis (
        view_state, (int) (control - control->bar->controls),
        role < G_N_ELEMENTS (roles) ? roles[role] : NULL,
        role == ROLE_INDEX ? (int64_t) gtk_spin_button_get_value (control->index) : -1);
}

static void
make_control (WgAxesBar *self, int axis)
{
  const char *const roles[] = { _ ("Rows"),  _ ("Columns"), _ ("Panels"),
                                _ ("Index"), _ ("Reduce"),  NULL };
  Control *control = &self->controls[axis];
  g_autofree char *role_name = g_strdup_printf (_ ("Role of axis %d"), axis);
  g_autofree char *index_name = g_strdup_printf (_ ("Index on axis %d"), axis);

  *control = (Control){ .bar = self,
                        .box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6),
                        .label = GTK_LABEL (gtk_label_new (NULL)),
                        .role = GTK_DROP_DOWN (gtk_drop_down_new_from_strings (roles)),
                        .index = GTK_SPIN_BUTTON (gtk_spin_button_new_with_range (0, 1, 1)) };
  gtk_widget_add_css_class (GTK_WIDGET (control->label), "dim-label");
  gtk_accessible_update_property (GTK_ACCESSIBLE (control->role), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  role_name, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (control->index), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  index_name, -1);
  g_signal_connect_swapped (control->role, "notify::selected", G_CALLBACK (on_control_changed),
                            control);
  g_signal_connect_swapped (control->index, "value-changed", G_CALLBACK (on_control_changed),
                            control);
  gtk_box_append (GTK_BOX (control->box), GTK_WIDGET (control->label));
  gtk_box_append (GTK_BOX (control->box), GTK_WIDGET (control->role));
  gtk_box_append (GTK_BOX (control->box), GTK_WIDGET (control->index));
  gtk_flow_box_insert (self->box, control->box, -1);
  gtk_widget_set_focusable (gtk_widget_get_parent (control->box), FALSE);
}

static void
update_control (Control *control, const WgViewState *view_state, int axis)
{
  Role role = role_of (&view_state->view, axis);
  g_autofree char *label = g_strdup_printf (_ ("Axis %d"), axis);

  gtk_label_set_label (control->label, label);
  gtk_drop_down_set_selected (control->role, role);
  gtk_spin_button_set_range (control->index, 0, (double) MAX (view_state->shape[axis] - 1, 0));
  gtk_spin_button_set_value (control->index, (double) view_state->view.start[axis]);
  gtk_widget_set_visible (GTK_WIDGET (control->index), role == ROLE_INDEX);
}

static void
on_view_state_changed (WgAxesBar *self, guint what)
{
  const WgViewState *view_state = self->view_state;
  int n_long = 0;

  if (!(what & WG_VIEW_STATE_VIEW))
    return;
  for (int axis = 0; axis < view_state->ndim; axis++)
    n_long += view_state->shape[axis] > 1;
  gtk_widget_set_visible (GTK_WIDGET (self), n_long > 2);

  self->updating = TRUE;
  for (int axis = 0; n_long > 2 && axis < WG_MAX_RANK; axis++)
    {
      Control *control = &self->controls[axis];

      if (axis < view_state->ndim && control->box == NULL)
        make_control (self, axis);
      if (axis < view_state->ndim)
        update_control (control, view_state, axis);
      if (control->box != NULL)
        gtk_widget_set_visible (gtk_widget_get_parent (control->box),
                                axis < view_state->ndim && view_state->shape[axis] > 1);
    }
  self->updating = FALSE;
}

void
wg_axes_bar_set_view_state (WgAxesBar *self, WgViewState *view_state)
{
  self->view_state = g_object_ref (view_state);
  g_signal_connect_object (view_state, "changed", G_CALLBACK (on_view_state_changed), self,
                           G_CONNECT_SWAPPED);
}

static void
wg_axes_bar_dispose (GObject *object)
{
  WgAxesBar *self = WG_AXES_BAR (object);

  self->updating = TRUE;
  g_clear_object (&self->view_state);
  G_OBJECT_CLASS (wg_axes_bar_parent_class)->dispose (object);
}

static void
wg_axes_bar_class_init (WgAxesBarClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = wg_axes_bar_dispose;
}

static void
wg_axes_bar_init (WgAxesBar *self)
{
  self->box = g_object_new (GTK_TYPE_FLOW_BOX, "selection-mode", GTK_SELECTION_NONE,
                            "column-spacing", 10, "max-children-per-line", 6, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->box), "axes-bar");
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->box));
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}
