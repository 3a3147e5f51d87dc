/* Runs every case in data/script, on the CPU and on a simulated GPU. A case is
 *
 *   === name          perhaps followed by [cpu] or [gpu], to run only there
 *   the script
 *
 * and then one of these headings, with its text:
 *
 *   --- prints        what PyTorch printed
 *   --- fails         PyTorch's error. Ours must have the same class, but may be worded differently
 *   --- gives         the output, where PyTorch cannot tell it
 *   --- says          an error that is ours alone. It must contain each line of the text
 *
 * scripts/record-cases writes the first two.
 */
#include <math.h>

#include "support/wg-test.h"

typedef struct Case Case;

typedef struct
{
  const char *heading;
  /* Gives NULL if the run ended as the case expects. Otherwise says how it differs. */
  char *(*check) (const Case *self, const WgTestRun *run);
} Expectation;

struct Case
{
  char *script;
  const Expectation *expectation;
  char *expected;
  gboolean on_gpu;
};

static void
case_free (void *data)
{
  Case *self = data;

  g_free (self->script);
  g_free (self->expected);
  g_free (self);
}

/* A decimal may be off by one in its last digit, or by 1e-5 of itself. */
static gboolean
is_close (const char *got, const char *expected)
{
  const char *fraction = strchr (expected, '.');
  const char *exponent = strchr (expected, 'e');
  gboolean same_layout =
      strlen (strchr (got, '.')) == strlen (fraction) && !strchr (got, 'e') == !exponent;
  double value = g_ascii_strtod (expected, NULL);
  double tolerance = 1e-5 * fabs (value);
  int places = strcspn (fraction + 1, "e");

  /* With few places, a change in the last digit is more than an error of rounding. */
  if (places > 2)
    {
      double power = exponent ? g_ascii_strtod (exponent + 1, NULL) : 0;

      tolerance = MAX (tolerance, 1.01 * exp10 (power - places));
    }
  return same_layout && fabs (g_ascii_strtod (got, NULL) - value) <= tolerance;
}

static gboolean
is_same_but_for_rounding (const char *got, const char *expected)
{
  g_autoptr (GRegex) decimal = g_regex_new ("(-?\\d+\\.\\d*(?:e[-+]\\d+)?)", 0, 0, NULL);
  g_auto (GStrv) got_parts = g_regex_split (decimal, got, 0);
  g_auto (GStrv) expected_parts = g_regex_split (decimal, expected, 0);
  gboolean same = g_strv_length (got_parts) == g_strv_length (expected_parts);

  /* Splitting puts the decimals at the odd places. */
  for (int i = 0; same && got_parts[i]; i++)
    if (i % 2 == 1)
      same = is_close (got_parts[i], expected_parts[i]);
    else
      same = g_str_equal (got_parts[i], expected_parts[i]);
  return same;
}

/* A diff that leaves out the lines which differ only by rounding, since they are not the fault. */
static char *
diff_beyond_rounding (const char *got, const char *expected)
{
  g_auto (GStrv) got_lines = g_strsplit (got, "\n", -1);
  g_auto (GStrv) expected_lines = g_strsplit (expected, "\n", -1);

  for (int i = 0; got_lines[i] && expected_lines[i]; i++)
    if (is_same_but_for_rounding (got_lines[i], expected_lines[i]))
      {
        g_free (got_lines[i]);
        got_lines[i] = g_strdup (expected_lines[i]);
      }

  g_autofree char *rounded = g_strjoinv ("\n", got_lines);
  return wg_test_diff (expected, rounded);
}

/* A GPU's tensors print their device, and that moves line breaks. On a GPU, both are dropped. */
static char *
drop_device (const Case *self, const char *text)
{
  if (!self->on_gpu)
    return g_strdup (text);

  g_autoptr (GRegex) device =
      g_regex_new (",\\s+device='cuda:0'|(?<=,)\\s+(?=[a-z_]+=)", 0, 0, NULL);
  return g_regex_replace_literal (device, text, -1, 0, "", 0, NULL);
}

static char *
check_output (const Case *self, const WgTestRun *run)
{
  g_autofree char *got = drop_device (self, run->out);
  g_autofree char *expected = drop_device (self, self->expected);

  if (!is_same_but_for_rounding (got, expected))
    return diff_beyond_rounding (got, expected);
  if (run->status != 0)
    return g_strdup ("It should have succeeded.\n");
  return NULL;
}

