/* Reads the properties that machine/wg-properties.def names, under CUDA 12 or 13. */
#include "cuda/wg-cuda.h"

typedef struct cudaDeviceProp Properties;

typedef enum
{
  TYPE_INT,
  TYPE_UNSIGNED,
  TYPE_SIZE,
} FieldType;

#define MEMBER(key) (((Properties *) NULL)->key)
#define TYPE_OF(key)                                                                               \
  _Generic (MEMBER (key), int: TYPE_INT, int *: TYPE_INT, unsigned: TYPE_UNSIGNED, size_t: TYPE_SIZE)
#define SKIP(...)

typedef struct
{
  const char *key;
  size_t offset;
  size_t size;
  FieldType type;
} Field;

static const Field fields[] = {
#define FIELD(key, ...) { #key, offsetof (Properties, key), sizeof MEMBER (key), TYPE_OF (key) },
#if CUDART_VERSION >= 13000
#define FIELD_12 SKIP
#define FIELD_13 FIELD
#else
#define FIELD_12 FIELD
#define FIELD_13 SKIP
#endif
#define MOVED SKIP
#define OTHER SKIP
#include "machine/wg-properties.def"
};

static const struct
{
  const char *key;
  enum cudaDeviceAttr attribute;
} attributes[] = {
#define FIELD SKIP
#define FIELD_12 SKIP
#define FIELD_13 SKIP
#define MOVED(attribute, key, ...) { #key, cudaDevAttr##attribute },
#define OTHER SKIP
#include "machine/wg-properties.def"
};

typedef struct
{
  WgPropertyFunc func;
  void *user_data;
} Sink;

static void
emit_integer (const Sink *sink, const char *key, int64_t value)
{
  sink->func (key, &value, 1, NULL, sink->user_data);
}

static void
emit_field (const Sink *sink, const Properties *properties, const Field *field)
{
  const void *at = (const char *) properties + field->offset;
  int64_t values[3];
  size_t count = MIN (field->size / sizeof (int), G_N_ELEMENTS (values));

  if (field->type == TYPE_SIZE)
    {
      emit_integer (sink, field->key, (int64_t) * (const size_t *) at);
      return;
    }
  for (size_t i = 0; i < count; i++)
    values[i] =
        field->type == TYPE_INT ? (int64_t) ((const int *) at)[i] : ((const unsigned *) at)[i];
  sink->func (field->key, values, (int) count, NULL, sink->user_data);
}

static void
emit_hexadecimal (const Sink *sink, const char *key, const char *bytes, size_t length)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (size_t i = 0; i < length; i++)
    g_string_append_printf (text, "%02x", (unsigned char) bytes[i]);
  sink->func (key, NULL, 0, text->str, sink->user_data);
}

/* A failure is left out, and cleared so that no later launch takes it for its own. */
static gboolean
answered (cudaError_t status)
{
  if (status != cudaSuccess)
    (void) cudaGetLastError ();
  return status == cudaSuccess;
}

static void
emit_peers (const Sink *sink, int device)
{
  g_autofree int64_t *peers = NULL;
  int n_devices = 0;
  int n_peers = 0;

  if (!answered (cudaGetDeviceCount (&n_devices)))
    return;
  peers = g_new0 (int64_t, n_devices);
  for (int other = 0; other < n_devices; other++)
    {
      int reachable = 0;

      if (other != device && answered (cudaDeviceCanAccessPeer (&reachable, device, other))
          && reachable)
        peers[n_peers++] = other;
    }
  sink->func ("peerAccess", peers, n_peers, NULL, sink->user_data);
}

gboolean
wg_cuda_describe (int device, WgPropertyFunc func, void *user_data, GError **error)
{
  const Sink sink = { .func = func, .user_data = user_data };
  Properties properties = { 0 };
  WgIdentity identity;
  int value = 0;

  if (!wg_cuda_call (error, cudaGetDeviceProperties, &properties, device))
    return FALSE;

  properties.name[sizeof properties.name - 1] = '\0';
  func ("name", NULL, 0, properties.name, user_data);
  wg_cuda_format_uuid (&properties.uuid, identity.uuid, sizeof identity.uuid);
  func ("uuid", NULL, 0, identity.uuid, user_data);
  emit_hexadecimal (&sink, "luid", properties.luid, sizeof properties.luid);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    emit_field (&sink, &properties, &fields[i]);
  for (guint i = 0; i < G_N_ELEMENTS (attributes); i++)
    if (answered (cudaDeviceGetAttribute (&value, attributes[i].attribute, device)))
      emit_integer (&sink, attributes[i].key, value);
  if (answered (cudaDriverGetVersion (&value)))
    emit_integer (&sink, "driverVersion", value);
  if (answered (cudaRuntimeGetVersion (&value)))
    emit_integer (&sink, "runtimeVersion", value);
  emit_peers (&sink, device);
  return TRUE;
}
