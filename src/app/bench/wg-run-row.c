/* One entry in the list of runs. */
#include "app/bench/wg-run-row.h"

#include "app/wg-dialog.h"

#define MAX_NAME_LENGTH 200

struct _WgRunRow
{
  AdwActionRow parent_instance;
  WgRuns *runs;
  WgRunEntry *entry;
  GtkWidget *check;
  GtkWidget *menu_button;
  GtkEditable *name_entry; /* in the dialog that asks for a name, while that is open */
};

G_DEFINE_FINAL_TYPE (WgRunRow, wg_run_row, ADW_TYPE_ACTION_ROW)

/* The dialog holds a reference to the row, which may leave the list while it is open. */
static GtkWindow *
present_dialog (WgRunRow *self, const char *title, GtkWidget *content, const char *accept_label,
                WgAcceptFunc accept)
{
  gtk_widget_add_css_class (content, "dialog-form");

  GtkWindow *dialog =
      wg_dialog_present (GTK_WIDGET (self), title, content, accept_label, accept, self);

  g_object_set_data_full (G_OBJECT (dialog), "row", g_object_ref (self), g_object_unref);
  return dialog;
}

static gboolean
accept_name (GtkWindow *dialog, void *user_data)
{
  WgRunRow *self = user_data;
  g_autofree char *name = g_strstrip (g_strdup (gtk_editable_get_text (self->name_entry)));

  wg_runs_rename (self->runs, self->entry, name);
  return TRUE;
}

static void
ask_for_name (GtkWidget *widget, const char *action, GVariant *parameter)
{
  WgRunRow *self = WG_RUN_ROW (widget);
  const WgResults *run = wg_run_entry_get_first (self->entry);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", run->name, "activates-default", TRUE,
                                   "max-length", MAX_NAME_LENGTH, "valign", GTK_ALIGN_START, NULL);

  self->name_entry = GTK_EDITABLE (entry);
  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Name"),
                                  -1);
  present_dialog (self, _ ("Name the Run"), entry, _ ("_Rename"), accept_name);
}

static gboolean
accept_deletion (GtkWindow *dialog, void *user_data)
{
  WgRunRow *self = user_data;

  wg_runs_remove (self->runs, self->entry);
  return TRUE;
}

static void
ask_to_delete (WgRunRow *self)
{
  g_autofree char *title = wg_run_entry_dup_title (self->entry);
  g_autofree char *subtitle = wg_run_entry_dup_subtitle (self->entry);
  g_autofree char *text =
      g_strdup_printf (_ ("“%s” (%s) will be deleted for good."), title, subtitle);
  GtkWidget *question = g_object_new (GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "wrap-mode",
                                      PANGO_WRAP_WORD_CHAR, NULL);
  GtkWindow *dialog =
      present_dialog (self, _ ("Delete the Run?"), question, _ ("_Delete"), accept_deletion);
  GtkWidget *button = gtk_window_get_default_widget (dialog);

  /* Enter must not delete anything. */
  gtk_window_set_default_widget (dialog, NULL);
  gtk_widget_remove_css_class (button, "suggested-action");
  gtk_widget_add_css_class (button, "destructive-action");
}

static void
remove_entry (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autoptr (WgRunRow) self = g_object_ref (WG_RUN_ROW (widget));

  if (wg_run_entry_is_in_history (self->entry))
    ask_to_delete (self);
  else
    wg_runs_remove (self->runs, self->entry);
}

/* What the menu offers is known once the entry has results. */
static void
update_menu (WgRunRow *self)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  if (!wg_run_entry_is_fleet (self->entry))
    g_menu_append (menu, _ ("_Rename…"), "run.rename");
  if (wg_run_entry_is_in_history (self->entry))
    g_menu_append (menu, _ ("_Delete…"), "run.remove");
  else
    g_menu_append (menu, _ ("_Close"), "run.remove");
  gtk_menu_button_set_menu_model (GTK_MENU_BUTTON (self->menu_button), G_MENU_MODEL (menu));
}

static gboolean
escape_markup (GBinding *binding, const GValue *text, GValue *markup, void *user_data)
{
  g_value_take_string (markup, g_markup_escape_text (g_value_get_string (text), -1));
  return TRUE;
}

static void
label_check_button (WgRunRow *self)
{
  g_autofree char *title = wg_run_entry_dup_title (self->entry);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self->check), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  title, -1);
}

GtkWidget *
wg_run_row_new (WgRuns *runs, WgRunEntry *entry)
{
  WgRunRow *self = g_object_new (WG_TYPE_RUN_ROW, "title-lines", 1, "subtitle-lines", 1, NULL);

  self->runs = g_object_ref (runs);
  self->entry = g_object_ref (entry);
  g_object_bind_property_full (entry, "title", self, "title", G_BINDING_SYNC_CREATE, escape_markup,
                               NULL, NULL, NULL);
  g_object_bind_property_full (entry, "subtitle", self, "subtitle", G_BINDING_SYNC_CREATE,
                               escape_markup, NULL, NULL, NULL);
  g_object_bind_property (entry, "has-results", self, "visible", G_BINDING_SYNC_CREATE);
  g_object_bind_property (entry, "shown", self->check, "active",
                          G_BINDING_SYNC_CREATE | G_BINDING_BIDIRECTIONAL);
  g_object_bind_property (entry, "running", self->menu_button, "visible",
                          G_BINDING_SYNC_CREATE | G_BINDING_INVERT_BOOLEAN);
  g_signal_connect_object (entry, "notify::title", G_CALLBACK (label_check_button), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (entry, "notify::has-results", G_CALLBACK (update_menu), self,
                           G_CONNECT_SWAPPED);
  label_check_button (self);
  update_menu (self);
  return GTK_WIDGET (self);
}

static void
wg_run_row_finalize (GObject *object)
{
  WgRunRow *self = WG_RUN_ROW (object);

  g_object_unref (self->entry);
  g_object_unref (self->runs);
  G_OBJECT_CLASS (wg_run_row_parent_class)->finalize (object);
}

static void
wg_run_row_class_init (WgRunRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = wg_run_row_finalize;
  gtk_widget_class_install_action (widget_class, "run.rename", NULL, ask_for_name);
  gtk_widget_class_install_action (widget_class, "run.remove", NULL, remove_entry);
}

static void
wg_run_row_init (WgRunRow *self)
{
  self->check = g_object_new (GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, NULL);
  adw_action_row_add_prefix (ADW_ACTION_ROW (self), self->check);
  adw_action_row_set_activatable_widget (ADW_ACTION_ROW (self), self->check);

  self->menu_button = g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic",
                                    "valign", GTK_ALIGN_CENTER, "has-frame", FALSE, "tooltip-text",
                                    _ ("Name or Remove"), NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->menu_button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Name or Remove"), -1);
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), self->menu_button);
}
