/* The protocol's messages, and their framing. */
#include "protocol/wg-message.h"

#include <string.h>

#include "protocol/wg-codec.h"
#include "wg-config.h"

#define HELLO_START "{\"type\": \"hello\", \"format\": \"" WG_PROTOCOL_NAME "\""
#define MAX_BANNER (1 << 20)
#define EXCERPT_BYTES 60

struct WgReader
{
  GByteArray *buffer;
  size_t start;    /* where the bytes begin that have not been taken */
  size_t searched; /* how many of those are known to hold no newline */
  size_t skipped;  /* the length of the banner so far */
  WgMessage *awaiting_payload;
  size_t payload_bytes;
};

static const char *const kind_names[] = {
  [WG_MESSAGE_REQUEST] = "request",   [WG_MESSAGE_CANCEL] = "cancel",
  [WG_MESSAGE_PROGRESS] = "progress", [WG_MESSAGE_RESULT] = "result",
  [WG_MESSAGE_ERROR] = "error",       [WG_MESSAGE_UNKNOWN] = "unknown",
};

static const char *const error_names[] = {
  [WG_ERROR_FAILED] = "failed",
  [WG_ERROR_USAGE] = "usage",
  [WG_ERROR_IO] = "io",
  [WG_ERROR_FORMAT] = "format",
  [WG_ERROR_CHANGED] = "changed",
  [WG_ERROR_LIMIT] = "limit",
  [WG_ERROR_UNSUPPORTED] = "unsupported",
  [WG_ERROR_NOT_FOUND] = "not-found",
  [WG_ERROR_CANCELLED] = "cancelled",
  [WG_ERROR_NO_MEMORY] = "no-memory",
  [WG_ERROR_SHAPE] = "shape",
  [WG_ERROR_TYPE] = "type",
  [WG_ERROR_INDEX] = "index",
  [WG_ERROR_VALUE] = "value",
  [WG_ERROR_NO_DEVICE] = "no-device",
  [WG_ERROR_REFUSED] = "refused",
  [WG_ERROR_DEVICE] = "device",
  [WG_ERROR_DEVICE_LOST] = "device-lost",
  [WG_ERROR_CONNECTION] = "connection",
  [WG_ERROR_NOT_FOR_DTYPE] = "not-for-dtype",
};

/* The body of a WG_MESSAGE_ERROR. */
typedef struct
{
  WgErrorCode code;
  const char *message;
} SentError;

static const WgCodec error_code_codec = { WG_ENUM (error_names) };
static const WgField error_fields[] = {
  WG_FIELD (SentError, code, error_code_codec),
  WG_FIELD (SentError, message, wg_text_codec),
};
static const WgCodec error_codec = { WG_RECORD (SentError, error_fields) };

WgMessage *
wg_message_new (WgMessageKind kind, int64_t id, const char *name, json_t *body, GBytes *payload)
{
  WgMessage *self = g_new (WgMessage, 1);

  self->kind = kind;
  self->id = id;
  self->name = g_strdup (name != NULL ? name : "");
  self->body = json_is_object (body) ? json_incref (body) : json_object ();
  self->payload = payload != NULL ? g_bytes_ref (payload) : NULL;
  return self;
}

WgMessage *
wg_message_new_error (int64_t id, const GError *error)
{
  gboolean has_name = error->domain == WG_ERROR && (guint) error->code < G_N_ELEMENTS (error_names);
  SentError sent = { .code = has_name ? error->code : WG_ERROR_FAILED, .message = error->message };
  g_autoptr (json_t) body = wg_codec_encode (&error_codec, &sent, NULL);

  return wg_message_new (WG_MESSAGE_ERROR, id, NULL, body, NULL);
}

void
wg_message_free (WgMessage *self)
{
  g_free (self->name);
  json_decref (self->body);
  g_clear_pointer (&self->payload, g_bytes_unref);
  g_free (self);
}

GError *
wg_message_to_error (const WgMessage *self)
{
  GError *error = NULL;
  SentError sent;

  if (wg_codec_decode (&error_codec, &sent, self->body, NULL, &error))
    error = g_error_new_literal (WG_ERROR, sent.code, sent.message);
  wg_codec_clear (&error_codec, &sent);
  return error;
}

static gboolean
fail_too_large (GError **error)
{
  return wg_fail (error, WG_ERROR_LIMIT, _ ("A message is larger than the protocol allows."));
}

char *
wg_message_to_line (const WgMessage *self, GError **error)
{
  g_autoptr (json_t) json =
      json_pack ("{s:s, s:I}", "type", kind_names[self->kind], "id", (json_int_t) self->id);
  size_t bytes = self->payload != NULL ? g_bytes_get_size (self->payload) : 0;
  g_autofree char *line = NULL;

  if (self->name[0] != '\0')
    json_object_set_new (json, "name", wg_json_text (self->name));
  if (self->payload != NULL)
    json_object_set_new (json, "bytes", json_integer ((json_int_t) bytes));
  json_object_set (json, "body", self->body);
  line = wg_json_to_line (json);
  if (strlen (line) > WG_MESSAGE_MAX_LINE || bytes > WG_MESSAGE_MAX_PAYLOAD)
    {
      fail_too_large (error);
      return NULL;
    }
  return g_strconcat (line, "\n", NULL);
}

char *
wg_message_hello_line (void)
{
  return g_strdup_printf (HELLO_START ", \"version\": %d, \"program\": \"" WG_VERSION "\"}\n",
                          WG_PROTOCOL_VERSION);
}

WgReader *
wg_reader_new (void)
{
  WgReader *self = g_new0 (WgReader, 1);

  self->buffer = g_byte_array_sized_new (4096);
  return self;
}

