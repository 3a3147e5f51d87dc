/* A scrolling list of WgRow that has widgets only for the rows in sight. */
#include "app/tensors/browser/wg-row-view.h"

/* There are enough slots for this height even before the real one is known. */
#define USUAL_HEIGHT 600
#define MIN_ROW_HEIGHT 20

/* The share of its height that the list scrolls by for a page. */
#define PAGE_SHARE 0.9

/* A widget that shows one row, and is reused for another when that scrolls out of sight. */
typedef struct
{
  WgRowView *view;
  GtkWidget *button;
  WgRow *row;        /* owned, or NULL */
  gboolean is_stale; /* it must be filled in again even if its row stays */
} Slot;

struct _WgRowView
{
  GtkWidget parent_instance;

  WgRowCreateFunc create;
  WgRowShowFunc show;
  void *user_data;

  GPtrArray *rows;
  GPtrArray *slots; /* row i is in slot i modulo their number, so scrolling refills few of them */
  WgRow *selected;
  gboolean must_reveal_selected; /* as soon as the height is known */
  int height;
  int row_height;
  guint first; /* the position of the first row that has a slot */
  guint update_source;
  double saved_scroll; /* where it was scrolled to when it last had rows */
  GtkAdjustment *horizontal;
  GtkAdjustment *vertical;
};

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY
};

