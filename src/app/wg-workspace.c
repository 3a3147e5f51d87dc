/* Keeps the hosts, and the compute device in step with them. */
#include "app/wg-workspace.h"

#include "app/wg-settings.h"

#define LOCAL_HOST_NAME ""

struct _WgWorkspace
{
  GObject parent_instance;
  GPtrArray *hosts;
  WgHost *compute_host;
  char *compute_id;
  char *compute_notice;
};

enum
{
  SIGNAL_HOSTS_CHANGED,
  SIGNAL_COMPUTE_CHANGED,
  SIGNAL_TOAST,
  SIGNAL_OPEN_FILE,
  SIGNAL_SHOW_SOURCE,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WgWorkspace, wg_workspace, G_TYPE_OBJECT)

static const char *
name_of (WgHost *host)
{
  return wg_host_get_name (host) != NULL ? wg_host_get_name (host) : LOCAL_HOST_NAME;
}

static void
use_device (WgWorkspace *self, WgHost *host, const char *id, const char *notice)
{
  if (wg_workspace_is_compute (self, host, id) && g_strcmp0 (notice, self->compute_notice) == 0)
    return;
  self->compute_host = host;
  g_free (self->compute_id);
  self->compute_id = g_strdup (id);
  g_free (self->compute_notice);
  self->compute_notice = g_strdup (notice);
  g_signal_emit (self, signals[SIGNAL_COMPUTE_CHANGED], 0);
}

static const char *
find_default_device (const WgListing *listing)
{
  for (guint i = 1; listing != NULL && i < listing->devices->len; i++)
    if (wg_listing_get (listing, i)->usable)
      return wg_listing_get (listing, i)->id;
  return "cpu";
}

static char *
explain_takeover (const char *name, const WgListing *listing, const WgDeviceInfo *device)
{
  const char *reason = device != NULL ? device->problem.reason : listing->cuda_problem.reason;

  return g_strchomp (g_strdup_printf (device != NULL
                                          ? _ ("%s cannot be used, so the CPU computes instead. %s")
                                          : _ ("%s has gone, so the CPU computes instead. %s"),
                                      name, reason != NULL ? reason : ""));
}

/* The choice outlives a fallback, so that a GPU which comes back is used again. */
static void
follow_choice (WgWorkspace *self)
{
  WgHost *local = wg_workspace_get_local_host (self);
  WgHost *host;
  g_autofree char *host_name = NULL, *uuid = NULL, *name = NULL, *notice = NULL;
  const WgDeviceInfo *device;
  const WgListing *listing;

  g_settings_get (wg_settings_get (NULL), "compute-device", "(sss)", &host_name, &uuid, &name);
  host = wg_workspace_find_host (self, host_name);
  listing = host != NULL ? wg_host_get_listing (host) : NULL;
  if (uuid[0] == '\0' || listing == NULL)
    {
      use_device (self, local, find_default_device (wg_host_get_listing (local)), NULL);
      return;
    }
  device = wg_listing_find_uuid (listing, uuid);
  if (device != NULL && device->usable)
    use_device (self, host, device->id, NULL);
  else
    use_device (self, host, "cpu", notice = explain_takeover (name, listing, device));
}

static void
announce_hosts (WgWorkspace *self)
{
  follow_choice (self);
  g_signal_emit (self, signals[SIGNAL_HOSTS_CHANGED], 0);
}

/* A crash or a Restart often follows a fault of the device, so look again. */
static void
on_connection_lost (WgConnection *connection, const GError *error, WgHost *host)
{
  wg_host_refresh (host);
}

