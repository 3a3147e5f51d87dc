/* The Tensors page's dialogs. */
#include "app/tensors/wg-forms.h"

#include <math.h>

#include "app/tensors/browser/wg-metrics.h"

#include "app/wg-dialog.h"
#include "base/wg-format.h"
#include "base/wg-text.h"

#define DEFAULT_TILE 32

/* A form is the builder of data/ui/wg-NAME-form.ui, which lives as long as its dialog. Its hint
 * lies outside its grid: GtkGrid gives its least height as that at its least width, so a wrapping
 * label in one claims more than the dialog has at its real width. */
static GtkBuilder *
present (GtkWidget *parent, const char *name, const char *title, const char *accept_label,
         WgAcceptFunc accept)
{
  g_autofree char *resource = g_strdup_printf ("/org/warpglass/Warpglass/ui/wg-%s-form.ui", name);
  GtkBuilder *form = gtk_builder_new_from_resource (resource);
  GtkWindow *dialog =
      wg_dialog_present (parent, title, GTK_WIDGET (gtk_builder_get_object (form, "form")),
                         accept_label, accept, form);

  g_object_set_data (G_OBJECT (form), "parent", parent);
  g_object_set_data_full (G_OBJECT (dialog), "form", form, g_object_unref);
  return form;
}

static void *
field (GtkBuilder *form, const char *id)
{
  return gtk_builder_get_object (form, id);
}

static gboolean
submit (GtkBuilder *form, const char *action, GVariant *parameter)
{
  gtk_widget_activate_action_variant (g_object_get_data (G_OBJECT (form), "parent"), action,
                                      parameter);
  return TRUE;
}

static gboolean
complain (GtkBuilder *form, const char *id, const char *message)
{
  gtk_label_set_label (field (form, "hint"), message);
  gtk_widget_set_css_classes (field (form, "hint"), (const char *[]){ "error", NULL });
  gtk_widget_grab_focus (field (form, id));
  return FALSE;
}

static gboolean
accept_index (GtkWindow *dialog, void *form)
{
  const WgTensorRef *tensor = g_object_get_data (form, "tensor");
  const char *text = gtk_editable_get_text (field (form, "index"));
  g_autoptr (GError) error = NULL;
  int64_t index[WG_MAX_RANK];

  if (!wg_index_parse (text, tensor->shape, tensor->ndim, index, &error))
    return complain (form, "index", error->message);
  return submit (form, "viewer.go-to-index", g_variant_new_string (text));
}

void
wg_forms_ask_for_index (GtkWidget *parent, WgTensorRef *tensor)
{
  GtkBuilder *form = present (parent, "index", _ ("Go to Index"), _ ("_Go"), accept_index);
  g_autofree char *kind = wg_tensor_ref_describe (tensor);
  g_autofree char *hint = g_strdup_printf (
      _ ("The tensor is %s. Give a number for each axis, or a single row-major position."), kind);

  gtk_label_set_label (field (form, "hint"), hint);
  g_object_set_data_full (G_OBJECT (form), "tensor", wg_tensor_ref_ref (tensor),
                          (GDestroyNotify) wg_tensor_ref_unref);
}

static int64_t
get_count (GtkBuilder *form, const char *id)
{
  gtk_spin_button_update (field (form, id));
  return (int64_t) gtk_spin_button_get_value (field (form, id));
}

static gboolean
accept_tiles (GtkWindow *dialog, void *form)
{
  return submit (form, "viewer.tiles",
                 g_variant_new_printf ("%dx%d", (int) get_count (form, "rows"),
                                       (int) get_count (form, "columns")));
}

void
wg_forms_ask_for_tiles (GtkWidget *parent, int rows, int columns)
{
  GtkBuilder *form = present (parent, "tiles", _ ("Tile Grid"), _ ("_Show"), accept_tiles);

  gtk_spin_button_set_value (field (form, "rows"), rows > 0 ? rows : DEFAULT_TILE);
  gtk_spin_button_set_value (field (form, "columns"), columns > 0 ? columns : DEFAULT_TILE);
}

static gboolean
accept_raw (GtkWindow *dialog, void *form)
{
  const char *type =
      gtk_string_object_get_string (gtk_drop_down_get_selected_item (field (form, "type")));
  g_auto (GStrv) words = g_regex_split_simple ("[\\s,xX×*()\\[\\]]+",
                                               gtk_editable_get_text (field (form, "shape")), 0, 0);
  g_autoptr (GString) raw = g_string_new (type);

  for (char **word = words; *word != NULL; word++)
    if (**word != '\0')
      {
        if (!g_ascii_string_to_signed (*word, 10, -1, G_MAXINT64, NULL, NULL))
          return complain (form, "shape", _ ("A shape is whole numbers, such as 1024x768."));
        g_string_append_printf (raw, "%c%s", raw->len == strlen (type) ? ':' : 'x', *word);
      }
  return submit (form, "tensors.read-raw",
                 g_variant_new ("(sx)", raw->str, (gint64) get_count (form, "offset")));
}

void
wg_forms_ask_for_raw (GtkWidget *parent, const WgFileAddress *address)
{
  GtkBuilder *form = present (parent, "raw", _ ("Read as a Raw Dump"), _ ("_Read"), accept_raw);
  g_auto (GStrv) parts = g_strsplit (address->raw, ":", 2);
  GtkStringList *types = field (form, "types");

  for (guint i = 0; gtk_string_list_get_string (types, i) != NULL; i++)
    if (g_strcmp0 (parts[0], gtk_string_list_get_string (types, i)) == 0)
      gtk_drop_down_set_selected (field (form, "type"), i);
  gtk_editable_set_text (field (form, "shape"),
                         parts[0] != NULL && parts[1] != NULL ? parts[1] : "");
  gtk_spin_button_set_value (field (form, "offset"), (double) address->offset);
}