/* The class in a report such as "<stdin>:3:7: TypeError: ...". NULL if the script did not fail. */
static char *
find_error_class (const WgTestRun *run)
{
  g_autoptr (GRegex) report = g_regex_new ("\\A<stdin>:\\d+:\\d+: (\\w+)", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (run->status != 1 || !g_regex_match (report, run->err, 0, &match))
    return NULL;
  return g_match_info_fetch (match, 1);
}

static char *
check_error_class (const Case *self, const WgTestRun *run)
{
  g_autofree char *got = find_error_class (run);
  g_autofree char *expected = g_strndup (self->expected, strcspn (self->expected, ":\n"));

  /* The recording names the nearest built-in class, and only this class of ours is not built in. */
  const char *built_in = g_strcmp0 (got, "OutOfMemoryError") == 0 ? "RuntimeError" : got;
  if (g_strcmp0 (built_in, expected) != 0)
    return g_strdup_printf ("It should have failed with %s", self->expected);
  return NULL;
}

static char *
check_error_words (const Case *self, const WgTestRun *run)
{
  g_autofree char *error_class = find_error_class (run);
  g_auto (GStrv) parts = g_strsplit (self->expected, "\n", -1);

  if (error_class == NULL)
    return g_strdup_printf ("It should have failed, and said\n%s", self->expected);
  for (char **part = parts; *part; part++)
    if (!strstr (run->err, *part))
      return g_strdup_printf ("The error should contain: %s\n", *part);
  return NULL;
}

static const Expectation expectations[] = {
  { "prints", check_output },
  { "fails", check_error_class },
  { "gives", check_output },
  { "says", check_error_words },
};

static const Expectation *
find_expectation (const char *heading)
{
  for (size_t i = 0; i < G_N_ELEMENTS (expectations); i++)
    if (g_str_equal (expectations[i].heading, heading))
      return &expectations[i];
  g_error ("A case has the unknown heading “--- %s”", heading);
}

static void
test_case (const void *data)
{
  const Case *self = data;

  if (!wg_test_simulate_gpus (self->on_gpu ? "A100,T4" : NULL))
    return;

  g_autoptr (WgTestRun) run =
      wg_test_cli (self->script, "run", "-", "--device", self->on_gpu ? "cuda" : "cpu");
  g_autofree char *difference = self->expectation->check (self, run);
  gboolean sanitizer_spoke = strstr (run->err, "Sanitizer") || strstr (run->err, "runtime error:");

  if (difference || sanitizer_spoke)
    {
      g_printerr ("%s: exit status %d\n%s%s", g_test_get_path (), run->status, run->err,
                  difference ? difference : "");
      g_test_fail ();
    }
}

/* The parts that a case is split into. */
enum
{
  PART_TITLE,
  PART_SCRIPT,
  PART_HEADING,
  PART_EXPECTED,
  N_PARTS,
};

static void
add_case (const char *file, char **parts, gboolean on_gpu)
{
  g_autofree char *stem = g_strndup (file, strcspn (file, "."));
  g_autofree char *name = g_strndup (parts[PART_TITLE], strcspn (parts[PART_TITLE], " "));
  g_autofree char *test_path = g_strdup_printf ("/%s/%s/%s", on_gpu ? "gpu" : "cpu", stem, name);
  Case *self = g_new (Case, 1);

  self->script = g_strdup (parts[PART_SCRIPT]);
  self->expectation = find_expectation (parts[PART_HEADING]);
  self->expected = g_strdup (parts[PART_EXPECTED]);
  self->on_gpu = on_gpu;
  g_test_add_data_func_full (test_path, self, test_case, case_free);
}

static void
add_cases (const char *folder, const char *file)
{
  g_autofree char *path = g_build_filename (folder, file, NULL);
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  /* The first piece is the file's introduction. */
  g_auto (GStrv) pieces = g_regex_split_simple ("^(?:===|---) (.*)\\n", text, G_REGEX_MULTILINE, 0);
  g_assert_cmpint (g_strv_length (pieces) % N_PARTS, ==, 1);
  for (char **parts = pieces + 1; *parts; parts += N_PARTS)
    {
      if (!g_str_has_suffix (parts[PART_TITLE], "[gpu]"))
        add_case (file, parts, FALSE);
      if (!g_str_has_suffix (parts[PART_TITLE], "[cpu]"))
        add_case (file, parts, TRUE);
    }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_set_nonfatal_assertions ();

  const char *folder = wg_test_source_path ("data/script");
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  const char *file;

  while ((file = g_dir_read_name (files)))
    if (g_str_has_suffix (file, ".txt"))
      add_cases (folder, file);
  return g_test_run ();
}