static WgHost *
add_host (WgWorkspace *self, WgRoute *route)
{
  WgHost *host = wg_host_new (route);

  g_ptr_array_add (self->hosts, host);
  g_signal_connect_object (host, "changed", G_CALLBACK (announce_hosts), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (wg_host_get_connection (host), "lost", G_CALLBACK (on_connection_lost),
                           host, 0);
  return host;
}

char *
wg_workspace_dup_prefix (const char *name)
{
  g_autoptr (GVariant) known = g_settings_get_value (wg_settings_get (NULL), "hosts");
  const char *prefix = "";

  g_variant_lookup (known, name, "&s", &prefix);
  return g_strdup (prefix);
}

static void
remember_host (const char *name, const char *prefix)
{
  g_autoptr (GVariant) known = g_settings_get_value (wg_settings_get (NULL), "hosts");
  GVariantBuilder builder;
  GVariantIter iter;
  const char *other;
  const char *other_prefix;

  g_variant_builder_init (&builder, G_VARIANT_TYPE ("a{ss}"));
  g_variant_builder_add (&builder, "{ss}", name, prefix);
  g_variant_iter_init (&iter, known);
  while (g_variant_iter_next (&iter, "{&s&s}", &other, &other_prefix))
    if (!g_str_equal (other, name))
      g_variant_builder_add (&builder, "{ss}", other, other_prefix);
  g_settings_set_value (wg_settings_get (NULL), "hosts", g_variant_builder_end (&builder));
}

WgHost *
wg_workspace_connect (WgWorkspace *self, const char *name, const char *prefix, GError **error)
{
  g_autofree char *last_prefix = wg_workspace_dup_prefix (name);
  g_autoptr (WgRoute) route = wg_route_new (name, prefix != NULL ? prefix : last_prefix, error);
  WgHost *host = wg_workspace_find_host (self, name);

  if (route == NULL)
    return NULL;
  remember_host (name, prefix != NULL ? prefix : last_prefix);
  if (host != NULL
      && g_strv_equal ((const char *const *) route->prefix,
                       (const char *const *) wg_host_get_route (host)->prefix))
    {
      wg_host_refresh (host);
      return host;
    }
  if (host != NULL)
    wg_workspace_disconnect (self, host);
  host = add_host (self, route);
  announce_hosts (self);
  return host;
}

void
wg_workspace_disconnect (WgWorkspace *self, WgHost *host)
{
  g_return_if_fail (wg_host_get_name (host) != NULL);

  g_object_ref (host);
  g_signal_handlers_disconnect_by_data (host, self);
  g_signal_handlers_disconnect_by_func (wg_host_get_connection (host), on_connection_lost, host);
  g_ptr_array_remove (self->hosts, host);
  announce_hosts (self);
  wg_connection_restart (wg_host_get_connection (host));
  g_object_unref (host);
}

guint
wg_workspace_count_hosts (WgWorkspace *self)
{
  return self->hosts->len;
}

WgHost *
wg_workspace_get_host (WgWorkspace *self, guint position)
{
  return position < self->hosts->len ? g_ptr_array_index (self->hosts, position) : NULL;
}

WgHost *
wg_workspace_get_local_host (WgWorkspace *self)
{
  return wg_workspace_get_host (self, 0);
}

WgHost *
wg_workspace_find_host (WgWorkspace *self, const char *name)
{
  for (guint i = 0; i < self->hosts->len; i++)
    if (g_str_equal (name_of (wg_workspace_get_host (self, i)),
                     name != NULL ? name : LOCAL_HOST_NAME))
      return wg_workspace_get_host (self, i);
  return NULL;
}

WgHost *
wg_workspace_get_compute_host (WgWorkspace *self)
{
  return self->compute_host;
}

const char *
wg_workspace_get_compute_id (WgWorkspace *self)
{
  return self->compute_id;
}

const char *
wg_workspace_get_compute_notice (WgWorkspace *self)
{
  return self->compute_notice;
}

gboolean
wg_workspace_is_compute (WgWorkspace *self, WgHost *host, const char *id)
{
  return host == self->compute_host && g_strcmp0 (id, self->compute_id) == 0;
}

void
wg_workspace_set_compute (WgWorkspace *self, WgHost *host, const char *id)
{
  const WgListing *listing = wg_host_get_listing (host);
  const WgDeviceInfo *device = listing != NULL ? wg_listing_find (listing, id) : NULL;

  if (device == NULL || !device->usable)
    return;
  g_settings_set (wg_settings_get (NULL), "compute-device", "(sss)", name_of (host), device->uuid,
                  device->name);
  use_device (self, host, device->id, NULL);
}

void
wg_workspace_toast (WgWorkspace *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_signal_emit (self, signals[SIGNAL_TOAST], 0, text);
}

void
wg_workspace_open_file (WgWorkspace *self, WgHost *host, const char *path)
{
  g_signal_emit (self, signals[SIGNAL_OPEN_FILE], 0, host, path);
}

void
wg_workspace_open_local_file (WgWorkspace *self, GFile *file)
{
  g_autofree char *name = g_file_get_parse_name (file);

  if (g_file_peek_path (file) != NULL)
    wg_workspace_open_file (self, wg_workspace_get_local_host (self), g_file_peek_path (file));
  else
    wg_workspace_toast (self, _ ("“%s” is not a local file. Use Connect to Host for remote ones."),
                        name);
}

void
wg_workspace_show_source (WgWorkspace *self, WgHost *host, const char *key, const char *title)
{
  g_signal_emit (self, signals[SIGNAL_SHOW_SOURCE], 0, host, key, title);
}

const WgTheme *
wg_workspace_get_theme (void)
{
  AdwStyleManager *style = adw_style_manager_get_default ();

  return wg_theme_get (adw_style_manager_get_dark (style),
                       adw_style_manager_get_high_contrast (style));
}

WgWorkspace *
wg_workspace_new (void)
{
  return g_object_new (WG_TYPE_WORKSPACE, NULL);
}

static void
wg_workspace_finalize (GObject *object)
{
  WgWorkspace *self = WG_WORKSPACE (object);

  g_ptr_array_unref (self->hosts);
  g_free (self->compute_id);
  g_free (self->compute_notice);
  G_OBJECT_CLASS (wg_workspace_parent_class)->finalize (object);
}

static void
wg_workspace_class_init (WgWorkspaceClass *klass)
{
#define ADD_SIGNAL(name, ...)                                                                      \
  g_signal_new (name, WG_TYPE_WORKSPACE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,      \
                __VA_ARGS__)
  G_OBJECT_CLASS (klass)->finalize = wg_workspace_finalize;
  signals[SIGNAL_HOSTS_CHANGED] = ADD_SIGNAL ("hosts-changed", 0);
  signals[SIGNAL_COMPUTE_CHANGED] = ADD_SIGNAL ("compute-changed", 0);
  signals[SIGNAL_TOAST] = ADD_SIGNAL ("toast", 1, G_TYPE_STRING);
  signals[SIGNAL_OPEN_FILE] = ADD_SIGNAL ("open-file", 2, WG_TYPE_HOST, G_TYPE_STRING);
  signals[SIGNAL_SHOW_SOURCE] =
      ADD_SIGNAL ("show-source", 3, WG_TYPE_HOST, G_TYPE_STRING, G_TYPE_STRING);
}

static void
wg_workspace_init (WgWorkspace *self)
{
  g_autoptr (WgRoute) route = wg_route_new (NULL, NULL, NULL);

  self->hosts = g_ptr_array_new_with_free_func (g_object_unref);
  self->compute_host = add_host (self, route);
  self->compute_id = g_strdup ("cpu");
}
