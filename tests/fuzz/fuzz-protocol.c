/* The bytes of a child or a remote host: the greeting, the framing, and a listing inside. */
#include "fuzz/wg-fuzz.h"
#include "machine/wg-listing.h"
#include "protocol/wg-message.h"

/* Whatever was accepted must survive being sent on. */
static void
check_round_trip (const WgMessage *message)
{
  g_autofree char *line = wg_message_to_line (message, NULL);
  g_autoptr (WgReader) reader = wg_reader_new ();
  g_autoptr (json_t) again = NULL;

  wg_reader_feed (reader, line, strlen (line));
  again = wg_reader_take_object (reader, NULL);
  g_assert (json_equal (json_object_get (again, "body"), message->body));
}

static gboolean
take_one (WgReader *reader, GError **error)
{
  g_autoptr (WgMessage) message = wg_reader_take_message (reader, error);
  g_autoptr (WgListing) listing = NULL;

  if (message == NULL)
    return FALSE;
  check_round_trip (message);
  g_error_free (wg_message_to_error (message));
  listing = wg_listing_from_json (message->body, NULL);
  if (listing != NULL)
    json_decref (wg_listing_to_json (listing));
  return TRUE;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (WgReader) reader = wg_reader_new ();
  g_autoptr (GError) error = NULL;
  size_t step = 1 + size % 97;
  gboolean greeted = FALSE;

  for (size_t at = 0; at < size && error == NULL; at += step)
    {
      wg_reader_feed (reader, data + at, MIN (step, size - at));
      greeted = greeted || wg_reader_take_hello (reader, &error);
      while (greeted && take_one (reader, &error))
        ;
    }
  return 0;
}
