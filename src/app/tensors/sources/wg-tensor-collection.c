/* Tensors that belong together under one heading of the sidebar. */
#include "app/tensors/sources/wg-row-tree.h"
#include "app/tensors/sources/wg-tensor-collection-private.h"

/* How long "items-changed" waits for further changes. It waits longer during a long activity or a
 * large update, since each emission makes the table sort all of its rows. */
#define SHORT_DELAY_MS 40
#define LONG_DELAY_MS 400
#define LARGE_UPDATE_ROWS 1000

typedef struct
{
  WgHost *host;
  char *title;
  gboolean has_groups;

  WgRowTree *tree;    /* owns the rows */
  GPtrArray *tensors; /* in the order of the last update, and then any newer ones */
  GPtrArray *listed;  /* by the present update; it replaces @tensors when the update ends */
  guint generation;   /* the number of the latest update, from 1 */
  guint n_announced;  /* the length of the list model */
  guint announce_source;

  gboolean ready;
  const char *activity;
  double progress;
  GError *error;
  char *notice;
} WgTensorCollectionPrivate;

enum
{
  PROP_HOST = 1,
  PROP_TITLE,
  PROP_HAS_GROUPS,
  PROP_READY,
  PROP_BUSY,
  PROP_ACTIVITY,
  PROP_PROGRESS,
  PROP_ERROR,
  PROP_NOTICE,
  N_PROPS
};

