/* The bytes of a child or a remote host: the greeting, the framing, and every decoder of a body. */
#include "fuzz/wg-fuzz.h"
#include "machine/wg-listing.h"
#include "machine/wg-sample.h"
#include "protocol/wg-bench-messages.h"
#include "server/wg-handlers.h"

/* Whatever was accepted must survive being sent on. */
static void
check_framing (const WgMessage *message)
{
  g_autofree char *line = wg_message_to_line (message, NULL);
  g_autoptr (WgReader) reader = wg_reader_new ();
  g_autoptr (json_t) again = NULL;

  wg_reader_feed (reader, line, strlen (line));
  again = wg_reader_take_object (reader, NULL);
  g_assert (json_equal (json_object_get (again, "body"), message->body));
}

/* Whatever a codec accepts, it must accept again after encoding it. */
static void
try_codec (const WgMessage *message, const WgCodec *codec)
{
  void *value = wg_message_decode (message, codec, NULL);

  if (value == NULL)
    return;

  WgRequestType type = { .reply = codec };
  g_autoptr (WgMessage) sent_on = wg_message_new_result (message->id, &type, value);
  void *again = wg_message_decode (sent_on, codec, NULL);

  g_assert (again != NULL);
  wg_value_free (codec, again);
  wg_value_free (codec, value);
}

static void
try_request_type (const WgMessage *message, const WgRequestType *type)
{
  WgProgressBody progress;

  try_codec (message, type->body);
  try_codec (message, type->part);
  try_codec (message, type->reply);
  if (wg_message_decode_progress (message, type, &progress, NULL))
    wg_value_free (type->part, progress.part);
}

/* The records that commands write. */
static void
try_records (const WgMessage *message)
{
  static WgSample sample;
  g_autoptr (WgListing) listing = wg_listing_from_json (message->body, NULL);

  if (listing != NULL)
    json_decref (wg_listing_to_json (listing));
  wg_sample_from_json (&sample, message->body);
  try_codec (message, &wg_variant_list_codec);
}

static gboolean
take_one (WgReader *reader, GError **error)
{
  g_autoptr (WgMessage) message = wg_reader_take_message (reader, error);

  if (message == NULL)
    return FALSE;
  check_framing (message);
  g_error_free (wg_message_to_error (message));
  try_records (message);
  try_request_type (message, &wg_command_request);
  for (size_t i = 0; wg_handlers_get (i) != NULL; i++)
    try_request_type (message, wg_handlers_get (i)->type);
  return TRUE;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (WgReader) reader = wg_reader_new ();
  g_autoptr (GError) error = NULL;
  size_t step = 1 + size % 97; /* so that inputs of different sizes are cut in different places */
  gboolean greeted = FALSE;

  for (size_t at = 0; at < size && error == NULL; at += step)
    {
      wg_reader_feed (reader, data + at, MIN (step, size - at));
      if (!greeted)
        greeted = wg_reader_take_hello (reader, &error);
      while (greeted && take_one (reader, &error))
        ;
    }
  return 0;
}
