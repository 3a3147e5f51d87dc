/* The names of hosts, as typed and in the SSH configuration. */
#include "client/wg-route.h"
#include "client/wg-ssh-config.h"
#include "support/wg-test.h"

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

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/route/host-names", test_host_names);
  g_test_add_func ("/route/ssh-config", test_ssh_config);
  return g_test_run ();
}