G_DEFINE_FINAL_TYPE_WITH_CODE (WgRowView, wg_row_view, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

static guint picked_signal;

static void
fill_slot (Slot *slot)
{
  if (wg_row_get_collection (slot->row) != NULL)
    slot->view->show (gtk_button_get_child (GTK_BUTTON (slot->button)), slot->row,
                      slot->view->user_data);
}

static void
bind_slot (Slot *slot, WgRow *row)
{
  if (row == slot->row && !slot->is_stale)
    return;
  slot->is_stale = FALSE;
  if (slot->row != NULL)
    g_signal_handlers_disconnect_by_data (slot->row, slot);
  g_set_object (&slot->row, row);
  gtk_widget_set_child_visible (slot->button, row != NULL);
  if (row == NULL)
    return;
  g_signal_connect_swapped (row, "notify", G_CALLBACK (fill_slot), slot);
  gtk_accessible_update_property (GTK_ACCESSIBLE (slot->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  wg_row_get_name (row), -1);
  fill_slot (slot);
}

static void
show_selection (Slot *slot)
{
  gboolean selected = slot->row != NULL && slot->row == slot->view->selected;

  if (selected == ((gtk_widget_get_state_flags (slot->button) & GTK_STATE_FLAG_SELECTED) != 0))
    return;
  if (selected)
    gtk_widget_set_state_flags (slot->button, GTK_STATE_FLAG_SELECTED, FALSE);
  else
    gtk_widget_unset_state_flags (slot->button, GTK_STATE_FLAG_SELECTED);
  gtk_accessible_update_state (GTK_ACCESSIBLE (slot->button), GTK_ACCESSIBLE_STATE_SELECTED,
                               selected, -1);
  if (selected)
    gtk_accessible_update_relation (GTK_ACCESSIBLE (slot->view),
                                    GTK_ACCESSIBLE_RELATION_ACTIVE_DESCENDANT, slot->button, -1);
}

static void
pick (WgRowView *self, WgRow *row, WgPick how)
{
  g_autoptr (WgRow) held = g_object_ref (row);

  wg_row_view_select (self, held);
  g_signal_emit (self, picked_signal, 0, held, how);
}

static void
on_clicked (Slot *slot)
{
  gtk_widget_grab_focus (GTK_WIDGET (slot->view));
  if (slot->row != NULL)
    pick (slot->view, slot->row, WG_PICK_CLICK);
}

/* Each row is a button, so that assistive technology can press it. */
static void
add_slot (WgRowView *self)
{
  Slot *slot = g_new0 (Slot, 1);

  slot->view = self;
  slot->button = g_object_new (GTK_TYPE_BUTTON, "css-name", "row", "accessible-role",
                               GTK_ACCESSIBLE_ROLE_LIST_ITEM, "focusable", FALSE, "focus-on-click",
                               FALSE, "child", self->create (self->user_data), NULL);
  gtk_widget_add_css_class (slot->button, "activatable");
  gtk_widget_set_parent (slot->button, GTK_WIDGET (self));
  gtk_widget_set_child_visible (slot->button, FALSE);
  g_signal_connect_swapped (slot->button, "clicked", G_CALLBACK (on_clicked), slot);
  g_ptr_array_add (self->slots, slot);
}

static void
slot_free (void *data)
{
  Slot *slot = data;

  bind_slot (slot, NULL);
  g_signal_handlers_disconnect_by_data (slot->button, slot);
  gtk_accessible_reset_relation (GTK_ACCESSIBLE (slot->view),
                                 GTK_ACCESSIBLE_RELATION_ACTIVE_DESCENDANT);
  gtk_widget_unparent (slot->button);
  g_free (slot);
}

/* The position of the selected row, or -1. */
static int
find_selected (WgRowView *self)
{
  guint position;

  if (self->selected == NULL || !g_ptr_array_find (self->rows, self->selected, &position))
    return -1;
  return (int) position;
}

static int
measure_row (WgRowView *self, GtkOrientation orientation)
{
  int size = 0;

  if (self->slots->len > 0)
    gtk_widget_measure (((Slot *) self->slots->pdata[0])->button, orientation, -1, &size, NULL,
                        NULL, NULL);
  return size;
}

static void
wg_row_view_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                     int *natural, int *minimum_baseline, int *natural_baseline)
{
  *minimum = measure_row (WG_ROW_VIEW (widget), orientation);
  *natural = *minimum;
}

static void update_slots (WgRowView *self);

/* The scroll position nearest to @top that has the selected row in sight. */
static double
reveal_selected (WgRowView *self, double top)
{
  int position = find_selected (self);
  double row_top = (double) position * self->row_height;

  if (position < 0)
    return top;
  top = MAX (top, row_top + self->row_height - self->height);
  return MIN (top, row_top);
}

/* Returns the position of the first row in sight. */
static guint
configure_scrolling (WgRowView *self)
{
  double total = MAX ((double) self->rows->len * self->row_height, self->height);
  double top = gtk_adjustment_get_value (self->vertical);

  if (self->must_reveal_selected && self->height > 0)
    {
      top = reveal_selected (self, top);
      self->must_reveal_selected = FALSE;
    }
  g_signal_handlers_block_by_func (self->vertical, update_slots, self);
  gtk_adjustment_configure (self->vertical, CLAMP (top, 0, total - self->height), 0, total,
                            self->row_height, PAGE_SHARE * self->height, self->height);
  g_signal_handlers_unblock_by_func (self->vertical, update_slots, self);
  return (guint) (gtk_adjustment_get_value (self->vertical) / self->row_height);
}

/* The two extra slots are for the rows that are partly in sight at the top and at the bottom. */
static guint
count_slots_needed (WgRowView *self)
{
  return MIN (self->rows->len, (guint) (MAX (self->height, USUAL_HEIGHT) / self->row_height + 2));
}

/* Scrolling is configured here, ahead of the layout. If a scroll bar comes or goes during a layout
 * of the rows alone, GTK 4.8 leaves the page blank. */
static void
update_slots (WgRowView *self)
{
  if (self->slots->len == 0)
    return;
  self->row_height = MAX (measure_row (self, GTK_ORIENTATION_VERTICAL), MIN_ROW_HEIGHT);
  self->first = configure_scrolling (self);
  while (self->slots->len < count_slots_needed (self))
    add_slot (self);
  for (guint position = self->first; position < self->first + self->slots->len; position++)
    {
      Slot *slot = g_ptr_array_index (self->slots, position % self->slots->len);

      bind_slot (slot, position < self->rows->len ? self->rows->pdata[position] : NULL);
      show_selection (slot);
    }
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static gboolean
on_idle (void *user_data)
{
  WG_ROW_VIEW (user_data)->update_source = 0;
  update_slots (user_data);
  return G_SOURCE_REMOVE;
}

static void
allocate_slot (WgRowView *self, Slot *slot, guint position, int width)
{
  double y = (double) position * self->row_height - gtk_adjustment_get_value (self->vertical);
  int min_width;
  int min_height;

  gtk_widget_measure (slot->button, GTK_ORIENTATION_HORIZONTAL, -1, &min_width, NULL, NULL, NULL);
  gtk_widget_measure (slot->button, GTK_ORIENTATION_VERTICAL, -1, &min_height, NULL, NULL, NULL);

  GtkAllocation allocation = {
    .y = (int) y,
    .width = MAX (width, min_width),
    .height = MAX (self->row_height, min_height),
  };

  gtk_widget_size_allocate (slot->button, &allocation, -1);
}

static void
wg_row_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  WgRowView *self = WG_ROW_VIEW (widget);

  self->height = height;
  self->row_height = MAX (measure_row (self, GTK_ORIENTATION_VERTICAL), MIN_ROW_HEIGHT);

  guint first = configure_scrolling (self);
  gboolean needs_update = first != self->first || self->slots->len < count_slots_needed (self);

  /* Widgets must not change during a layout, so the slots are updated afterwards. */
  if (needs_update && self->update_source == 0)
    self->update_source = g_idle_add (on_idle, self);

  for (guint position = self->first; position < self->first + self->slots->len; position++)
    {
      Slot *slot = g_ptr_array_index (self->slots, position % self->slots->len);

      if (slot->row != NULL)
        allocate_slot (self, slot, position, width);
    }
}

static gboolean
on_key (WgRowView *self, guint key, guint code, GdkModifierType modifiers)
{
  int last = (int) self->rows->len - 1;
  int position = find_selected (self);
  int page = MAX (gtk_widget_get_height (GTK_WIDGET (self)) / MAX (self->row_height, 1) - 1, 1);
  WgPick how = WG_PICK_MOVE;

  if (last < 0 || (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return GDK_EVENT_PROPAGATE;
  switch (key)
    {
    case GDK_KEY_Up:
      position--;
      break;
    case GDK_KEY_Down:
      position++;
      break;
    case GDK_KEY_Page_Up:
      position -= page;
      break;
    case GDK_KEY_Page_Down:
      position += page;
      break;
    case GDK_KEY_Home:
      position = 0;
      break;
    case GDK_KEY_End:
      position = last;
      break;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
    case GDK_KEY_space:
      how = WG_PICK_ENTER;
      break;
    default:
      return GDK_EVENT_PROPAGATE;
    }
  pick (self, g_ptr_array_index (self->rows, CLAMP (position, 0, last)), how);
  return GDK_EVENT_STOP;
}

void
wg_row_view_set_factory (WgRowView *self, WgRowCreateFunc create, WgRowShowFunc show,
                         void *user_data)
{
  g_ptr_array_set_size (self->slots, 0);
  self->create = create;
  self->show = show;
  self->user_data = user_data;
  add_slot (self);
}

/* While the list is empty it remembers its scroll position, for when its rows come back. */
void
wg_row_view_set_rows (WgRowView *self, GPtrArray *rows)
{
  gboolean was_empty = self->rows->len == 0;

  if (!was_empty)
    self->saved_scroll = gtk_adjustment_get_value (self->vertical);
  g_ptr_array_unref (self->rows);
  self->rows = rows;
  for (guint i = 0; i < self->slots->len; i++)
    ((Slot *) self->slots->pdata[i])->is_stale = TRUE;
  update_slots (self);
  if (was_empty)
    gtk_adjustment_set_value (self->vertical, self->saved_scroll);
}

const GPtrArray *
wg_row_view_get_rows (WgRowView *self)
{
  return self->rows;
}

void
wg_row_view_select (WgRowView *self, WgRow *row)
{
  g_set_object (&self->selected, row);
  self->must_reveal_selected = TRUE;
  update_slots (self);
}

WgRow *
wg_row_view_get_selected (WgRowView *self)
{
  return self->selected;
}

static void
set_vertical (WgRowView *self, GtkAdjustment *adjustment)
{
  if (self->vertical != NULL)
    g_signal_handlers_disconnect_by_data (self->vertical, self);
  g_clear_object (&self->vertical);
  self->vertical =
      g_object_ref_sink (adjustment != NULL ? adjustment : gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_signal_connect_object (self->vertical, "value-changed", G_CALLBACK (update_slots), self,
                           G_CONNECT_SWAPPED);
}

static void
wg_row_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  if (id == PROP_HADJUSTMENT)
    g_set_object (&WG_ROW_VIEW (object)->horizontal, g_value_get_object (value));
  else if (id == PROP_VADJUSTMENT)
    set_vertical (WG_ROW_VIEW (object), g_value_get_object (value));
}

static void
wg_row_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  WgRowView *self = WG_ROW_VIEW (object);

  if (id == PROP_HADJUSTMENT)
    g_value_set_object (value, self->horizontal);
  else if (id == PROP_VADJUSTMENT)
    g_value_set_object (value, self->vertical);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
wg_row_view_dispose (GObject *object)
{
  g_clear_handle_id (&WG_ROW_VIEW (object)->update_source, g_source_remove);
  g_ptr_array_set_size (WG_ROW_VIEW (object)->slots, 0);
  G_OBJECT_CLASS (wg_row_view_parent_class)->dispose (object);
}

static void
wg_row_view_finalize (GObject *object)
{
  WgRowView *self = WG_ROW_VIEW (object);

  g_ptr_array_unref (self->slots);
  g_ptr_array_unref (self->rows);
  g_clear_object (&self->selected);
  g_clear_object (&self->horizontal);
  g_clear_object (&self->vertical);
  G_OBJECT_CLASS (wg_row_view_parent_class)->finalize (object);
}

static void
wg_row_view_class_init (WgRowViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = wg_row_view_set_property;
  object_class->get_property = wg_row_view_get_property;
  object_class->dispose = wg_row_view_dispose;
  object_class->finalize = wg_row_view_finalize;
  widget_class->measure = wg_row_view_measure;
  widget_class->size_allocate = wg_row_view_size_allocate;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_css_name (widget_class, "listview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST);
  picked_signal = g_signal_new ("picked", WG_TYPE_ROW_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 2, WG_TYPE_ROW, G_TYPE_UINT);
}

static void
wg_row_view_init (WgRowView *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->rows = g_ptr_array_new ();
  self->slots = g_ptr_array_new_with_free_func (slot_free);
  g_object_set (self, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "row-view");
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
}
