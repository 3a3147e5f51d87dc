/* The Tensors page's commands on files and comparisons, and all of its keys. */
#include "app/tensors/compare/wg-comparison.h"
#include "app/tensors/sources/wg-recent.h"
#include "app/tensors/wg-forms.h"
#include "app/tensors/wg-tensors-page-private.h"
#include "app/wg-compat.h"
#include "app/wg-shortcuts.h"

/* Those without an action act only in the heatmap; data/ui/wg-viewer.ui binds them. */
const WgShortcut wg_tensors_shortcuts[] = {
  { N_ ("Search the tensors"), "<Control>f", "tensors.search" },
  { N_ ("Show the table of tensors"), "<Alt>Up", "tensors.show::" },
  { N_ ("Next NaN or infinity"), "F3", "viewer.find::next" },
  { N_ ("Previous NaN or infinity"), "<Shift>F3", "viewer.find::previous" },
  { N_ ("Go to the minimum"), "<Control>Page_Down", "viewer.find::min" },
  { N_ ("Go to the maximum"), "<Control>Page_Up", "viewer.find::max" },
  { N_ ("Go to an index"), "<Control>g", "viewer.go-to" },
  { N_ ("Zoom in"), "<Control>plus <Control>equal", "viewer.zoom-in" },
  { N_ ("Zoom out"), "<Control>minus", "viewer.zoom-out" },
  { N_ ("Show the whole tensor"), "<Control>0", "viewer.zoom-fit" },
  { N_ ("Move among the elements"), "Left Right Up Down" },
  { N_ ("Select a region"), "<Shift>Right <Shift>Down" },
  { N_ ("Pan"), "<Control>Right <Control>Down" },
  { N_ ("Step along the hidden axis"), "Page_Up Page_Down" },
  { N_ ("Go to the worst mismatch"), "w" },
  { N_ ("Copy as text"), "<Control>c" },
  { N_ ("Export the view"), "<Control>e", "viewer.export-picture" },
  { N_ ("Export the slice"), "<Control><Shift>e", "viewer.export-slice" },
  { N_ ("Compare"), "<Control>d", "tensors.compare" },
  { N_ ("Show or hide the statistics"), "F9", "viewer.toggle-details" },
  { N_ ("Show or hide the console"), "<Control>j", "tensors.console" },
  { N_ ("Close the file or comparison"), "<Control>w", "tensors.close" },
  { NULL },
};

static WgTensorCollection *
get_collection (WgTensorsPage *self)
{
  return self->current != NULL ? self->current->collection : NULL;
}

static void
search (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_sidebar_focus_search (WG_TENSORS_PAGE (self)->sidebar);
}

/* A tensor of the present collection, or for an empty name its table. */
static void
show (GSimpleAction *action, GVariant *name, void *self)
{
  WgRow *row = wg_tensor_collection_find (get_collection (self), g_variant_get_string (name, NULL));

  wg_tensors_page_enter (self, row != NULL ? row : get_collection (self)->root);
}

static void
close_collection (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_tensors_page_remove_collection (self, get_collection (self));
  wg_tensors_page_enter (self, WG_TENSORS_PAGE (self)->current);
}

static void
reload (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_open_file_load (WG_OPEN_FILE (get_collection (self)), NULL, 0);
}

static void
choose_raw (GSimpleAction *action, GVariant *parameter, void *self)
{
  WgFileAddress address = wg_open_file_get_address (WG_OPEN_FILE (get_collection (self)));

  wg_forms_ask_for_raw (self, &address);
}

static void
read_raw (GSimpleAction *action, GVariant *how, void *self)
{
  const char *raw;
  gint64 offset;

  g_variant_get (how, "(&sx)", &raw, &offset);
  wg_open_file_load (WG_OPEN_FILE (get_collection (self)), raw, offset);
  wg_tensors_page_show_collection (self, get_collection (self));
}

static void
open_recent (GSimpleAction *action, GVariant *entry, void *user_data)
{
  WgTensorsPage *self = user_data;
  g_autoptr (GError) error = NULL;
  const char *name;
  const char *path;
  const char *raw;
  gint64 offset;
  WgHost *host;

  g_variant_get (entry, "(&s^&ay&sx)", &name, &path, &raw, &offset);
  if ((host = wg_workspace_find_host (self->workspace, name)) == NULL
      && (host = wg_workspace_connect (self->workspace, name, NULL, &error)) == NULL)
    wg_workspace_toast (self->workspace, "%s", error->message);
  else
    wg_tensors_page_show_collection (
        self, WG_TENSOR_COLLECTION (wg_tensors_page_load (self, host, path, raw, offset)));
}

static void
clear_recent (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_recent_clear ();
}

/* A group stands for its file. */
static WgRow *
get_side (WgTensorsPage *self)
{
  return self->current->kind == WG_ROW_GROUP ? get_collection (self)->root : self->current;
}

static gboolean
can_pair (const WgRow *a, const WgRow *b)
{
  return b != NULL && a != b && a->kind == b->kind && wg_comparison_accepts (b)
         && a->collection->host == b->collection->host && b->collection->error == NULL;
}

