/* Number formats, JSON, users' text, saving and system limits. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/wg-checked.h"
#include "base/wg-decoder.h"
#include "base/wg-format.h"
#include "base/wg-json.h"
#include "base/wg-saver.h"
#include "base/wg-system.h"
#include "base/wg-text.h"
#include "support/wg-test.h"

/* Frees @got. */
static void
assert_text (char *got, const char *expected)
{
  g_assert_cmpstr (got, ==, expected);
  g_free (got);
}

static void
assert_file (const char *path, const char *expected)
{
  char *contents = NULL;

  g_file_get_contents (path, &contents, NULL, NULL);
  assert_text (contents, expected);
}

static void
test_shortest (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  assert_text (wg_format_double (0.1), "0.1");
  assert_text (wg_format_double (-0.0), "-0.0");
  assert_text (wg_format_double (0.1 + 0.2), "0.30000000000000004");
  assert_text (wg_format_double (1e-4), "0.0001");
  assert_text (wg_format_double (1e-5), "1e-05");
  assert_text (wg_format_double (1e15), "1000000000000000.0");
  assert_text (wg_format_double (1e16), "1e+16");
  assert_text (wg_format_double (5e-324), "5e-324");
  assert_text (wg_format_double (-INFINITY), "-inf");
  assert_text (wg_format_float (0.1f), "0.1");
  assert_text (wg_format_float (16777216.0f), "16777216.0");
  for (int i = 0; i < 5000; i++)
    {
      double value = ldexp (g_rand_double (random), g_rand_int_range (random, -1074, 1024));
      g_autofree char *text = wg_format_double (value);

      g_assert_cmpfloat (g_ascii_strtod (text, NULL), ==, value);
    }
}

static void
test_units (void)
{
  assert_text (wg_format_significant (1234.5, 3), "1230");
  assert_text (wg_format_significant (1.5e9, 4), "1.5e+09");
  assert_text (wg_format_quantity (3.52e11, "FLOP/s"), "352 GFLOP/s");
  assert_text (wg_format_quantity (999.7e9, "B/s"), "1 TB/s");
  assert_text (wg_format_seconds (0.0061), "6.1 ms");
  assert_text (wg_format_seconds (1234), "1234 s");
  assert_text (wg_format_seconds (0), "0 s");
  assert_text (wg_format_bytes (49152), "48 KiB");
  assert_text (wg_format_bytes (1023), "1023 B");
  assert_text (wg_format_count (-123456), "-123,456");
  assert_text (wg_format_count (1048576), "1,048,576");
}

static void
test_json (void)
{
  const char *line =
      "{\"a\": [1, 0.1, null, true], \"b\": {\"c\": \"x\\n\\\"\\u001b\"}, \"d\": {}}";
  g_autoptr (json_t) value = wg_json_parse (line, strlen (line), NULL);
  g_autofree char *indented = wg_json_to_indented (value);
  g_autoptr (json_t) again = wg_json_parse (indented, strlen (indented), NULL);
  int64_t integers[4];

  assert_text (wg_json_to_line (value), line);
  g_assert_true (json_equal (value, again));
  g_assert_cmpint (wg_json_get_integers (value, "a", integers, 4), ==, -1);
  g_assert_cmpint (wg_json_get_int (value, "b", 7), ==, 7);
  g_assert_true (json_is_null (wg_json_number (NAN)));
  json_object_set_new (value, "path", wg_json_path ("/a b/\xff%41.npy"));
  g_assert_cmpstr (wg_json_get_text (value, "path", NULL), ==, "/a%20b/%FF%2541.npy");
}

static void
test_text (void)
{
  const char *const choices[] = { "stats", "bench", "model.layers.0.weight", NULL };
  GString *line = g_string_new (NULL);

  wg_text_append_csv (line, "=1+1");
  wg_text_append_csv (line, "a,\"b\"");
  wg_text_append_csv (line, "plain");
  assert_text (g_string_free (line, FALSE), "\"'=1+1\"\"a,\"\"b\"\"\"plain");
  assert_text (wg_text_printable ("a\033[2J\n\xff"), "a\\x1b[2J\\n�");
  g_assert_cmpstr (wg_text_suggest ("stast", choices), ==, "stats");
  g_assert_cmpstr (wg_text_suggest ("0.weight", choices), ==, "model.layers.0.weight");
  g_assert_null (wg_text_suggest ("zebra", choices));
}

