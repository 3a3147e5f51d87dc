/* The history and the opened files. */
#include "app/bench/wg-run-list.h"

#include "app/bench/wg-run-row.h"

struct _WgRunList
{
  AdwBin parent_instance;
  GtkListBox *box;
};

G_DEFINE_FINAL_TYPE (WgRunList, wg_run_list, ADW_TYPE_BIN)

static GtkWidget *
create_row (void *entry, void *runs)
{
  return wg_run_row_new (runs, entry);
}

void
wg_run_list_set_runs (WgRunList *self, WgRuns *runs)
{
  gtk_list_box_bind_model (self->box, G_LIST_MODEL (runs), create_row, runs, NULL);
}

static void
wg_run_list_class_init (WgRunListClass *klass)
{
}

static void
wg_run_list_init (WgRunList *self)
{
  GtkWidget *placeholder = g_object_new (
      GTK_TYPE_LABEL, "label", _ ("Runs are kept here. Tick several to lay them over one another."),
      "wrap", TRUE, "justify", GTK_JUSTIFY_CENTER, "css-classes",
      (const char *[]){ "dim-label", "caption", "list-placeholder", NULL }, NULL);

  self->box = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_list_box_set_placeholder (self->box, placeholder);
  gtk_widget_add_css_class (GTK_WIDGET (self->box), "boxed-list");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->box), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Runs"), -1);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->box));
}
