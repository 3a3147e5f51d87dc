/* Children and the connection to a local server. */
#include <signal.h>

#include "client/wg-host.h"
#include "protocol/wg-file-messages.h"
#include "protocol/wg-memory-messages.h"
#include "support/wg-test-loop.h"
#include "support/wg-test.h"

static WgRoute *here;

static gboolean
has_ended (GPid pid)
{
  return kill (pid, 0) != 0;
}

static void
count_call (int *count)
{
  ++*count;
}

static int
get_pid (const WgTestAnswer *answer)
{
  const WgMemoryReply *reply = answer->reply;

  g_assert_no_error (answer->error);
  return reply->pid;
}

static void
test_ends_with_connection (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (WgTestAnswer) memory = wg_test_ask (connection, &wg_memory_request, NULL);
  GPid pid = wg_connection_get_pid (connection);

  g_assert_cmpint (get_pid (&memory), ==, pid);
  g_clear_object (&connection);
  wg_test_wait (has_ended (pid));
}

/* The server and the client each refuse what they do not understand, and carry on. */
static void
test_ends_disagree (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  WgFileOpenRequest table = { .file = 1, .path = wg_test_write ("table.csv", "1,2\n3,4\n", -1) };
  WgRequestType unknown = wg_memory_request;
  WgRequestType wrong_body = wg_file_close_request;
  WgRequestType wrong_part = wg_file_open_request;
  WgRequestType wrong_reply = wg_memory_request;

  unknown.name = "no-such-thing";
  wrong_body.body = &wg_nothing_codec;
  wrong_part.part = wg_file_scan_request.part;
  wrong_reply.reply = wg_file_check_request.reply;

  const struct
  {
    const WgRequestType *type;
    WgErrorCode code;
    const char *quoted;
  } cases[] = {
    { &unknown, WG_ERROR_USAGE, "“no-such-thing”" },
    { &wrong_body, WG_ERROR_FORMAT, "“body.file”" },
    { &wrong_part, WG_ERROR_FORMAT, "“body.part.first”" },
    { &wrong_reply, WG_ERROR_FORMAT, "“body.changed”" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (WgTestAnswer) answer = wg_test_ask (connection, cases[i].type, &table);

      g_assert_error (answer.error, WG_ERROR, (int) cases[i].code);
      wg_assert_contains (answer.error->message, cases[i].quoted);
      g_assert_true (wg_connection_is_running (connection));
    }
}

static void
test_cancelled_is_silent (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_auto (WgTestAnswer) first = { 0 };
  g_auto (WgTestAnswer) second = { 0 };

  wg_test_send (&first, connection, &wg_memory_request, NULL, cancellable);
  g_cancellable_cancel (cancellable);
  second = wg_test_ask (connection, &wg_memory_request, NULL);
  g_assert_nonnull (second.reply);
  g_assert_false (first.done);
  g_assert_cmpuint (wg_connection_count_pending (connection), ==, 0);
}

static void
test_crash (void)
{
  g_autoptr (WgConnection) connection = wg_connection_new (here);
  g_auto (WgTestAnswer) before = wg_test_ask (connection, &wg_memory_request, NULL);
  g_auto (WgTestAnswer) during = { 0 };
  g_auto (WgTestAnswer) after = { 0 };
  int losses = 0;

  g_signal_connect_swapped (connection, "lost", G_CALLBACK (count_call), &losses);
  kill (wg_connection_get_pid (connection), SIGKILL);
  during = wg_test_ask (connection, &wg_memory_request, NULL);
  g_assert_error (during.error, WG_ERROR, WG_ERROR_CONNECTION);
  wg_assert_contains (during.error->message, "Killed");
  g_assert_cmpint (losses, ==, 1);
  after = wg_test_ask (connection, &wg_memory_request, NULL);
  g_assert_cmpint (get_pid (&after), !=, get_pid (&before));
}

static void
keep_error (WgChild *child, const GError *error, GError **kept)
{
  *kept = g_error_copy (error);
}

static void
test_refusal (void)
{
  g_autoptr (WgChild) child = wg_child_new_command (
      here, (const char *const[]){ "selftest", "--device", "a b;\xc3\xa9", NULL });
  g_autoptr (GError) error = NULL;

  g_signal_connect (child, "finished", G_CALLBACK (keep_error), &error);
  wg_test_wait (error != NULL);
  g_assert_true (g_str_has_prefix (error->message, "“a b;é” is not a device"));
}

static void
test_ends_with_input (void)
{
  g_autoptr (WgTestRun) run =
      wg_test_cli ("{\"type\": \"request\", \"id\": 1, \"name\": \"command\", "
                   "\"body\": {\"words\": [\"devices\", \"--watch\", \"--json\"]}}\n",
                   "serve", "--command");
  g_autoptr (WgTestRun) garbage = wg_test_cli ("hello\n", "serve");

  g_assert_cmpint (run->status, ==, 2);
  g_assert_null (strstr (run->err, "warpglass-cli:"));
  g_assert_cmpint (garbage->status, ==, 2);
  wg_assert_contains (garbage->err, "not part of the protocol");
}

static void
test_missing_program (void)
{
  g_autoptr (WgHost) host = NULL;

  g_setenv ("WARPGLASS_CLI", wg_test_scratch_path ("absent"), TRUE);
  host = wg_host_new (here);
  wg_test_wait (!wg_host_is_busy (host));
  wg_assert_contains (wg_host_get_error (host)->message, "Cannot start");

  g_unsetenv ("WARPGLASS_CLI");
  wg_host_refresh (host);
  wg_test_wait (!wg_host_is_busy (host));
  g_assert_null (wg_host_get_error (host));
  g_assert_nonnull (wg_listing_find (wg_host_get_listing (host), "cpu"));
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  here = wg_route_new (NULL, NULL, NULL);
  g_test_add_func ("/connection/ends-with-connection", test_ends_with_connection);
  g_test_add_func ("/connection/ends-disagree", test_ends_disagree);
  g_test_add_func ("/connection/cancelled-is-silent", test_cancelled_is_silent);
  g_test_add_func ("/connection/crash", test_crash);
  g_test_add_func ("/child/refusal", test_refusal);
  g_test_add_func ("/child/ends-with-input", test_ends_with_input);
  g_test_add_func ("/host/missing-program", test_missing_program);
  return g_test_run ();
}
