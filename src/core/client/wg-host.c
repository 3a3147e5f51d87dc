/* A machine: its devices, its server and its children. */
#include "client/wg-host.h"

/* A hung driver must not leave the page waiting for ever. There is no limit with a launch prefix,
 * since a job may wait in a cluster's queue. */
#define LISTING_TIMEOUT_SECONDS 60

#define MAX_STDERR_BYTES 500

struct _WgHost
{
  GObject parent_instance;
  WgRoute *route;
  WgConnection *connection;
  WgListing *listing;
  GError *error;
  WgChild *lister;
  guint timeout;
  GSubprocess *installer;
};

enum
{
  PROP_0,
  PROP_LISTING,
  PROP_ERROR,
  PROP_BUSY,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (WgHost, wg_host, G_TYPE_OBJECT)

static void
stop_work (WgHost *self)
{
  if (self->lister != NULL)
    wg_child_cancel (self->lister);
  if (self->installer != NULL)
    g_subprocess_send_signal (self->installer, SIGTERM);
  g_clear_object (&self->lister);
  g_clear_object (&self->installer);
  g_clear_handle_id (&self->timeout, g_source_remove);
}

/* Ends the listing or the installing. Takes @error, which may be NULL. */
static void
end_work (WgHost *self, GError *error)
{
  gboolean error_changes = error != NULL || self->error != NULL;

  stop_work (self);
  g_clear_error (&self->error);
  self->error = error;

  g_object_freeze_notify (G_OBJECT (self));
  if (error_changes)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_ERROR]);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
on_listing (WgChild *child, const json_t *json, void *user_data)
{
  WgHost *self = user_data;
  GError *error = NULL;
  g_autoptr (WgListing) previous = NULL;
  WgListing *listing = wg_listing_from_json (json, &error);

  /* Watchers hear nothing until all three properties have their new values. */
  g_object_freeze_notify (G_OBJECT (self));
  if (listing != NULL)
    {
      previous = self->listing;
      self->listing = listing;
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LISTING]);
    }
  end_work (self, error);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
on_finished (WgChild *child, const GError *error, void *user_data)
{
  end_work (user_data, error != NULL ? g_error_copy (error) : NULL);
}

static gboolean
on_timeout (void *user_data)
{
  end_work (user_data, g_error_new_literal (
                           WG_ERROR, WG_ERROR_CONNECTION,
                           _ ("Listing the devices takes too long. The driver may have hung.")));
  return G_SOURCE_REMOVE;
}

void
wg_host_refresh (WgHost *self)
{
  stop_work (self);
  self->lister =
      wg_child_new_document (self->route, (const char *const[]){ "devices", "--json", NULL });
  g_signal_connect (self->lister, "object", G_CALLBACK (on_listing), self);
  g_signal_connect (self->lister, "finished", G_CALLBACK (on_finished), self);
  if (self->route->prefix[0] == NULL)
    self->timeout = g_timeout_add_seconds (LISTING_TIMEOUT_SECONDS, on_timeout, self);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
}

static GError *
new_install_error (WgHost *self, const char *cause)
{
  g_autofree char *valid = g_utf8_make_valid (cause, -1);

  /* The host still has no program. With this code the window offers to copy one again. */
  return g_error_new (WG_ERROR, WG_ERROR_NOT_FOUND, _ ("Cannot copy the bundle to %s: %s"),
                      self->route->destination, g_strstrip (valid));
}

static void
on_installed (GObject *source, GAsyncResult *result, void *user_data)
{
  g_autoptr (WgHost) self = user_data;
  g_autoptr (GBytes) stderr_bytes = NULL;
  g_autofree char *cause = NULL;
  gboolean ended =
      g_subprocess_communicate_finish (G_SUBPROCESS (source), result, NULL, &stderr_bytes, NULL);

  /* Other work has replaced this installation. */
  if (self->installer != G_SUBPROCESS (source))
    return;
  if (ended && g_subprocess_get_successful (self->installer))
    {
      wg_host_refresh (self);
      return;
    }
  if (stderr_bytes != NULL)
    cause = g_strndup (g_bytes_get_data (stderr_bytes, NULL),
                       MIN (g_bytes_get_size (stderr_bytes), MAX_STDERR_BYTES));
  end_work (self, new_install_error (self, cause != NULL ? cause : ""));
}

void
wg_host_install_bundle (WgHost *self, const char *path)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_auto (GStrv) argv = NULL;
  g_autoptr (GError) error = NULL;

  g_return_if_fail (self->route->destination != NULL);

  stop_work (self);
  argv = wg_route_build_install (self->route);
  g_subprocess_launcher_set_stdin_file_path (launcher, path);
  self->installer = g_subprocess_launcher_spawnv (launcher, (const char *const *) argv, &error);
  if (self->installer == NULL)
    {
      end_work (self, new_install_error (self, error->message));
      return;
    }
  g_subprocess_communicate_async (self->installer, NULL, NULL, on_installed, g_object_ref (self));
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
}

WgHost *
wg_host_new (WgRoute *route)
{
  WgHost *self = g_object_new (WG_TYPE_HOST, NULL);

  self->route = wg_route_ref (route);
  self->connection = wg_connection_new (route);
  wg_host_refresh (self);
  return self;
}

const char *
wg_host_get_name (WgHost *self)
{
  return self->route->destination;
}

gboolean
wg_host_is_local (WgHost *self)
{
  return self->route->destination == NULL;
}

WgRoute *
wg_host_get_route (WgHost *self)
{
  return self->route;
}

WgConnection *
wg_host_get_connection (WgHost *self)
{
  return self->connection;
}

WgListing *
wg_host_get_listing (WgHost *self)
{
  return self->listing;
}

const GError *
wg_host_get_error (WgHost *self)
{
  return self->error;
}

gboolean
wg_host_is_busy (WgHost *self)
{
  return self->lister != NULL || self->installer != NULL;
}

static void
wg_host_finalize (GObject *object)
{
  WgHost *self = WG_HOST (object);

  stop_work (self);
  g_clear_object (&self->connection);
  g_clear_pointer (&self->listing, wg_listing_unref);
  g_clear_error (&self->error);
  wg_route_unref (self->route);
  G_OBJECT_CLASS (wg_host_parent_class)->finalize (object);
}

static void
wg_host_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  WgHost *self = WG_HOST (object);

  switch (id)
    {
    case PROP_LISTING:
      g_value_set_pointer (value, self->listing);
      break;
    case PROP_ERROR:
      g_value_set_boxed (value, self->error);
      break;
    case PROP_BUSY:
      g_value_set_boolean (value, wg_host_is_busy (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, spec);
    }
}

static void
wg_host_class_init (WgHostClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = wg_host_finalize;
  object_class->get_property = wg_host_get_property;

  properties[PROP_LISTING] =
      g_param_spec_pointer ("listing", NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_ERROR] = g_param_spec_boxed ("error", NULL, NULL, G_TYPE_ERROR,
                                               G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  properties[PROP_BUSY] =
      g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
wg_host_init (WgHost *self)
{
}