static void list_model_init (GListModelInterface *iface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (WgTensorCollection, wg_tensor_collection, G_TYPE_OBJECT,
                                  G_ADD_PRIVATE (WgTensorCollection)
                                      G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static GParamSpec *properties[N_PROPS];
static guint updated_signal;

static WgTensorCollectionPrivate *
get_private (void *self)
{
  return wg_tensor_collection_get_instance_private (self);
}

static void
notify (WgTensorCollection *self, int property)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
}

static GType
get_item_type (GListModel *model)
{
  return WG_TYPE_ROW;
}

static guint
get_n_items (GListModel *model)
{
  return get_private (model)->n_announced;
}

static void *
get_item (GListModel *model, guint position)
{
  WgTensorCollectionPrivate *priv = get_private (model);

  return position < priv->n_announced ? g_object_ref (priv->tensors->pdata[position]) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

static void
emit_items_changed (void *self)
{
  WgTensorCollectionPrivate *priv = get_private (self);
  guint n_before = priv->n_announced;

  g_clear_handle_id (&priv->announce_source, g_source_remove);
  priv->n_announced = priv->tensors->len;
  g_list_model_items_changed (self, 0, n_before, priv->n_announced);
}

void
wg_tensor_collection_queue_items_changed (WgTensorCollection *self)
{
  WgTensorCollectionPrivate *priv = get_private (self);
  gboolean takes_long = priv->progress > 0 || priv->listed->len > LARGE_UPDATE_ROWS;

  if (priv->announce_source == 0)
    priv->announce_source =
        g_timeout_add_once (takes_long ? LONG_DELAY_MS : SHORT_DELAY_MS, emit_items_changed, self);
}

void
wg_tensor_collection_set_activity (WgTensorCollection *self, const char *activity, double progress)
{
  WgTensorCollectionPrivate *priv = get_private (self);
  gboolean is_new = g_strcmp0 (activity, priv->activity) != 0;

  priv->activity = activity;
  priv->progress = CLAMP (progress, 0, 1);
  if (is_new)
    {
      notify (self, PROP_ACTIVITY);
      notify (self, PROP_BUSY);
    }
  notify (self, PROP_PROGRESS);
  wg_tensor_collection_queue_items_changed (self);
}

char *
wg_tensor_collection_describe_activity (WgTensorCollection *self)
{
  WgTensorCollectionPrivate *priv = get_private (self);
  int percent = (int) (100 * priv->progress);

  if (percent == 0)
    return g_strconcat (priv->activity, "…", NULL);
  return g_strdup_printf ("%s… %d%%", priv->activity, percent);
}

void
wg_tensor_collection_set_notice (WgTensorCollection *self, const char *notice)
{
  WgTensorCollectionPrivate *priv = get_private (self);

  g_clear_pointer (&priv->notice, g_free);
  if (notice != NULL && *notice != '\0')
    priv->notice = g_strdup (notice);
  notify (self, PROP_NOTICE);
}

void
wg_tensor_collection_begin_update (WgTensorCollection *self)
{
  WgTensorCollectionPrivate *priv = get_private (self);

  priv->generation++;
  priv->ready = FALSE;
  g_ptr_array_set_size (priv->listed, 0);
  notify (self, PROP_READY);
}

WgRow *
wg_tensor_collection_put (WgTensorCollection *self, const char *name)
{
  WgTensorCollectionPrivate *priv = get_private (self);
  WgRow *row = wg_row_tree_find (priv->tree, name);

  if (row == NULL)
    {
      row = wg_row_tree_add (priv->tree, name);
      g_ptr_array_add (priv->tensors, row);
    }
  if (wg_row_get_generation (row) != priv->generation)
    g_ptr_array_add (priv->listed, row);
  wg_row_set_generation (row, priv->generation);
  return row;
}

static void
finish_update (WgTensorCollection *self, const GError *error)
{
  WgTensorCollectionPrivate *priv = get_private (self);

  g_clear_error (&priv->error);
  if (error != NULL)
    priv->error = g_error_copy (error);
  priv->ready = error == NULL;
  wg_tensor_collection_set_activity (self, NULL, 0);
  notify (self, PROP_ERROR);
  notify (self, PROP_READY);
}

void
wg_tensor_collection_end_update (WgTensorCollection *self)
{
  WgTensorCollectionPrivate *priv = get_private (self);
  /* Views point to rows without holding references, so removed rows must live until every view has
   * had "items-changed". */
  g_autoptr (GPtrArray) removed = g_ptr_array_new_with_free_func (g_object_unref);

  if (priv->listed->len < priv->tensors->len)
    wg_row_tree_prune (priv->tree, priv->generation, removed);
  if (priv->generation == 1)
    wg_row_tree_expand_initially (priv->tree);
  g_ptr_array_unref (priv->tensors);
  priv->tensors = priv->listed;
  priv->listed = g_ptr_array_new ();

  /* The list model must be right again before anyone hears of the new state. */
  g_object_freeze_notify (G_OBJECT (self));
  finish_update (self, NULL);
  emit_items_changed (self);
  g_object_thaw_notify (G_OBJECT (self));
  g_signal_emit (self, updated_signal, 0);
}

void
wg_tensor_collection_fail_update (WgTensorCollection *self, const GError *error)
{
  finish_update (self, error);
}

WgTensorRef *
wg_tensor_collection_make_ref (WgTensorCollection *self, const WgTensorInfo *info)
{
  return wg_tensor_ref_new (get_private (self)->host, info);
}

WgRow *
wg_tensor_collection_find (WgTensorCollection *self, const char *name)
{
  return wg_row_tree_find (get_private (self)->tree, name);
}

void
wg_tensor_collection_list_below (WgTensorCollection *self, WgRow *row, GPtrArray *rows)
{
  const GPtrArray *children = wg_row_get_children (row);

  if (wg_row_get_kind (row) == WG_ROW_COLLECTION)
    g_ptr_array_extend (rows, get_private (self)->tensors, NULL, NULL);
  else if (wg_row_get_kind (row) == WG_ROW_TENSOR)
    g_ptr_array_add (rows, row);
  else
    for (guint i = 0; i < children->len; i++)
      wg_tensor_collection_list_below (self, children->pdata[i], rows);
}

WgRow *
wg_tensor_collection_get_root (WgTensorCollection *self)
{
  return wg_row_tree_get_root (get_private (self)->tree);
}

WgConnection *
wg_tensor_collection_get_connection (WgTensorCollection *self)
{
  return wg_host_get_connection (get_private (self)->host);
}

WgHost *
wg_tensor_collection_get_host (WgTensorCollection *self)
{
  return get_private (self)->host;
}

const char *
wg_tensor_collection_get_title (WgTensorCollection *self)
{
  return get_private (self)->title;
}

gboolean
wg_tensor_collection_get_has_groups (WgTensorCollection *self)
{
  return get_private (self)->has_groups;
}

const GPtrArray *
wg_tensor_collection_get_tensors (WgTensorCollection *self)
{
  return get_private (self)->tensors;
}

gboolean
wg_tensor_collection_get_ready (WgTensorCollection *self)
{
  return get_private (self)->ready;
}

const char *
wg_tensor_collection_get_activity (WgTensorCollection *self)
{
  return get_private (self)->activity;
}

const GError *
wg_tensor_collection_get_error (WgTensorCollection *self)
{
  return get_private (self)->error;
}

const char *
wg_tensor_collection_get_notice (WgTensorCollection *self)
{
  return get_private (self)->notice;
}

static void
wg_tensor_collection_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  WgTensorCollectionPrivate *priv = get_private (object);

  switch (id)
    {
    case PROP_HOST:
      g_value_set_object (value, priv->host);
      break;
    case PROP_TITLE:
      g_value_set_string (value, priv->title);
      break;
    case PROP_HAS_GROUPS:
      g_value_set_boolean (value, priv->has_groups);
      break;
    case PROP_READY:
      g_value_set_boolean (value, priv->ready);
      break;
    case PROP_BUSY:
      g_value_set_boolean (value, priv->activity != NULL);
      break;
    case PROP_ACTIVITY:
      g_value_set_string (value, priv->activity);
      break;
    case PROP_PROGRESS:
      g_value_set_double (value, priv->progress);
      break;
    case PROP_ERROR:
      g_value_set_boxed (value, priv->error);
      break;
    case PROP_NOTICE:
      g_value_set_string (value, priv->notice);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, property);
    }
}

