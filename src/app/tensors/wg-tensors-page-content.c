/* What the Tensors page shows beside its sidebar: the viewer, the table, or a message. */
#include "app/tensors/compare/wg-comparison.h"
#include "app/tensors/wg-tensors-page-private.h"
#include "base/wg-text.h"

typedef enum
{
  CONTENT_EMPTY,
  CONTENT_BUSY,
  CONTENT_PROBLEM,
  CONTENT_TABLE,
  CONTENT_VIEWER,
} Content;

/* The names of the stack's pages in wg-tensors-page.ui. */
static const char *const content_names[] = {
  [CONTENT_EMPTY] = "empty", [CONTENT_BUSY] = "busy",     [CONTENT_PROBLEM] = "problem",
  [CONTENT_TABLE] = "table", [CONTENT_VIEWER] = "viewer",
};

static gboolean
has_tensors (WgTensorCollection *collection)
{
  return g_list_model_get_n_items (G_LIST_MODEL (collection)) > 0;
}

static Content
choose_content (WgRow *row, WgTensorCollection *collection)
{
  if (collection == NULL)
    return CONTENT_EMPTY;
  if (wg_row_get_kind (row) == WG_ROW_TENSOR)
    return wg_row_get_primary_tensor (row) != NULL ? CONTENT_VIEWER : CONTENT_PROBLEM;
  if (has_tensors (collection))
    return CONTENT_TABLE;
  if (wg_tensor_collection_get_error (collection) != NULL)
    return CONTENT_PROBLEM;
  return wg_tensor_collection_get_activity (collection) != NULL ? CONTENT_BUSY : CONTENT_TABLE;
}

/* Offer it for an unknown format, or so that a wrong layout can be corrected. */
static gboolean
may_be_raw_dump (WgOpenFile *file, const GError *error)
{
  return error->code == WG_ERROR_UNSUPPORTED || *wg_open_file_get_address (file).raw != '\0';
}

static void
show_problem (WgTensorsPage *self, WgRow *row, WgTensorCollection *collection)
{
  const GError *error = wg_tensor_collection_get_error (collection);
  gboolean is_tensor = wg_row_get_kind (row) == WG_ROW_TENSOR;
  gboolean is_file = !is_tensor && WG_IS_OPEN_FILE (collection);
  const char *message = is_tensor ? wg_row_get_problem (row) : error->message;
  g_autofree char *markup = g_markup_escape_text (message != NULL ? message : "", -1);
  g_autofree char *name = wg_text_printable (wg_row_get_name (row));
  g_autofree char *title = g_strdup_printf (
      WG_IS_COMPARISON (collection) ? _ ("Cannot Compare “%s”") : _ ("Cannot Read “%s”"), name);

  adw_status_page_set_title (self->problem_page, title);
  adw_status_page_set_description (self->problem_page, markup);
  gtk_widget_set_visible (self->retry_button, is_file);
  gtk_widget_set_visible (self->raw_button,
                          is_file && may_be_raw_dump (WG_OPEN_FILE (collection), error));
}

static void
show_activity (WgTensorsPage *self, WgTensorCollection *collection)
{
  g_autofree char *title = wg_tensor_collection_describe_activity (collection);

  adw_status_page_set_title (self->busy_page, title);
}

/* When an update fails, the rows of the one before stay, and the bar says so. */
static void
show_notice (WgTensorsPage *self, WgTensorCollection *collection)
{
  const GError *error = collection != NULL ? wg_tensor_collection_get_error (collection) : NULL;
  gboolean is_stale = error != NULL && has_tensors (collection);
  g_autofree char *text = NULL;

  if (is_stale)
    text = g_strdup_printf (_ ("%s What is shown was read earlier."), error->message);
  else if (collection != NULL)
    text = g_strdup (wg_tensor_collection_get_notice (collection));

  gtk_label_set_label (self->notice_label, text != NULL ? g_strchomp (text) : "");
  gtk_widget_set_visible (self->notice_bar, text != NULL);
  gtk_widget_set_visible (self->notice_button, is_stale && WG_IS_OPEN_FILE (collection));
}

void
wg_tensors_page_show_content (WgTensorsPage *self)
{
  WgRow *row = self->current;
  WgTensorCollection *collection = wg_tensors_page_get_current_collection (self);
  Content content = choose_content (row, collection);

  if (content == CONTENT_PROBLEM)
    show_problem (self, row, collection);
  else if (content == CONTENT_BUSY)
    show_activity (self, collection);
  gtk_spinner_set_spinning (self->spinner, content == CONTENT_BUSY);
  gtk_stack_set_visible_child_name (self->stack, content_names[content]);
  wg_viewer_set_row (self->viewer, content == CONTENT_VIEWER ? row : NULL);
  wg_health_table_set_row (self->table, content == CONTENT_TABLE ? row : NULL);

  show_notice (self, collection);
  wg_tensors_page_update_actions (self);
  wg_tensors_page_update_console (self);
}
