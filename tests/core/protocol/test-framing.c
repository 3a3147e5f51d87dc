/* How a stream of bytes is cut into messages. */
#include "protocol/wg-message.h"
#include "support/wg-test.h"

#define PAYLOAD "\n{\0\n"
#define PAYLOAD_BYTES 4
#define N_MESSAGES 3

/* Feeds @stream in pieces of @step bytes, and counts the copies of @sent that come out. */
static int
count_messages (const GString *stream, size_t step, const WgMessage *sent)
{
  g_autoptr (WgReader) reader = wg_reader_new ();
  g_autoptr (GError) error = NULL;
  gboolean greeted = FALSE;
  int count = 0;

  for (size_t at = 0; at < stream->len; at += step)
    {
      wg_reader_feed (reader, stream->str + at, MIN (step, stream->len - at));
      if (!greeted)
        greeted = wg_reader_take_hello (reader, &error);
      while (greeted)
        {
          g_autoptr (WgMessage) message = wg_reader_take_message (reader, &error);

          if (message == NULL)
            break;
          g_assert_cmpint (message->id, ==, sent->id);
          g_assert_true (json_equal (message->body, sent->body));
          g_assert_true (g_bytes_equal (message->payload, sent->payload));
          count++;
        }
      g_assert_no_error (error);
    }
  return count;
}

static void
test_any_split (void)
{
  g_autoptr (json_t) body = json_pack ("{s:s}", "text", "two\nlines");
  g_autoptr (GBytes) payload = g_bytes_new_static (PAYLOAD, PAYLOAD_BYTES);
  g_autoptr (WgMessage) sent = wg_message_new (WG_MESSAGE_RESULT, 7, "grid", body, payload);
  g_autofree char *hello = wg_message_hello_line ();
  g_autofree char *line = wg_message_to_line (sent, NULL);
  g_autoptr (GString) stream = g_string_new ("Welcome!\n{\"motd\": 1}\nno newline");

  g_string_append (stream, hello);
  for (int i = 0; i < N_MESSAGES; i++)
    {
      g_string_append (stream, line);
      g_string_append_len (stream, PAYLOAD, PAYLOAD_BYTES);
    }
  for (size_t step = 1; step <= stream->len; step += 3)
    g_assert_cmpint (count_messages (stream, step, sent), ==, N_MESSAGES);
}

static void
assert_refused (const char *stream, WgErrorCode code)
{
  g_autoptr (WgReader) reader = wg_reader_new ();
  g_autoptr (GError) error = NULL;

  wg_reader_feed (reader, stream, strlen (stream));
  g_assert_null (wg_reader_take_message (reader, &error));
  g_assert_error (error, WG_ERROR, (int) code);
}

static void
test_bad_messages (void)
{
  g_autofree char *endless = g_strnfill (WG_MESSAGE_MAX_LINE + 1, ' ');

  assert_refused ("[1]\n", WG_ERROR_FORMAT);
  assert_refused ("{\"id\": 1}\n", WG_ERROR_FORMAT);
  assert_refused ("{\"type\": \"result\", \"id\": 1, \"bytes\": \"9\"}\n", WG_ERROR_FORMAT);
  assert_refused ("{\"type\": \"result\", \"id\": 1, \"bytes\": -1}\n", WG_ERROR_LIMIT);
  assert_refused ("{\"type\": \"result\", \"id\": 1, \"bytes\": 99999999999}\n", WG_ERROR_LIMIT);
  assert_refused ("{\"type\": \"result\"}\n", WG_ERROR_FORMAT);
  assert_refused (endless, WG_ERROR_LIMIT);
}

static void
test_unknown_messages (void)
{
  static const char stream[] = "{\"type\": \"event\", \"id\": 7, \"bytes\": 2}\n{\n"
                               "{\"type\": \"result\", \"id\": 7}\n";
  g_autoptr (WgReader) reader = wg_reader_new ();

  wg_reader_feed (reader, stream, strlen (stream));

  g_autoptr (WgMessage) first = wg_reader_take_message (reader, NULL);
  g_autoptr (WgMessage) second = wg_reader_take_message (reader, NULL);
  g_autoptr (WgTestRun) server = wg_test_cli (stream, "serve");

  g_assert_cmpint (first->kind, ==, WG_MESSAGE_UNKNOWN);
  g_assert_cmpint (second->kind, ==, WG_MESSAGE_RESULT);
  g_assert_cmpint (server->status, ==, 0);
}

static void
test_older_version (void)
{
  static const char hello[] = "{\"type\": \"hello\", \"format\": \"warpglass-protocol\", "
                              "\"version\": 1, \"program\": \"1.0.0\"}\n";
  g_autoptr (WgReader) reader = wg_reader_new ();
  g_autoptr (GError) error = NULL;

  wg_reader_feed (reader, hello, strlen (hello));
  g_assert_false (wg_reader_take_hello (reader, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_UNSUPPORTED);
  wg_assert_contains (error->message, "Install the same release on both sides.");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/protocol/any-split", test_any_split);
  g_test_add_func ("/protocol/bad-messages", test_bad_messages);
  g_test_add_func ("/protocol/unknown-messages", test_unknown_messages);
  g_test_add_func ("/protocol/older-version", test_older_version);
  return g_test_run ();
}
