/* A collection's rows, arranged in groups and indexed by name. */
#include "app/tensors/sources/wg-row-tree.h"

#include "app/tensors/sources/wg-row-private.h"

#define MAX_GROUP_DEPTH 8
#define SEPARATORS "./"

/* A tree of at most this many tensors starts with every group open. */
#define MAX_TENSORS_EXPANDED 24

struct _WgRowTree
{
  WgRow *root;
  gboolean has_groups;

  /* From names to rows. Both belong to the tree below the root. */
  GHashTable *tensors;
  GHashTable *groups;
};

typedef struct
{
  WgRowTree *tree;
  guint generation;
  GPtrArray *removed;
} Pruning;

WgRowTree *
wg_row_tree_new (WgTensorCollection *collection, const char *title, gboolean has_groups)
{
  WgRowTree *self = g_new0 (WgRowTree, 1);

  self->root = wg_row_new_root (collection, title);
  self->has_groups = has_groups;
  self->tensors = g_hash_table_new (g_str_hash, g_str_equal);
  self->groups = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
wg_row_tree_free (WgRowTree *self)
{
  /* Widgets and comparisons may still hold some of the rows. */
  wg_row_detach (self->root);
  g_hash_table_unref (self->tensors);
  g_hash_table_unref (self->groups);
  g_object_unref (self->root);
  g_free (self);
}

WgRow *
wg_row_tree_get_root (WgRowTree *self)
{
  return self->root;
}

WgRow *
wg_row_tree_find (WgRowTree *self, const char *name)
{
  return g_hash_table_lookup (self->tensors, name);
}

static WgRow *
add_row (GHashTable *index, WgRow *parent, WgRowKind kind, const char *name)
{
  WgRow *row = wg_row_add_child (parent, kind, name);

  g_hash_table_insert (index, (char *) wg_row_get_name (row), row);
  return row;
}

/* For "model.layers.0", this makes sure of the groups "model" and "model.layers", and returns the
 * second. A separator at either end of the name makes no group. */
static WgRow *
ensure_groups (WgRowTree *self, const char *name)
{
  g_autofree char *prefix = g_strdup (name);
  WgRow *parent = self->root;
  char *end = prefix;

  for (int depth = 0; depth < MAX_GROUP_DEPTH && *end != '\0'; depth++)
    {
      end = strpbrk (end + 1, SEPARATORS);
      if (end == NULL || end[1] == '\0')
        break;

      char separator = *end;

      *end = '\0';

      WgRow *group = g_hash_table_lookup (self->groups, prefix);

      if (group == NULL)
        group = add_row (self->groups, parent, WG_ROW_GROUP, prefix);
      parent = group;
      *end = separator;
    }
  return parent;
}

WgRow *
wg_row_tree_add (WgRowTree *self, const char *name)
{
  WgRow *parent = self->has_groups ? ensure_groups (self, name) : self->root;

  return add_row (self->tensors, parent, WG_ROW_TENSOR, name);
}

/* Prunes below @row. If @row itself should then go, takes it out of the index and returns TRUE. */
static gboolean
prune_row (WgRow *row, void *user_data)
{
  Pruning *pruning = user_data;

  if (wg_row_get_kind (row) == WG_ROW_TENSOR)
    {
      if (wg_row_get_generation (row) == pruning->generation)
        return FALSE;
      g_hash_table_remove (pruning->tree->tensors, wg_row_get_name (row));
      return TRUE;
    }
  wg_row_remove_children (row, prune_row, pruning, pruning->removed);
  if (wg_row_get_children (row)->len > 0)
    return FALSE;
  g_hash_table_remove (pruning->tree->groups, wg_row_get_name (row));
  return TRUE;
}

void
wg_row_tree_prune (WgRowTree *self, guint generation, GPtrArray *removed)
{
  Pruning pruning = { .tree = self, .generation = generation, .removed = removed };

  wg_row_remove_children (self->root, prune_row, &pruning, removed);
}

static void
expand_all_groups (WgRowTree *self)
{
  GHashTableIter iter;
  void *group;

  g_hash_table_iter_init (&iter, self->groups);
  while (g_hash_table_iter_next (&iter, NULL, &group))
    wg_row_set_expanded (group, TRUE);
}

/* A checkpoint's names often share their first parts. Unless those groups are open, the sidebar
 * shows a single line. */
static void
expand_shared_prefix (WgRowTree *self)
{
  const GPtrArray *children = wg_row_get_children (self->root);

  while (children->len == 1 && wg_row_get_kind (children->pdata[0]) == WG_ROW_GROUP)
    {
      wg_row_set_expanded (children->pdata[0], TRUE);
      children = wg_row_get_children (children->pdata[0]);
    }
}

void
wg_row_tree_expand_initially (WgRowTree *self)
{
  if (g_hash_table_size (self->tensors) <= MAX_TENSORS_EXPANDED)
    expand_all_groups (self);
  else
    expand_shared_prefix (self);
}
