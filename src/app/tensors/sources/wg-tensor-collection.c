/* Tensors that belong together in the sidebar. */
#include "app/tensors/sources/wg-tensor-collection.h"

#define DEEPEST_GROUP 8

/* A collection of no more tensors than this starts with every group open. */
#define MOST_SHOWN_AT_ONCE 24

G_DEFINE_TYPE (WgTensorCollection, wg_tensor_collection, G_TYPE_OBJECT)

static guint changed_signal;
static guint updated_signal;

void
wg_tensor_collection_set_up (WgTensorCollection *self, WgHost *host, const char *title,
                             gboolean is_tree)
{
  self->host = g_object_ref (host);
  self->is_tree = is_tree;
  self->root = wg_row_new (WG_ROW_COLLECTION, title);
  self->root->collection = self;
  self->root->expanded = TRUE;
}

WgConnection *
wg_tensor_collection_get_connection (WgTensorCollection *self)
{
  return wg_host_get_connection (self->host);
}

void
wg_tensor_collection_changed (WgTensorCollection *self)
{
  wg_row_changed (self->root);
  g_signal_emit (self, changed_signal, 0);
}

void
wg_tensor_collection_set_activity (WgTensorCollection *self, const char *activity, double fraction)
{
  self->activity = activity;
  self->fraction = CLAMP (fraction, 0, 1);
  wg_tensor_collection_changed (self);
}

char *
wg_tensor_collection_describe_activity (const WgTensorCollection *self)
{
  int percent = (int) (100 * self->fraction);

  return percent > 0 ? g_strdup_printf ("%s… %d%%", self->activity, percent)
                     : g_strconcat (self->activity, "…", NULL);
}

void
wg_tensor_collection_set_notice (WgTensorCollection *self, const char *notice)
{
  g_free (self->notice);
  self->notice = notice != NULL && *notice != '\0' ? g_strdup (notice) : NULL;
  wg_tensor_collection_changed (self);
}

static WgRow *
adopt (WgRow *parent, WgRow *row, GHashTable *index)
{
  row->collection = parent->collection;
  row->parent = parent;
  g_ptr_array_add (parent->children, row);
  g_hash_table_insert (index, row->name, row);
  return row;
}

static WgRow *
find_parent (WgTensorCollection *self, const char *name)
{
  g_autofree char *prefix = g_strdup (name);
  WgRow *parent = self->root;
  char *end = prefix;

  for (int depth = 0; self->is_tree && depth < DEEPEST_GROUP && *end != '\0'
                      && (end = strpbrk (end + 1, "./")) != NULL && end[1] != '\0';
       depth++)
    {
      char separator = *end;
      WgRow *group;

      *end = '\0';
      group = g_hash_table_lookup (self->groups, prefix);
      parent =
          group != NULL ? group : adopt (parent, wg_row_new (WG_ROW_GROUP, prefix), self->groups);
      *end = separator;
    }
  return parent;
}

void
wg_tensor_collection_begin_update (WgTensorCollection *self)
{
  self->generation++;
  self->is_ready = FALSE;
  g_ptr_array_set_size (self->arrivals, 0);
}

WgRow *
wg_tensor_collection_put (WgTensorCollection *self, const char *name)
{
  WgRow *row = wg_tensor_collection_find (self, name);

  if (row == NULL)
    {
      row = adopt (find_parent (self, name), wg_row_new (WG_ROW_TENSOR, name), self->by_name);
      g_ptr_array_add (self->tensors, row);
    }
  if (row->generation != self->generation)
    g_ptr_array_add (self->arrivals, row);
  row->generation = self->generation;
  return row;
}

/* Drops the tensors below @row that the last update did not name, and groups that that empties. */
static void
prune (WgTensorCollection *self, WgRow *row)
{
  guint kept = 0;

  for (guint i = 0; i < row->children->len; i++)
    {
      WgRow *child = g_steal_pointer (&row->children->pdata[i]);

      if (child->children != NULL)
        prune (self, child);
      if (child->children != NULL ? child->children->len > 0
                                  : child->generation == self->generation)
        {
          row->children->pdata[kept++] = child;
          continue;
        }
      g_hash_table_remove (child->children != NULL ? self->groups : self->by_name, child->name);
      wg_row_reset (child, NULL);
      child->collection = NULL;
      child->parent = NULL;
      g_object_unref (child);
    }
  row->children->len = kept;
}

