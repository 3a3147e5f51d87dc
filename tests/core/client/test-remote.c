/* Hosts behind a real sshd. */
#include <glib/gstdio.h>

#include "client/wg-host.h"
#include "protocol/wg-memory-messages.h"
#include "support/wg-test-loop.h"
#include "support/wg-test-sshd.h"
#include "support/wg-test.h"

static WgHost *
connect_to (const char *name, const char *prefix)
{
  g_autoptr (WgRoute) route = wg_route_new (name, prefix, NULL);
  WgHost *host = wg_host_new (route);

  wg_test_wait (!wg_host_is_busy (host));
  return host;
}

static void
test_lists_past_banner (void)
{
  g_autoptr (WgHost) host = connect_to ("box", NULL);
  g_auto (WgTestAnswer) answer =
      wg_test_ask (wg_host_get_connection (host), &wg_memory_request, NULL);

  g_assert_no_error (wg_host_get_error (host));
  g_assert_no_error (answer.error);
  g_assert_nonnull (wg_listing_find (wg_host_get_listing (host), "cpu"));
  g_assert_cmpint (wg_test_sshd_count_processes (), >, 0);
  g_clear_object (&host);
  wg_test_wait (wg_test_sshd_count_processes () == 0);
}

static void
test_failures (void)
{
  static const struct
  {
    const char *host;
    const char *message;
  } cases[] = {
    { "locked", "locked refused your key" },
    { "stranger", "host key of stranger is not known" },
    { "closed", "closed refused the connection" },
    { "newer", "warpglass-cli 9.0 speaks protocol 99" },
    { "bare", "bare has no warpglass-cli" },
  };
  g_autoptr (WgRoute) route = wg_route_new ("typo", NULL, NULL);
  /* Only the message is tested here, because a real look-up would use the network. */
  g_autoptr (GError) unknown = wg_route_explain (
      route, 255, FALSE, "ssh: Could not resolve hostname typo: Name or service not known");

  wg_assert_contains (unknown->message, "no host named “typo”");
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (WgHost) host = connect_to (cases[i].host, NULL);

      g_assert_nonnull (wg_host_get_error (host));
      wg_assert_contains (wg_host_get_error (host)->message, cases[i].message);
    }
  wg_test_wait (wg_test_sshd_count_processes () == 0);
}

static void
test_prefix_stays_words (void)
{
  g_autoptr (WgHost) host = NULL;
  g_autoptr (WgHost) mistyped = connect_to ("box", "no-such-launcher");
  g_autofree char *seen = NULL;

  g_chmod (wg_test_write ("hosts/box/launch",
                          "#!/bin/sh\nprintf %s \"$1\" >seen\nshift\nexec \"$@\"\n", -1),
           0700);
  host = connect_to ("box", "launch \"it's $(x); `y` *\"");
  g_assert_no_error (wg_host_get_error (host));
  g_assert_true (g_file_get_contents (wg_test_scratch_path ("remote/seen"), &seen, NULL, NULL));
  g_assert_cmpstr (seen, ==, "it's $(x); `y` *");
  wg_assert_contains (wg_host_get_error (mistyped)->message, "no-such-launcher");
}

static void
count_line (int *lines)
{
  ++*lines;
}

static void
keep_error (WgChild *child, const GError *error, GError **kept)
{
  *kept = g_error_copy (error);
}

static void
test_dropped (void)
{
  g_autoptr (WgRoute) route = wg_route_new ("box", NULL, NULL);
  g_autoptr (WgChild) child =
      wg_child_new_command (route, (const char *const[]){ "devices", "--watch", "--json", NULL });
  g_autoptr (GError) error = NULL;
  int lines = 0;

  g_signal_connect_swapped (child, "object", G_CALLBACK (count_line), &lines);
  g_signal_connect (child, "finished", G_CALLBACK (keep_error), &error);
  wg_test_wait (lines >= 2);
  wg_test_sshd_drop_connections ();
  wg_test_wait (error != NULL);
  g_assert_cmpstr (error->message, ==, "The connection to box was lost.");
  wg_test_wait (wg_test_sshd_count_processes () == 0);
}

static void
test_copy_bundle (void)
{
  g_autofree char *program = g_strdup_printf ("#!/bin/sh\nexec '%s' \"$@\"\n",
                                              wg_test_build_path ("src/cli/warpglass-cli"));
  const char *archive = wg_test_scratch_path ("bundle.tar.xz");
  g_autoptr (WgHost) host = connect_to ("bare", NULL);

  wg_host_install_bundle (host, wg_test_write ("not-a-bundle", "text", -1));
  wg_test_wait (!wg_host_is_busy (host));
  wg_assert_contains (wg_host_get_error (host)->message, "Cannot copy the bundle to bare");

  g_chmod (wg_test_write ("packed/warpglass-cli-bundle/bin/warpglass-cli", program, -1), 0700);
  wg_test_run_free (wg_test_run (NULL, (const char *const[]){ "tar", "-cJf", archive, "-C",
                                                              wg_test_scratch_path ("packed"),
                                                              "warpglass-cli-bundle", NULL }));
  wg_host_install_bundle (host, archive);
  wg_test_wait (!wg_host_is_busy (host));
  g_assert_no_error (wg_host_get_error (host));
  g_assert_nonnull (wg_host_get_listing (host));
}

int
main (int argc, char **argv)
{
  int status;

  wg_test_init (&argc, &argv);
  if (wg_test_sshd_start ())
    {
      g_test_add_func ("/remote/lists-past-banner", test_lists_past_banner);
      g_test_add_func ("/remote/failures", test_failures);
      g_test_add_func ("/remote/prefix-stays-words", test_prefix_stays_words);
      g_test_add_func ("/remote/dropped", test_dropped);
      g_test_add_func ("/remote/copy-bundle", test_copy_bundle);
    }
  status = g_test_run ();
  wg_test_sshd_stop ();
  return status;
}