static void
wg_tensor_collection_set_property (GObject *object, guint id, const GValue *value,
                                   GParamSpec *property)
{
  WgTensorCollectionPrivate *priv = get_private (object);

  switch (id)
    {
    case PROP_HOST:
      priv->host = g_value_dup_object (value);
      break;
    case PROP_TITLE:
      priv->title = g_value_dup_string (value);
      break;
    case PROP_HAS_GROUPS:
      priv->has_groups = g_value_get_boolean (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, property);
    }
}

static void
wg_tensor_collection_constructed (GObject *object)
{
  WgTensorCollection *self = WG_TENSOR_COLLECTION (object);
  WgTensorCollectionPrivate *priv = get_private (self);
  WgTensorCollectionClass *klass = WG_TENSOR_COLLECTION_GET_CLASS (self);

  G_OBJECT_CLASS (wg_tensor_collection_parent_class)->constructed (object);
  priv->tree = wg_row_tree_new (self, priv->title, priv->has_groups);
  if (klass->connection_lost != NULL)
    g_signal_connect_object (wg_host_get_connection (priv->host), "lost",
                             G_CALLBACK (klass->connection_lost), self, G_CONNECT_SWAPPED);
}

static void
wg_tensor_collection_finalize (GObject *object)
{
  WgTensorCollectionPrivate *priv = get_private (object);

  g_clear_handle_id (&priv->announce_source, g_source_remove);
  wg_row_tree_free (priv->tree);
  g_ptr_array_unref (priv->tensors);
  g_ptr_array_unref (priv->listed);
  g_object_unref (priv->host);
  g_clear_error (&priv->error);
  g_free (priv->notice);
  g_free (priv->title);
  G_OBJECT_CLASS (wg_tensor_collection_parent_class)->finalize (object);
}

static void
wg_tensor_collection_class_init (WgTensorCollectionClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->constructed = wg_tensor_collection_constructed;
  object_class->get_property = wg_tensor_collection_get_property;
  object_class->set_property = wg_tensor_collection_set_property;
  object_class->finalize = wg_tensor_collection_finalize;

  const GParamFlags construct_only =
      G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS;
  const GParamFlags read_only = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  properties[PROP_HOST] = g_param_spec_object ("host", NULL, NULL, WG_TYPE_HOST, construct_only);
  properties[PROP_TITLE] = g_param_spec_string ("title", NULL, NULL, NULL, construct_only);
  properties[PROP_HAS_GROUPS] =
      g_param_spec_boolean ("has-groups", NULL, NULL, FALSE, construct_only);
  properties[PROP_READY] = g_param_spec_boolean ("ready", NULL, NULL, FALSE, read_only);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, read_only);
  properties[PROP_ACTIVITY] = g_param_spec_string ("activity", NULL, NULL, NULL, read_only);
  properties[PROP_PROGRESS] = g_param_spec_double ("progress", NULL, NULL, 0, 1, 0, read_only);
  properties[PROP_ERROR] = g_param_spec_boxed ("error", NULL, NULL, G_TYPE_ERROR, read_only);
  properties[PROP_NOTICE] = g_param_spec_string ("notice", NULL, NULL, NULL, read_only);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  updated_signal = g_signal_new ("updated", WG_TYPE_TENSOR_COLLECTION, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
wg_tensor_collection_init (WgTensorCollection *self)
{
  WgTensorCollectionPrivate *priv = get_private (self);

  priv->tensors = g_ptr_array_new ();
  priv->listed = g_ptr_array_new ();
}