static void
expand_groups (WgTensorCollection *self)
{
  GHashTableIter iter;
  void *group;

  for (g_hash_table_iter_init (&iter, self->groups); g_hash_table_iter_next (&iter, NULL, &group);)
    WG_ROW (group)->expanded = TRUE;
}

/* A checkpoint's names often share their first part, which alone would be a sidebar of one line. */
static void
expand_lone_groups (WgRow *row)
{
  while (row->children->len == 1 && (row = row->children->pdata[0])->children != NULL)
    row->expanded = TRUE;
}

void
wg_tensor_collection_end_update (WgTensorCollection *self)
{
  GPtrArray *previous = self->tensors;

  if (self->arrivals->len < previous->len)
    prune (self, self->root);
  self->tensors = self->arrivals;
  self->arrivals = previous;
  g_ptr_array_set_size (self->arrivals, 0);
  if (self->generation == 1 && self->tensors->len <= MOST_SHOWN_AT_ONCE)
    expand_groups (self);
  else if (self->generation == 1)
    expand_lone_groups (self->root);

  g_clear_error (&self->error);
  self->is_ready = TRUE;
  wg_tensor_collection_set_activity (self, NULL, 0);
  g_signal_emit (self, updated_signal, 0);
}

void
wg_tensor_collection_fail_update (WgTensorCollection *self, const GError *error)
{
  g_clear_error (&self->error);
  self->error = g_error_copy (error);
  self->is_ready = FALSE;
  wg_tensor_collection_set_activity (self, NULL, 0);
}

WgRow *
wg_tensor_collection_find (WgTensorCollection *self, const char *name)
{
  return g_hash_table_lookup (self->by_name, name);
}

void
wg_tensor_collection_collect (WgTensorCollection *self, const WgRow *row, GPtrArray *rows)
{
  if (row == self->root)
    g_ptr_array_extend (rows, self->tensors, NULL, NULL);
  else if (row->children == NULL)
    g_ptr_array_add (rows, (WgRow *) row);
  else
    for (guint i = 0; i < row->children->len; i++)
      wg_tensor_collection_collect (self, row->children->pdata[i], rows);
}

/* Lists may hold rows for a little longer than their collection does. */
static void
orphan (WgRow *row)
{
  row->collection = NULL;
  row->parent = NULL;
  for (guint i = 0; row->children != NULL && i < row->children->len; i++)
    orphan (row->children->pdata[i]);
}

static void
wg_tensor_collection_finalize (GObject *object)
{
  WgTensorCollection *self = WG_TENSOR_COLLECTION (object);

  orphan (self->root);
  g_hash_table_unref (self->by_name);
  g_hash_table_unref (self->groups);
  g_ptr_array_unref (self->tensors);
  g_ptr_array_unref (self->arrivals);
  g_object_unref (self->root);
  g_object_unref (self->host);
  g_clear_error (&self->error);
  g_free (self->notice);
  g_free (self->subtitle);
  wg_codec_clear (&wg_metadata_codec, &self->metadata);
  G_OBJECT_CLASS (wg_tensor_collection_parent_class)->finalize (object);
}

static void
wg_tensor_collection_class_init (WgTensorCollectionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_tensor_collection_finalize;
  changed_signal = g_signal_new ("changed", WG_TYPE_TENSOR_COLLECTION, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
  updated_signal = g_signal_new ("updated", WG_TYPE_TENSOR_COLLECTION, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
wg_tensor_collection_init (WgTensorCollection *self)
{
  self->tensors = g_ptr_array_new ();
  self->arrivals = g_ptr_array_new ();
  self->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  self->groups = g_hash_table_new (g_str_hash, g_str_equal);
}