static gboolean
accept_tolerance (GtkWindow *dialog, void *form)
{
  const char *const ids[] = { "rtol", "atol" };
  double values[2];

  for (int i = 0; i < 2; i++)
    {
      values[i] = wg_entry_get_number (field (form, ids[i]));
      if (!(values[i] >= 0) && *gtk_editable_get_text (field (form, ids[i])) != '\0')
        return complain (form, ids[i],
                         _ ("A tolerance is a number that is not negative, such as 1e-3 or 0.01."));
    }
  return submit (form, "tensors.set-tolerance",
                 g_variant_new ("(ddb)", values[0], values[1],
                                gtk_check_button_get_active (field (form, "equal_nan"))));
}

static void
show_tolerance (GtkEditable *entry, double value)
{
  g_autofree char *text = isnan (value) ? g_strdup ("") : wg_format_double (value);

  gtk_editable_set_text (entry, text);
}

void
wg_forms_ask_for_tolerance (GtkWidget *parent, const WgTolerance *tolerance)
{
  GtkBuilder *form =
      present (parent, "tolerance", _ ("Tolerance"), _ ("C_ompare"), accept_tolerance);

  show_tolerance (field (form, "rtol"), tolerance->rtol);
  show_tolerance (field (form, "atol"), tolerance->atol);
  gtk_check_button_set_active (field (form, "equal_nan"), tolerance->equal_nan);
}

static gboolean
accept_reference (GtkWindow *dialog, void *form)
{
  WgRow *row = gtk_drop_down_get_selected_item (field (form, "reference"));
  guint collection;

  if (row == NULL
      || !g_ptr_array_find (g_object_get_data (form, "collections"), row->collection, &collection))
    return complain (form, "reference", _ ("Open the reference first."));
  return submit (form, "tensors.compare-to",
                 g_variant_new ("(us)", collection, row->kind == WG_ROW_TENSOR ? row->name : ""));
}

static char *
name_candidate (WgRow *row)
{
  g_autofree char *name = NULL;

  if (row->kind != WG_ROW_TENSOR || row->collection == NULL)
    name = g_strdup (row->name);
  else if (WG_IS_OPEN_FILE (row->collection) && row->collection->tensors->len == 1)
    name = g_strdup (row->collection->root->name);
  else
    name = g_strdup_printf ("%s — %s", row->name, row->collection->root->name);

  return wg_text_printable (name);
}

static void
on_other_file (GtkButton *button, GtkBuilder *form)
{
  submit (form, "tensors.compare-file", NULL);
  gtk_window_destroy (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (button))));
}

/* The likeliest reference is a namesake, and then a tensor of the same shape. */
static guint
guess_reference (const WgRow *row, const GPtrArray *candidates)
{
  guint alike = G_MAXUINT;

  for (guint i = 0; i < candidates->len; i++)
    {
      const WgRow *candidate = candidates->pdata[i];

      if (g_str_equal (candidate->name, row->name))
        return i;
      if (row->tensor != NULL && wg_tensor_ref_has_shape_of (row->tensor, candidate->tensor))
        alike = MIN (alike, i);
    }
  return alike < candidates->len ? alike : 0;
}

void
wg_forms_ask_for_reference (GtkWidget *parent, WgRow *row, GPtrArray *candidates,
                            GPtrArray *collections)
{
  GtkBuilder *form = present (parent, "reference", _ ("Compare"), _ ("C_ompare"), accept_reference);
  g_autoptr (GtkExpression) expression = gtk_cclosure_expression_new (
      G_TYPE_STRING, NULL, 0, NULL, G_CALLBACK (name_candidate), NULL, NULL);
  g_autoptr (GListStore) list = g_list_store_new (WG_TYPE_ROW);
  g_autofree char *name = name_candidate (row);
  guint guess = guess_reference (row, candidates);

  g_list_store_splice (list, 0, 0, candidates->pdata, candidates->len);
  g_object_set_data_full (G_OBJECT (form), "collections", g_ptr_array_ref (collections),
                          (GDestroyNotify) g_ptr_array_unref);
  gtk_label_set_label (field (form, "subject"), name);
  gtk_drop_down_set_expression (field (form, "reference"), expression);
  gtk_drop_down_set_model (field (form, "reference"), G_LIST_MODEL (list));
  gtk_drop_down_set_selected (field (form, "reference"), guess);
  gtk_widget_set_visible (field (form, "other_file"),
                          WG_IS_OPEN_FILE (row->collection)
                              && wg_host_get_name (row->collection->host) == NULL);
  g_signal_connect (field (form, "other_file"), "clicked", G_CALLBACK (on_other_file), form);
  if (row->kind == WG_ROW_TENSOR)
    gtk_label_set_label (
        field (form, "hint"),
        _ ("The tolerances follow the two types and the size of the reference’s values."));

  /* The guess is usually right, and Enter on the list would only open it. */
  gtk_widget_grab_focus (
      gtk_window_get_default_widget (GTK_WINDOW (gtk_widget_get_root (field (form, "form")))));
}
