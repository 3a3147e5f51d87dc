/* A machine on the Devices page. A child reads its sensors, so no driver call can stall the window.
 */
#include "app/devices/wg-machine.h"

#include "base/wg-system.h"
#include "base/wg-text.h"
#include "machine/wg-device-report.h"
#include "protocol/wg-memory-messages.h"

/* Starting CUDA on a large machine takes many seconds; after that, samples come every second. */
#define START_SECONDS 30
#define SILENCE_SECONDS 5

struct _WgMachine
{
  GObject parent_instance;
  WgHost *host;
  char *path;
  char *label;
  WgListing *sampled; /* the report's listing, or the one that the child's samples refer to */
  GHashTable *readings;
  GHashTable *measured; /* WG_N_PEAKS of WgMeasuredRate for each key */
  gboolean watching;
  WgChild *child;
  gboolean listed; /* whether the child has sent its listing */
  gboolean starting;
  guint watchdog;
  char *trouble;
  GCancellable *memory_request;
};

G_DEFINE_FINAL_TYPE (WgMachine, wg_machine, G_TYPE_OBJECT)

static guint sampled_signal;

/* Two listings of one host may number its GPUs differently. */
static const char *
get_key (const WgDeviceInfo *device)
{
  return *device->uuid != '\0' ? device->uuid : device->id;
}

static WgReadings *
find_readings (WgMachine *self, const WgDeviceInfo *device)
{
  return g_hash_table_lookup (self->readings, get_key (device));
}

static void
store_sample (WgMachine *self, const WgDeviceInfo *device, const WgSample *sample)
{
  WgReadings *readings = find_readings (self, device);

  if (readings == NULL)
    {
      readings = g_new0 (WgReadings, 1);
      g_hash_table_insert (self->readings, g_strdup (get_key (device)), readings);
    }
  readings->sample = *sample;
  if (self->host != NULL)
    wg_sensor_history_add (&readings->history, wg_system_seconds (), sample);
}

/* Old readings must not pass for present ones. */
static void
set_trouble (WgMachine *self, char *trouble)
{
  GHashTableIter iter;
  WgReadings *readings;

  g_free (self->trouble);
  self->trouble = trouble;
  self->starting = FALSE;
  g_hash_table_iter_init (&iter, self->readings);
  while (trouble != NULL && g_hash_table_iter_next (&iter, NULL, (void **) &readings))
    wg_sample_init (&readings->sample, "");
  g_signal_emit (self, sampled_signal, 0);
}

static gboolean
on_silence (void *user_data)
{
  WgMachine *self = user_data;

  self->watchdog = 0;
  set_trouble (
      self,
      g_strdup (
          self->label == NULL
              ? _ ("The sensors are not answering. The driver may have hung.")
              : _ ("The sensors are not answering. The connection or the driver may have hung.")));
  return G_SOURCE_REMOVE;
}

static void
expect_within (WgMachine *self, guint seconds)
{
  g_clear_handle_id (&self->watchdog, g_source_remove);
  self->watchdog = g_timeout_add_seconds (seconds, on_silence, self);
}

/* What is held on the device @id. @reply is NULL if there is no server, and so no tensor. */
static WgDeviceMemory
find_memory (const WgMemoryReply *reply, const char *id)
{
  for (size_t i = 0; reply != NULL && i < reply->devices.count; i++)
    if (g_str_equal (reply->devices.items[i].device, id))
      return reply->devices.items[i];
  return (WgDeviceMemory){ 0 };
}

static void
store_memory (WgMachine *self, const WgMemoryReply *reply)
{
  WgListing *listing = wg_machine_get_listing (self);

  for (guint i = 0; listing != NULL && i < listing->devices->len; i++)
    {
      WgDeviceMemory held = find_memory (reply, wg_listing_get (listing, i)->id);
      WgReadings *readings = find_readings (self, wg_listing_get (listing, i));

      if (readings == NULL)
        continue;
      readings->tensor_bytes = held.used_bytes;
      readings->cache_bytes = held.cached_bytes;
    }
}