static void
test_sizes (void)
{
  int64_t count = -1;

  g_assert_true (wg_checked_count ((int64_t[]){ 3, 0, 2 }, 3, &count));
  g_assert_cmpint (count, ==, 0);
  g_assert_false (wg_checked_count ((int64_t[]){ 4000000000, 4000000000 }, 2, &count));
  g_assert_false (wg_checked_count ((int64_t[]){ -1 }, 1, &count));
}

static void
test_save_keeps_old_file (void)
{
  const char *path = wg_test_write ("save/kept", "old", -1);
  g_autofree char *large = g_strnfill (1 << 16, 'x');
  g_autoptr (GError) error = NULL;
  g_autoptr (GDir) folder = NULL;
  struct rlimit before;
  struct rlimit small;

  /* A limit on file size fails a write just as a full disk does. */
  getrlimit (RLIMIT_FSIZE, &before);
  small = (struct rlimit){ .rlim_cur = 100, .rlim_max = before.rlim_max };
  signal (SIGXFSZ, SIG_IGN);
  setrlimit (RLIMIT_FSIZE, &small);
  wg_save_bytes (path, large, strlen (large), &error);
  setrlimit (RLIMIT_FSIZE, &before);

  g_assert_error (error, WG_ERROR, WG_ERROR_IO);
  wg_assert_contains (error->message, g_strerror (EFBIG));
  assert_file (path, "old");
  folder = g_dir_open (wg_test_scratch_path ("save"), 0, NULL);
  g_assert_cmpstr (g_dir_read_name (folder), ==, "kept");
  g_assert_null (g_dir_read_name (folder));
}

static void
test_save_survives_kill (void)
{
  const char *path = wg_test_write ("killed/kept", "old", -1);
  pid_t child = fork ();

  if (child == 0)
    {
      wg_saver_write (wg_saver_new (path, NULL), g_strnfill (1 << 16, 'x'), 1 << 16, NULL);
      raise (SIGKILL);
    }
  waitpid (child, NULL, 0);
  assert_file (path, "old");

  /* Where the file system has unnamed files, no temporary file may be left behind either. */
  int unnamed = open (wg_test_scratch_path ("killed"), O_TMPFILE | O_WRONLY, 0600);
  if (unnamed < 0)
    return;
  close (unnamed);

  g_autoptr (GDir) folder = g_dir_open (wg_test_scratch_path ("killed"), 0, NULL);
  g_assert_cmpstr (g_dir_read_name (folder), ==, "kept");
  g_assert_null (g_dir_read_name (folder));
}

