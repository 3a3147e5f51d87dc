/* Framing, and the SSH configuration's host names. */
#include "client/wg-file-kind.h"
#include "client/wg-route.h"
#include "client/wg-ssh-config.h"
#include "protocol/wg-message.h"
#include "support/wg-test.h"

static void
test_any_split (void)
{
  g_autoptr (json_t) body = json_pack ("{s:s}", "text", "two\nlines");
  g_autoptr (GBytes) payload = g_bytes_new_static ("\n{\0\n", 4);
  g_autoptr (WgMessage) sent = wg_message_new (WG_MESSAGE_RESULT, 7, "grid", body, payload);
  g_autofree char *hello = wg_message_hello_line (), *line = wg_message_to_line (sent, NULL);
  g_autoptr (GString) stream = g_string_new ("Welcome!\n{\"motd\": 1}\nno newline");

  g_string_append (stream, hello);
  for (int i = 0; i < 3; i++)
    g_string_append_len (g_string_append (stream, line), "\n{\0\n", 4);

  for (size_t step = 1; step <= stream->len; step += 3)
    {
      g_autoptr (WgReader) reader = wg_reader_new ();
      g_autoptr (GError) error = NULL;
      gboolean greeted = FALSE;
      WgMessage *got;
      int count = 0;

      for (size_t at = 0; at < stream->len; at += step)
        {
          wg_reader_feed (reader, stream->str + at, MIN (step, stream->len - at));
          greeted = greeted || wg_reader_take_hello (reader, &error);
          for (; greeted && (got = wg_reader_take_message (reader, &error)) != NULL; count++)
            {
              g_assert_cmpint (got->id, ==, 7);
              g_assert_true (json_equal (got->body, body) && g_bytes_equal (got->payload, payload));
              wg_message_free (got);
            }
          g_assert_no_error (error);
        }
      g_assert_cmpint (count, ==, 3);
    }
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
  assert_refused ("{\"type\": \"result\", \"bytes\": \"9\"}\n", WG_ERROR_FORMAT);
  assert_refused ("{\"type\": \"result\", \"bytes\": -1}\n", WG_ERROR_LIMIT);
  assert_refused ("{\"type\": \"result\", \"bytes\": 99999999999}\n", WG_ERROR_LIMIT);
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
test_host_names (void)
{
  static const char *const bad[] = {
    "", "-oProxyCommand=x", "me@-x", "a b", "a;b", "$(a)", "`a`", "a'b", "a\nb"
  };
  g_autoptr (WgRoute) good = wg_route_new ("me@gpu-1.lab_a", "srun --comment='a b'", NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_null (wg_route_new (bad[i], NULL, NULL));
  g_assert_null (wg_route_new ("box", "srun 'open", NULL));
  g_assert_cmpstrv (good->prefix, ((const char *[]){ "srun", "--comment=a b", NULL }));
}

static void
test_ssh_config (void)
{
  g_auto (GStrv) hosts = NULL;

  wg_test_write (
      "ssh/config",
      "\xef\xbb\xbfHost alpha *.lab !old # it's first\r\n  HostName x\r\nInclude more/* config\n\thOST = \"beta\" alpha\n#Host no\nMatch host y\n",
      -1);
  wg_test_write ("ssh/more/one", "Host=gamma", -1);
  hosts = wg_ssh_config_list_hosts (wg_test_scratch_path ("ssh"));
  g_assert_cmpstrv (hosts, ((const char *[]){ "alpha", "gamma", "beta", NULL }));
}

static void
test_file_kinds (void)
{
  static const char header[] = "{\"type\": \"header\", \"format\": \"warpglass-results\"}\n";

  g_assert_cmpint (wg_file_kind_detect (wg_test_write ("runs/a.jsonl", header, -1)), ==,
                   WG_FILE_KIND_RESULTS);
  g_assert_cmpint (wg_file_kind_detect (wg_test_scratch_path ("runs")), ==, WG_FILE_KIND_RESULTS);
  g_assert_cmpint (
      wg_file_kind_detect (wg_test_write ("t", "Size;Variant;Seconds\r\n1;a;2\r\n", -1)), ==,
      WG_FILE_KIND_RESULTS);
  g_assert_cmpint (
      wg_file_kind_detect (wg_test_write ("k", "My run\nkernel,N,Time (ms)\na,1,2\n", -1)), ==,
      WG_FILE_KIND_RESULTS);
  g_assert_cmpint (wg_file_kind_detect (wg_test_write ("p", "\x80\2}q\nkernel n s\n", -1)), ==,
                   WG_FILE_KIND_TENSORS);
  g_assert_cmpint (wg_file_kind_detect (wg_test_write ("r", "{\n  \"devices\": [", -1)), ==,
                   WG_FILE_KIND_REPORT);
  g_assert_cmpint (wg_file_kind_detect (wg_test_write ("i", "{\"weight_map\": {}}", -1)), ==,
                   WG_FILE_KIND_TENSORS);
  g_assert_cmpint (wg_file_kind_detect (wg_test_write ("c", "size,seconds\n1,2\n", -1)), ==,
                   WG_FILE_KIND_TENSORS);
  g_assert_cmpint (wg_file_kind_detect (wg_test_scratch_path ("absent")), ==, WG_FILE_KIND_TENSORS);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/protocol/any-split", test_any_split);
  g_test_add_func ("/protocol/bad-messages", test_bad_messages);
  g_test_add_func ("/protocol/unknown-messages", test_unknown_messages);
  g_test_add_func ("/route/host-names", test_host_names);
  g_test_add_func ("/route/ssh-config", test_ssh_config);
  g_test_add_func ("/client/file-kinds", test_file_kinds);
  return g_test_run ();
}
