/* Puts a request's structs into messages, and takes them out again. */
#include "protocol/wg-request-type.h"

const WgCodec wg_nothing_codec = { .kind = WG_CODEC_RECORD, .size = sizeof (WgNothing) };

/* Arguments may be file names, which need not be UTF-8. */
static const WgCodec words_codec = { WG_LIST (wg_path_codec), .least = 1 };
static const WgField command_fields[] = {
  WG_FIELD (WgCommandRequest, words, words_codec),
};
static const WgCodec command_codec = { WG_RECORD (WgCommandRequest, command_fields) };

const WgRequestType wg_command_request = {
  .name = "command",
  .body = &command_codec,
  .part = &wg_nothing_codec,
  .reply = &wg_nothing_codec,
};

static WgMessage *
encode_message (WgMessageKind kind, int64_t id, const char *name, const WgCodec *codec,
                const void *value)
{
  GByteArray *blobs = g_byte_array_new ();
  g_autoptr (json_t) body = wg_codec_encode (codec, value, blobs);
  g_autoptr (GBytes) payload = g_byte_array_free_to_bytes (blobs);

  return wg_message_new (kind, id, name, body, g_bytes_get_size (payload) > 0 ? payload : NULL);
}

WgMessage *
wg_message_new_request (int64_t id, const WgRequestType *type, const void *body)
{
  return encode_message (WG_MESSAGE_REQUEST, id, type->name, type->body, body);
}

WgMessage *
wg_message_new_result (int64_t id, const WgRequestType *type, const void *reply)
{
  return encode_message (WG_MESSAGE_RESULT, id, NULL, type->reply, reply);
}

void *
wg_message_decode (const WgMessage *self, const WgCodec *codec, GError **error)
{
  g_autofree void *value = g_malloc (codec->size);

  if (!wg_codec_decode (codec, value, self->body, self->payload, error))
    return NULL;
  return g_steal_pointer (&value);
}

void
wg_value_free (const WgCodec *codec, void *value)
{
  if (value != NULL)
    wg_codec_clear (codec, value);
  g_free (value);
}

/* The codec of WgProgressBody depends on the request, so it is put together when it is needed. */
typedef struct
{
  WgCodec part;
  WgField fields[2];
  WgCodec body;
} ProgressCodec;

static void
progress_codec_init (ProgressCodec *self, const WgRequestType *type)
{
  self->part = (WgCodec){ WG_POINTER (*type->part) };
  self->fields[0] = (WgField) WG_FIELD (WgProgressBody, fraction, wg_finite_codec);
  self->fields[1] = (WgField) WG_OPTIONAL_FIELD (WgProgressBody, part, self->part);
  self->body = (WgCodec){ WG_RECORD (WgProgressBody, self->fields) };
}

WgMessage *
wg_message_new_progress (int64_t id, const WgRequestType *type, const WgProgressBody *progress)
{
  ProgressCodec codec;

  progress_codec_init (&codec, type);
  return encode_message (WG_MESSAGE_PROGRESS, id, NULL, &codec.body, progress);
}

gboolean
wg_message_decode_progress (const WgMessage *self, const WgRequestType *type,
                            WgProgressBody *progress, GError **error)
{
  ProgressCodec codec;

  progress_codec_init (&codec, type);
  if (!wg_codec_decode (&codec.body, progress, self->body, self->payload, error))
    return FALSE;
  progress->fraction = CLAMP (progress->fraction, 0, 1);
  return TRUE;
}