static void
test_save_through_link (void)
{
  const char *path = wg_test_write ("target", "old", -1);
  const char *link = wg_test_scratch_path ("link");
  struct stat status;

  g_assert_no_errno (symlink (path, link));
  g_assert_true (wg_save_bytes (link, "new", 3, NULL));
  assert_file (path, "new");
  g_assert_no_errno (stat (path, &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0600);

  g_assert_no_errno (symlink ("not-yet", wg_test_scratch_path ("early-link")));
  g_assert_true (wg_save_bytes (wg_test_scratch_path ("early-link"), "new", 3, NULL));
  assert_file (wg_test_scratch_path ("not-yet"), "new");
}

static void
test_control_groups (void)
{
  int64_t available;
  int64_t total;

  wg_test_write ("v2/proc/meminfo", "MemTotal: 1000 kB\nMemAvailable: 900 kB\n", -1);
  wg_test_write ("v2/proc/self/cgroup", "0::/job/step\n", -1);
  wg_test_write ("v2/sys/fs/cgroup/job/step/cpu.max", "max 100000\n", -1);
  wg_test_write ("v2/sys/fs/cgroup/job/cpu.max", "150000 100000\n", -1);
  wg_test_write ("v2/sys/fs/cgroup/job/memory.max", "5000\n", -1);
  wg_test_write ("v2/sys/fs/cgroup/job/memory.current", "3000\n", -1);
  wg_test_write ("v2/sys/fs/cgroup/job/memory.stat", "anon 1\ninactive_file 400\nactive_file 100\n",
                 -1);
  g_setenv ("WARPGLASS_SYSTEM_ROOT", wg_test_scratch_path ("v2"), TRUE);
  wg_system_memory (&available, &total);
  g_assert_cmpfloat (wg_system_cpu_quota (), ==, 1.5);
  g_assert_cmpint (wg_system_usable_cores (), ==, 1);
  g_assert_cmpint (total, ==, 5000);
  g_assert_cmpint (available, ==, 2500);

  wg_test_write ("slurm/proc/self/cgroup", "4:memory:/job/step\n", -1);
  wg_test_write ("slurm/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n", -1);
  wg_test_write ("slurm/sys/fs/cgroup/memory/job/memory.usage_in_bytes", "4900\n", -1);
  wg_test_write ("slurm/sys/fs/cgroup/memory/job/memory.stat",
                 "rss 0\ninactive_file 0\ntotal_inactive_file 4000\ntotal_active_file 0\n", -1);
  g_setenv ("WARPGLASS_SYSTEM_ROOT", wg_test_scratch_path ("slurm"), TRUE);
  wg_system_memory (&available, NULL);
  g_assert_cmpint (available, ==, 4100);

  wg_test_write ("v1/proc/self/cgroup", "4:cpu,cpuacct:/\n3:memory:/\n", -1);
  wg_test_write ("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n", -1);
  wg_test_write ("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n", -1);
  wg_test_write ("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n", -1);
  g_setenv ("WARPGLASS_SYSTEM_ROOT", wg_test_scratch_path ("v1"), TRUE);
  g_assert_cmpfloat (wg_system_cpu_quota (), ==, 2);
  g_assert_cmpint (wg_system_memory_limit (), ==, 0);
  g_unsetenv ("WARPGLASS_SYSTEM_ROOT");
}

/* Decodes @bytes whole, and then in two pieces that are cut at each place after the mark. */
static void
assert_decoded (const char *bytes, size_t length, const char *expected)
{
  g_autoptr (GString) whole = wg_decode (bytes, length, NULL);

  g_assert_cmpstr (whole->str, ==, expected);
  for (size_t cut = 4; cut < length; cut++)
    {
      g_autoptr (WgDecoder) decoder = wg_decoder_new ();
      g_autoptr (GString) text = g_string_new (NULL);

      g_assert_true (wg_decoder_append (decoder, bytes, cut, FALSE, text, NULL));
      g_assert_true (wg_decoder_append (decoder, bytes + cut, length - cut, TRUE, text, NULL));
      g_assert_cmpstr (text->str, ==, expected);
    }
}

static void
test_decoding (void)
{
  static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE",
                                           "UTF-32BE" };

  for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      gsize length;
      g_autofree char *bytes =
          g_convert ("\ufeffGröße 𝛼 张", -1, encodings[i], "UTF-8", NULL, &length, NULL);

      assert_decoded (bytes, length, "Größe 𝛼 张");
    }
  assert_decoded ("", 0, "");
  assert_decoded ("Gr\xf6\xdf"
                  "e \xe5\xbc",
                  8, "Gr<F6><DF>e <E5><BC>");
  assert_decoded ("\xff\xfe"
                  "a\0\0\xd8"
                  "b\0c",
                  9, "a<00><D8>b<63>");
}

static void
test_noncharacters (void)
{
  assert_text (wg_text_printable ("a\xef\xbf\xbf\xef\xbf\xbe\xef\xb7\x90\xf0\x9f\xbf\xbf\x01"),
               "a\\uffff\\ufffe\\ufdd0\\U0001ffff\\x01");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/format/shortest", test_shortest);
  g_test_add_func ("/format/units", test_units);
  g_test_add_func ("/json/round-trip", test_json);
  g_test_add_func ("/text/stays-text", test_text);
  g_test_add_func ("/text/noncharacters", test_noncharacters);
  g_test_add_func ("/text/decoding", test_decoding);
  g_test_add_func ("/checked/sizes", test_sizes);
  g_test_add_func ("/saver/full-disk", test_save_keeps_old_file);
  g_test_add_func ("/saver/kill", test_save_survives_kill);
  g_test_add_func ("/saver/link", test_save_through_link);
  g_test_add_func ("/system/control-groups", test_control_groups);
  return g_test_run ();
}