void
wg_reader_free (WgReader *self)
{
  g_byte_array_unref (self->buffer);
  g_clear_pointer (&self->awaiting_payload, wg_message_free);
  g_free (self);
}

void
wg_reader_feed (WgReader *self, const void *data, size_t length)
{
  if (self->start > 0)
    g_byte_array_remove_range (self->buffer, 0, self->start);
  self->start = 0;
  g_byte_array_append (self->buffer, data, length);
}

/* The next whole line, valid until more is fed. */
static const char *
take_line (WgReader *self, size_t limit, size_t *length, GError **error)
{
  const char *line = (const char *) self->buffer->data + self->start;
  size_t held = self->buffer->len - self->start;
  const char *end = memchr (line + self->searched, '\n', held - self->searched);

  *length = end != NULL ? (size_t) (end - line) : held;
  if (*length > limit)
    {
      fail_too_large (error);
      return NULL;
    }
  self->searched = end != NULL ? 0 : held;
  if (end == NULL)
    return NULL;
  self->start += *length + 1;
  return line;
}

static gboolean
check_version (const char *hello, size_t length, GError **error)
{
  g_autoptr (json_t) json = wg_json_parse (hello, length, error);

  if (json == NULL)
    return FALSE;

  int64_t version = wg_json_get_int (json, "version", 0);

  if (version == WG_PROTOCOL_VERSION)
    return TRUE;
  return wg_fail (
      error, WG_ERROR_UNSUPPORTED,
      _ ("The versions do not match: warpglass-cli %s speaks protocol %lld, and this is Warpglass %s with protocol %d. Install the same release on both sides."),
      wg_json_get_text (json, "program", "?"), (long long) version, WG_VERSION,
      WG_PROTOCOL_VERSION);
}

gboolean
wg_reader_take_hello (WgReader *self, GError **error)
{
  const char *line;
  size_t length;

  while ((line = take_line (self, MAX_BANNER, &length, error)) != NULL)
    {
      /* A banner need not end in a newline. */
      const char *hello = memmem (line, length, HELLO_START, strlen (HELLO_START));

      if (hello != NULL)
        return check_version (hello, length - (hello - line), error);
      self->skipped += length + 1;
      if (self->skipped > MAX_BANNER)
        return wg_fail (
            error, WG_ERROR_FORMAT,
            _ ("Something other than warpglass-cli keeps writing to standard output. Check the shell’s start-up files for a banner."));
    }
  return FALSE;
}

json_t *
wg_reader_take_object (WgReader *self, GError **error)
{
  size_t length;
  const char *line = take_line (self, WG_MESSAGE_MAX_LINE, &length, error);

  if (line == NULL)
    return NULL;

  g_autoptr (json_t) json = wg_json_parse (line, length, NULL);

  if (json_is_object (json))
    return g_steal_pointer (&json);

  g_autofree char *excerpt = g_utf8_make_valid (line, MIN (length, EXCERPT_BYTES));

  return wg_fail_null (error, WG_ERROR_FORMAT,
                       _ ("A line that is not part of the protocol arrived: “%s”"), excerpt);
}

static WgMessageKind
find_kind (const char *name)
{
  for (WgMessageKind kind = 0; kind < WG_MESSAGE_UNKNOWN; kind++)
    if (g_str_equal (name, kind_names[kind]))
      return kind;
  return WG_MESSAGE_UNKNOWN;
}

/* Makes the message of a line, which then waits for its payload. */
static gboolean
start_message (WgReader *self, const json_t *json, GError **error)
{
  const char *type = wg_json_get_text (json, "type", "");
  WgMessageKind kind = find_kind (type);
  const json_t *id = json_object_get (json, "id");
  const json_t *bytes = json_object_get (json, "bytes");
  gboolean lacks_id = kind != WG_MESSAGE_UNKNOWN && !json_is_integer (id);

  if (*type == '\0' || lacks_id || (bytes != NULL && !json_is_integer (bytes)))
    return wg_fail (error, WG_ERROR_FORMAT, _ ("A malformed message arrived."));
  if ((guint64) json_integer_value (bytes) > WG_MESSAGE_MAX_PAYLOAD)
    return fail_too_large (error);

  self->payload_bytes = json_integer_value (bytes);
  self->awaiting_payload =
      wg_message_new (kind, json_integer_value (id), wg_json_get_text (json, "name", NULL),
                      json_object_get (json, "body"), NULL);
  return TRUE;
}

WgMessage *
wg_reader_take_message (WgReader *self, GError **error)
{
  if (self->awaiting_payload == NULL)
    {
      g_autoptr (json_t) json = wg_reader_take_object (self, error);

      if (json == NULL || !start_message (self, json, error))
        return NULL;
    }
  if (self->buffer->len - self->start < self->payload_bytes)
    return NULL;
  if (self->payload_bytes > 0)
    self->awaiting_payload->payload =
        g_bytes_new (self->buffer->data + self->start, self->payload_bytes);
  self->start += self->payload_bytes;
  return g_steal_pointer (&self->awaiting_payload);
}

gboolean
wg_reader_check_size (WgReader *self, GError **error)
{
  if (self->buffer->len - self->start > WG_MESSAGE_MAX_LINE)
    return fail_too_large (error);
  return TRUE;
}

json_t *
wg_reader_take_document (WgReader *self, GError **error)
{
  size_t start = self->start;

  self->start = self->buffer->len;
  self->searched = 0;
  return wg_json_parse ((const char *) self->buffer->data + start, self->start - start, error);
}
