/* A real sshd on a free loopback port. */
#include "support/wg-test-sshd.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <sys/prctl.h>

#include "support/wg-test.h"

#define SSHD "/usr/sbin/sshd"

static GSubprocess *sshd;

/* Writes a scratch file. A script is made executable. */
G_GNUC_PRINTF (2, 3)
static const char *
write_file (const char *name, const char *format, ...)
{
  g_autofree char *text = NULL;
  const char *path;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  path = wg_test_write (name, text, -1);
  g_chmod (path, g_str_has_prefix (text, "#!") ? 0700 : 0600);
  return path;
}

/* Makes a pair of keys in the scratch folder, and gives the public one. */
static char *
make_key (const char *name)
{
  const char *path = wg_test_scratch_path (name);
  g_autofree char *public_path = g_strconcat (path, ".pub", NULL);
  char *key = NULL;

  wg_test_run_free (wg_test_run (NULL, (const char *const[]){ "ssh-keygen", "-q", "-t", "ed25519",
                                                              "-N", "", "-f", path, NULL }));
  g_assert_true (g_file_get_contents (public_path, &key, NULL, NULL));
  return key;
}

static int
find_free_port (void)
{
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) any = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;

  g_assert_true (g_socket_bind (socket, any, FALSE, NULL));
  bound = g_socket_get_local_address (socket, NULL);
  return g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound));
}

/* Every session passes through this, so that the user's real home is never touched. */
static const char *
write_login (void)
{
  const char *module = wg_test_build_path ("tests/cuda-sim/libwarpglass-cuda-sim.so");

  g_mkdir_with_parents (wg_test_scratch_path ("remote"), 0700);
  write_file ("hosts/box/warpglass-cli", "#!/bin/sh\nexec '%s' \"$@\"\n",
              wg_test_build_path ("src/cli/warpglass-cli"));
  write_file (
      "hosts/newer/warpglass-cli",
      "#!/bin/sh\necho '{\"type\": \"hello\", \"format\": \"warpglass-protocol\", \"version\": 99, \"program\": \"9.0\"}'\nexec cat >/dev/null\n");
  return write_file (
      "login",
      "#!/bin/sh\n"
      "export HOME='%s' PATH='%s'/$WG_TEST_HOST:/usr/bin:/bin LC_ALL=C.UTF-8\n"
      "export WARPGLASS_CUDA_MODULE='%s' WG_SIM_DEVICES=A100 WARPGLASS_NVML_LIBRARY='%s'\n"
      "printf 'Welcome to the cluster!\\nQuota: 12%%%%'\n"
      "cd && exec sh -c \"$SSH_ORIGINAL_COMMAND\"\n",
      wg_test_scratch_path ("remote"), wg_test_scratch_path ("hosts"),
      g_file_test (module, G_FILE_TEST_EXISTS) ? module : "",
      wg_test_build_path ("tests/cuda-sim/nvml/libwarpglass-nvml-sim.so"));
}

static void
write_client (int port, const char *host_key)
{
  const char *known_hosts = write_file ("known_hosts", "test-host %s", host_key);
  const char *config = write_file (
      "ssh_config",
      "Host box\n SetEnv WG_TEST_HOST=box\nHost newer\n SetEnv WG_TEST_HOST=newer\n"
      "Host locked\n IdentityFile %s\nHost * !locked\n IdentityFile %s\n"
      "Host stranger\n HostKeyAlias unknown-host\nHost closed\n Port %d\n"
      "Host *\n HostName 127.0.0.1\n Port %d\n HostKeyAlias test-host\n IdentitiesOnly yes\n IdentityAgent none\n"
      " UserKnownHostsFile %s\n GlobalKnownHostsFile /dev/null\n KexAlgorithms curve25519-sha256\n",
      wg_test_scratch_path ("wrong_key"), wg_test_scratch_path ("user_key"), find_free_port (),
      port, known_hosts);

  g_setenv ("WARPGLASS_SSH",
            write_file ("ssh-for-test", "#!/bin/sh\nexec ssh -F '%s' \"$@\"\n", config), TRUE);
}

static void
end_with_parent (void *user_data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

gboolean
wg_test_sshd_start (void)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_autofree char *host_key = NULL;
  const char *config;
  const char *pid_file = wg_test_scratch_path ("sshd.pid");
  int port = find_free_port ();

  if (!g_file_test (SSHD, G_FILE_TEST_IS_EXECUTABLE))
    return FALSE;
  host_key = make_key ("host_key");
  g_free (make_key ("user_key"));
  g_free (make_key ("wrong_key"));
  write_client (port, host_key);
  config = write_file (
      "sshd_config",
      "ListenAddress 127.0.0.1:%d\nHostKey %s\nAuthorizedKeysFile %s\nPidFile %s\nForceCommand %s\nAcceptEnv WG_TEST_HOST\n"
      "StrictModes no\nUsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\nMaxStartups 100\n",
      port, wg_test_scratch_path ("host_key"), wg_test_scratch_path ("user_key.pub"), pid_file,
      write_login ());

  /* As root, sshd insists on this folder, which only its service creates. */
  g_mkdir ("/run/sshd", 0755);
  g_subprocess_launcher_set_child_setup (launcher, end_with_parent, NULL, NULL);
  sshd = g_subprocess_launcher_spawn (launcher, NULL, SSHD, "-D", "-f", config, NULL);
  for (int waited = 0; !g_file_test (pid_file, G_FILE_TEST_EXISTS); waited++)
    {
      g_assert_cmpint (waited, <, 3000);
      g_usleep (10000);
    }
  return TRUE;
}

void
wg_test_sshd_stop (void)
{
  if (sshd != NULL)
    g_subprocess_send_signal (sshd, SIGTERM);
  g_clear_object (&sshd);
}

/* Sends a signal to each process whose @file in /proc holds @needle, and counts them. @needle is a
 * path in our scratch folder, so only our own processes match. Signal 0 only counts. */
static int
match_processes (const char *file, const char *needle, int signal_number)
{
  g_autoptr (GDir) proc = g_dir_open ("/proc", 0, NULL);
  const char *pid;
  int count = 0;

  while ((pid = g_dir_read_name (proc)) != NULL)
    {
      g_autofree char *path = g_build_filename ("/proc", pid, file, NULL);
      g_autofree char *contents = NULL;
      gsize length;

      if (g_ascii_isdigit (pid[0]) && g_file_get_contents (path, &contents, &length, NULL)
          && memmem (contents, length, needle, strlen (needle)) != NULL)
        count += kill ((pid_t) g_ascii_strtoll (pid, NULL, 10), signal_number) == 0;
    }
  return count;
}

int
wg_test_sshd_count_processes (void)
{
  g_autofree char *home = g_strconcat ("HOME=", wg_test_scratch_path ("remote"), NULL);

  return match_processes ("environ", home, 0);
}

void
wg_test_sshd_drop_connections (void)
{
  g_assert_cmpint (match_processes ("cmdline", wg_test_scratch_path ("ssh_config"), SIGKILL), >, 0);
}
