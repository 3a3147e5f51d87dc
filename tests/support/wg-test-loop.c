/* Waiting on the main loop, and requests that wait for their answer. */
#include "support/wg-test-loop.h"

#define PATIENCE (300 * G_TIME_SPAN_SECOND)

void
wg_test_iterate (gint64 since, const char *what)
{
  if (g_get_monotonic_time () - since > PATIENCE)
    g_error ("Timed out at %s", what);
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (2000);
}

/* Moves @value, which the connection is about to free, into new memory. */
static void *
steal_value (const WgCodec *codec, void *value)
{
  void *stolen = g_memdup2 (value, codec->size);

  memset (value, 0, codec->size);
  return stolen;
}

static void
keep_part (void *part, double fraction, void *user_data)
{
  WgTestAnswer *answer = user_data;

  if (part != NULL)
    g_ptr_array_add (answer->parts, steal_value (answer->type->part, part));
}

static void
keep_reply (void *reply, const GError *error, void *user_data)
{
  WgTestAnswer *answer = user_data;

  g_assert_false (answer->done);
  answer->done = TRUE;
  if (reply != NULL)
    answer->reply = steal_value (answer->type->reply, reply);
  else
    answer->error = g_error_copy (error);
}

void
wg_test_send (WgTestAnswer *answer, WgConnection *connection, const WgRequestType *type,
              const void *body, GCancellable *cancellable)
{
  *answer = (WgTestAnswer){ .type = type, .parts = g_ptr_array_new () };
  wg_connection_send (connection, type, body, cancellable, keep_part, keep_reply, answer);
}

WgTestAnswer
wg_test_ask (WgConnection *connection, const WgRequestType *type, const void *body)
{
  WgTestAnswer answer;

  wg_test_send (&answer, connection, type, body, NULL);
  wg_test_wait (answer.done);
  return answer;
}

void
wg_test_answer_clear (WgTestAnswer *answer)
{
  if (answer->type == NULL)
    return;
  for (guint i = 0; i < answer->parts->len; i++)
    wg_value_free (answer->type->part, g_ptr_array_index (answer->parts, i));
  g_ptr_array_unref (answer->parts);
  wg_value_free (answer->type->reply, answer->reply);
  g_clear_error (&answer->error);
  *answer = (WgTestAnswer){ 0 };
}

void
wg_test_copy_through (const WgCodec *codec, const void *value, void *copy)
{
  GByteArray *blobs = g_byte_array_new ();
  g_autoptr (json_t) json = wg_codec_encode (codec, value, blobs);
  g_autoptr (GBytes) payload = g_byte_array_free_to_bytes (blobs);
  g_autoptr (GError) error = NULL;

  wg_codec_decode (codec, copy, json, payload, &error);
  g_assert_no_error (error);
}