static void
on_memory (WgMemoryReply *reply, const GError *error, void *user_data)
{
  WgMachine *self = user_data;

  g_clear_object (&self->memory_request);
  store_memory (self, reply);
}

/* A request would start a server, which is not worth it only to hear that it holds nothing. */
static void
ask_for_memory (WgMachine *self)
{
  WgConnection *connection = wg_host_get_connection (self->host);

  if (!wg_connection_is_running (connection))
    store_memory (self, NULL);
  else if (self->memory_request == NULL)
    {
      self->memory_request = g_cancellable_new ();
      wg_connection_request (connection, wg_memory_request, NULL, self->memory_request, NULL,
                             on_memory, self);
    }
}

/* The host's listing decides where work runs, so it must learn of a GPU that is lost. */
static void
notice_loss (WgMachine *self, const WgDeviceInfo *device, const WgSample *sample)
{
  WgListing *listing = wg_machine_get_listing (self);
  const WgDeviceInfo *listed = listing ? wg_listing_find_uuid (listing, device->uuid) : NULL;
  const WgReadings *before = find_readings (self, device);

  if (sample->state == WG_SAMPLE_LOST && listed != NULL && listed->usable
      && (before == NULL || before->sample.state != WG_SAMPLE_LOST))
    wg_host_refresh (self->host);
}

static void
on_listing (WgChild *child, WgListing *listing, WgMachine *self)
{
  if (self->listed)
    return;
  g_clear_pointer (&self->sampled, wg_listing_unref);
  self->sampled = wg_listing_ref (listing);
  self->listed = TRUE;
  expect_within (self, SILENCE_SECONDS);
}

static void
on_sample (WgChild *child, const WgSample *sample, WgMachine *self)
{
  const WgDeviceInfo *device =
      self->sampled != NULL ? wg_listing_find (self->sampled, sample->device) : NULL;

  if (device == NULL)
    return;

  notice_loss (self, device, sample);
  store_sample (self, device, sample);
  if (device != wg_listing_get (self->sampled, self->sampled->devices->len - 1))
    return;
  expect_within (self, SILENCE_SECONDS);
  ask_for_memory (self);
  set_trouble (self, NULL);
}

static void
stop_child (WgMachine *self)
{
  if (self->child != NULL)
    wg_child_cancel (self->child);
  g_clear_object (&self->child);
  g_clear_handle_id (&self->watchdog, g_source_remove);
  g_cancellable_cancel (self->memory_request);
  g_clear_object (&self->memory_request);
}

static void
on_finished (WgChild *child, const GError *error, WgMachine *self)
{
  stop_child (self);
  set_trouble (self, g_strdup_printf (_ ("The sensors stopped. %s"), error ? error->message : ""));
}

static void
start_child (WgMachine *self)
{
  static const char *const arguments[] = { "devices", "--watch", "--json", "--include-private",
                                           NULL };

  self->listed = FALSE;
  self->child = wg_child_new_command (wg_host_get_route (self->host), arguments);
  g_signal_connect (self->child, "listing", G_CALLBACK (on_listing), self);
  g_signal_connect (self->child, "sample", G_CALLBACK (on_sample), self);
  g_signal_connect (self->child, "finished", G_CALLBACK (on_finished), self);
  expect_within (self, START_SECONDS);
  self->starting = TRUE;
  g_signal_emit (self, sampled_signal, 0);
}

void
wg_machine_set_watching (WgMachine *self, gboolean watching)
{
  if (self->host == NULL || self->watching == watching)
    return;
  self->watching = watching;
  stop_child (self);
  if (watching)
    start_child (self);
}

void
wg_machine_refresh (WgMachine *self)
{
  if (self->host == NULL)
    return;
  stop_child (self);
  if (self->watching)
    start_child (self);
  wg_host_refresh (self->host);
}

WgHost *
wg_machine_get_host (WgMachine *self)
{
  return self->host;
}