static void
compare (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  WgTensorsPage *self = user_data;
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  WgRow *row = get_side (self);

  for (guint i = self->collections->len; i-- > 0;)
    {
      WgTensorCollection *collection = g_ptr_array_index (self->collections, i);

      if (can_pair (row, collection->root))
        g_ptr_array_add (candidates, collection->root);
      for (guint t = 0; row->kind == WG_ROW_TENSOR && t < collection->tensors->len; t++)
        if (can_pair (row, collection->tensors->pdata[t]))
          g_ptr_array_add (candidates, collection->tensors->pdata[t]);
    }
  if (candidates->len > 0)
    wg_forms_ask_for_reference (GTK_WIDGET (self), row, candidates, self->collections);
  else if (g_action_group_get_action_enabled (G_ACTION_GROUP (self->actions), "compare-file"))
    g_action_group_activate_action (G_ACTION_GROUP (self->actions), "compare-file", NULL);
  else
    wg_workspace_toast (self->workspace, _ ("Open the reference on the same machine first"));
}

static void
start_comparison (WgTensorsPage *self, WgRow *a, WgRow *b)
{
  WgTensorCollection *comparison = WG_TENSOR_COLLECTION (wg_comparison_new (a, b));

  wg_tensors_page_add_collection (self, comparison);
  wg_tensors_page_show_collection (self, comparison);
}

/* The reference is a collection's position, and a tensor's name or else nothing. */
static void
compare_to (GSimpleAction *action, GVariant *reference, void *user_data)
{
  WgTensorsPage *self = user_data;
  WgRow *row = get_side (self);
  WgRow *other = NULL;
  const char *name;
  guint position;

  g_variant_get (reference, "(u&s)", &position, &name);
  if (position < self->collections->len)
    other = row->kind == WG_ROW_TENSOR
                ? wg_tensor_collection_find (self->collections->pdata[position], name)
                : WG_TENSOR_COLLECTION (self->collections->pdata[position])->root;
  if (can_pair (row, other))
    start_comparison (self, row, other);
}

static void
compare_file (GSimpleAction *action, GVariant *parameter, void *self)
{
  wg_compat_choose_file (self, WG_CHOOSE_OPEN, _ ("Choose the Reference"), NULL,
                         "tensors.compare-path");
}

/* The path is on the present file's host. If that file is a raw dump, so may the reference be. */
static void
compare_path (GSimpleAction *action, GVariant *path, void *self)
{
  WgTensorCollection *collection = get_collection (self);
  WgFileAddress address = wg_open_file_get_address (WG_OPEN_FILE (collection));
  g_autofree char *raw = *address.raw != '\0' ? g_strdup (address.raw) : NULL;
  WgOpenFile *reference = wg_tensors_page_load (
      self, collection->host, g_variant_get_bytestring (path), raw, address.offset);

  start_comparison (self, collection->root, WG_TENSOR_COLLECTION (reference)->root);
}

static void
choose_tolerance (GSimpleAction *action, GVariant *parameter, void *self)
{
  WgTolerance tolerance = wg_comparison_get_tolerance (WG_COMPARISON (get_collection (self)));

  wg_forms_ask_for_tolerance (self, &tolerance);
}

static void
set_tolerance (GSimpleAction *action, GVariant *values, void *self)
{
  WgTolerance tolerance = { 0 };

  g_variant_get (values, "(ddb)", &tolerance.rtol, &tolerance.atol, &tolerance.equal_nan);
  wg_comparison_set_tolerance (WG_COMPARISON (get_collection (self)), tolerance);
}

void
wg_tensors_page_update_actions (WgTensorsPage *self)
{
  WgTensorCollection *collection = get_collection (self);
  gboolean is_file = WG_IS_OPEN_FILE (collection);
  gboolean comparable = collection != NULL && wg_comparison_accepts (get_side (self));
  const struct
  {
    const char *name;
    gboolean enabled;
  } states[] = {
    { "search", self->collections->len > 0 },
    { "show", collection != NULL },
    { "close", collection != NULL && collection != WG_TENSOR_COLLECTION (self->variables) },
    { "reload", is_file },
    { "choose-raw",
      is_file && (collection->error != NULL || g_strcmp0 (collection->subtitle, "raw") == 0) },
    { "read-raw", is_file },
    { "compare", comparable },
    { "compare-to", comparable },
    { "compare-file", is_file && wg_host_get_name (collection->host) == NULL },
    { "compare-path", is_file },
    { "choose-tolerance", WG_IS_COMPARISON (collection) },
    { "set-tolerance", WG_IS_COMPARISON (collection) },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (states); i++)
    g_simple_action_set_enabled (
        G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), states[i].name)),
        states[i].enabled);
}

void
wg_tensors_page_add_actions (WgTensorsPage *self)
{
  static const GActionEntry entries[] = {
    { "search", search },
    { "show", show, "s" },
    { "close", close_collection },
    { "reload", reload },
    { "choose-raw", choose_raw },
    { "read-raw", read_raw, "(sx)" },
    { "open-recent", open_recent, WG_RECENT_TYPE },
    { "clear-recent", clear_recent },
    { "compare", compare },
    { "compare-to", compare_to, "(us)" },
    { "compare-file", compare_file },
    { "compare-path", compare_path, "ay" },
    { "choose-tolerance", choose_tolerance },
    { "set-tolerance", set_tolerance, "(ddb)" },
  };

  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "tensors", G_ACTION_GROUP (self->actions));
  wg_shortcuts_attach (GTK_WIDGET (self), wg_tensors_shortcuts);
}