const char *
wg_machine_get_path (WgMachine *self)
{
  return self->path;
}

const char *
wg_machine_get_label (WgMachine *self)
{
  return self->label;
}

WgListing *
wg_machine_get_listing (WgMachine *self)
{
  return self->host ? wg_host_get_listing (self->host) : self->sampled;
}

const WgReadings *
wg_machine_get_readings (WgMachine *self, const WgDeviceInfo *device)
{
  return find_readings (self, device);
}

WgMeasuredRate *
wg_machine_get_measured (WgMachine *self, const WgDeviceInfo *device)
{
  if (!g_hash_table_contains (self->measured, get_key (device)))
    g_hash_table_insert (self->measured, g_strdup (get_key (device)),
                         g_memdup2 (device->measured, sizeof device->measured));
  return g_hash_table_lookup (self->measured, get_key (device));
}

gboolean
wg_machine_is_starting (WgMachine *self)
{
  return self->starting;
}

const char *
wg_machine_get_trouble (WgMachine *self)
{
  return self->trouble;
}

/* The listing dates from when the sensors started, which may be hours before their samples. */
static void
bring_up_to_date (WgMachine *self, WgListing *listing)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();

  g_free (listing->time);
  listing->time = g_date_time_format (now, "%Y-%m-%dT%H:%M:%SZ");
  for (guint i = 0; i < listing->devices->len; i++)
    {
      WgDeviceInfo *device = wg_listing_get (listing, i);

      memcpy (device->measured, wg_machine_get_measured (self, device), sizeof device->measured);
    }
}

gboolean
wg_machine_save_report (WgMachine *self, const char *path, gboolean identifying, GError **error)
{
  /* Only the child's listing has the serial numbers. */
  g_autoptr (WgListing) listing =
      wg_listing_copy (self->sampled ?: wg_machine_get_listing (self), error);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (WgSample));

  if (listing == NULL)
    return FALSE;
  if (self->host != NULL)
    bring_up_to_date (self, listing);
  for (guint i = 0; self->trouble == NULL && !self->starting && i < listing->devices->len; i++)
    {
      const WgReadings *readings = find_readings (self, wg_listing_get (listing, i));

      if (readings != NULL)
        g_array_append_vals (samples, &readings->sample, 1);
    }
  return wg_device_report_save (listing, samples, identifying, path, error);
}

WgMachine *
wg_machine_new_for_host (WgHost *host)
{
  WgMachine *self = g_object_new (WG_TYPE_MACHINE, NULL);

  self->host = g_object_ref (host);
  self->label = g_strdup (wg_host_get_name (host));
  return self;
}

WgMachine *
wg_machine_new_for_report (const char *path, WgListing *listing, const GArray *samples)
{
  WgMachine *self = g_object_new (WG_TYPE_MACHINE, NULL);
  g_autofree char *name = g_path_get_basename (path);

  self->path = g_strdup (path);
  self->label = wg_text_printable (name);
  self->sampled = wg_listing_ref (listing);
  for (guint i = 0; i < samples->len; i++)
    {
      const WgSample *sample = &g_array_index (samples, WgSample, i);

      store_sample (self, wg_listing_find (listing, sample->device), sample);
    }
  return self;
}

static void
wg_machine_finalize (GObject *object)
{
  WgMachine *self = WG_MACHINE (object);

  stop_child (self);
  g_clear_object (&self->host);
  g_clear_pointer (&self->sampled, wg_listing_unref);
  g_hash_table_unref (self->readings);
  g_hash_table_unref (self->measured);
  g_free (self->path);
  g_free (self->label);
  g_free (self->trouble);
  G_OBJECT_CLASS (wg_machine_parent_class)->finalize (object);
}

static void
wg_machine_class_init (WgMachineClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = wg_machine_finalize;
  sampled_signal = g_signal_new ("sampled", WG_TYPE_MACHINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
wg_machine_init (WgMachine *self)
{
  self->readings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->measured = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}
