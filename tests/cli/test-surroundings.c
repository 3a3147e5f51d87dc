/* Every command in surroundings that are not the developer's: no home to write to, a full disk,
 * another locale, and names that are neither ASCII nor harmless. */
#include "support/wg-test.h"

#define BENCH "\"$cli\" bench add --sizes 4,8 --max-time 0.05"

/* Runs @script under sh -e in a new folder that holds t.csv and r.jsonl. $1 is @word. */
static WgTestRun *
run_script (const char *script, const char *word)
{
  static int count;
  g_autofree char *name = g_strdup_printf ("case-%d/t.csv", count++);
  g_autofree char *folder = g_path_get_dirname (wg_test_write (name, "1.5,2\n3,4.25\n", -1));
  g_autofree char *whole =
      g_strconcat ("cli=$1; cd \"$2\"; cp \"$3\" r.jsonl; shift 3\n", script, NULL);

  return wg_test_run (NULL, (const char *[]){ "sh", "-ec", whole, "sh",
                                              wg_test_build_path ("src/cli/warpglass-cli"), folder,
                                              wg_test_source_path ("data/results/version-1.jsonl"),
                                              word, NULL });
}

static WgTestRun *
succeed (const char *script, const char *word)
{
  WgTestRun *run = run_script (script, word);

  if (run->status != 0)
    g_error ("The script ended with %d: %s%s", run->status, run->out, run->err);
  return run;
}

/* Permissions do not bind root, but nobody can make a folder inside a file or in /proc. */
static void
test_no_home (const void *home)
{
  g_autoptr (WgTestRun) run = succeed (
      "unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME; export HOME=$1 TMPDIR=$1\n"
      "\"$cli\" devices -o report.md\n" BENCH " --name kept -o out.jsonl -o out.png\n"
      "\"$cli\" bench --history; \"$cli\" compare out.jsonl out.jsonl\n"
      "yes 1,2,3,4,5,6,7,8 | head -n 70000 > large.csv; \"$cli\" stats large.csv\n"
      "\"$cli\" heatmap t.csv -o t.pdf; echo 'print(6 * 7)' | \"$cli\" run",
      home);

  wg_assert_contains (run->err, "This run is not kept in the history");
  wg_assert_contains (run->out, "in 2 points");
  wg_assert_contains (run->out, "[70000, 8]");
  wg_assert_contains (run->out, "\n42\n");
}

/* A limit on the size of files stands in for a full disk. It is 0 blocks, except for a command that
 * starts threads: clang's OpenMP runtime needs two blocks of shared memory. */
static void
test_full_disk (void)
{
  static const struct
  {
    const char *output;
    const char *command;
    int status;
    int blocks;
  } saves[] = {
    { "old.npy", "\"$cli\" extract t.csv -o $1", .status = 2 },
    { "old.csv", "\"$cli\" extract t.csv -o $1", .status = 2 },
    { "old.png", "\"$cli\" heatmap t.csv -o $1", .status = 2 },
    { "old.svg", "\"$cli\" diff t.csv t.csv -o $1", .status = 2 },
    { "old.pdf", "\"$cli\" plot r.jsonl -o $1", .status = 2 },
    { "old.csv", "\"$cli\" plot r.jsonl -o $1", .status = 2 },
    { "old.png", "\"$cli\" compare r.jsonl r.jsonl -o $1", .status = 2 },
    { "old.md", "\"$cli\" devices -o $1", .status = 2 },
    { "old.jsonl", BENCH " -o $1", .status = 2 },
    { "old.png", BENCH " -o $1", .status = 2, .blocks = 2 },
    { "old.npy", "echo 'import numpy as np; np.save(\"old.npy\", np.ones(3))' | \"$cli\" run",
      .status = 1 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (saves); i++)
    {
      g_autofree char *script = g_strdup_printf (
          "echo old > $1; (ulimit -f %d; %s) > /dev/null || echo status $?; cat $1; ls -A",
          saves[i].blocks, saves[i].command);
      g_autofree char *expected = g_strdup_printf ("status %d\nold\n%s\nr.jsonl\nt.csv\n",
                                                   saves[i].status, saves[i].output);
      g_autofree char *message =
          g_strdup_printf ("%s”: File too large", strchr (saves[i].output, '.'));
      g_autoptr (WgTestRun) run = succeed (script, saves[i].output);

      g_assert_cmpstr (run->out, ==, expected);
      wg_assert_contains (run->err, message);
    }
}

/* This saves no PDF. cairo 1.16 leaks when it embeds a Chinese font, which would fail the run under
 * LeakSanitizer. */
static void
test_file_names (const void *locale)
{
  g_autofree char *script = g_strdup_printf (
      "export LC_ALL=%s; mkdir \"$1\"; n=$1/$1; cp t.csv \"$n.csv\"\n"
      "\"$cli\" extract \"$n.csv\" -o \"$n.npy\"; \"$cli\" info \"$n.npy\"; \"$cli\" stats \"$1\"\n"
      "\"$cli\" heatmap \"$n.npy\" -o \"$n.png\"; \"$cli\" diff \"$n.npy\" \"$n.csv\" -o \"$n.svg\"\n"
      "\"$cli\" devices -o \"$n.md\"; echo 'print(1)' > \"$n.py\"; \"$cli\" run \"$n.py\"\n"
      "%s --name \"$1\" -o \"$n.jsonl\"; \"$cli\" compare \"@$1\" \"$n.jsonl\"\n"
      "\"$cli\" bench --history; \"$cli\" bench --history --json; \"$cli\" bench --forget \"$1\"\n"
      "\"$cli\" plot \"$1\" r.jsonl --title \"$1\" -o \"$n.chart.png\"\n"
      "\"$cli\" compare r.jsonl \"$n.jsonl\" --json || test $? = 1\n"
      "\"$cli\" compare r.jsonl \"$n.jsonl\" || test $? = 1\n"
      "for command in info stats run compare; do\n"
      "  status=0; \"$cli\" $command \"$n.absent\" || status=$?; test $status = 2\n"
      "done\n"
      "for kind in npy png svg md jsonl chart.png; do test -s \"$n.$kind\"; done",
      (const char *) locale, BENCH);
  g_autoptr (WgTestRun) run = succeed (script, "张量 caf\xe9 <b>%s\033[31m");

  g_assert_true (g_utf8_validate (run->out, -1, NULL) && g_utf8_validate (run->err, -1, NULL));
  g_assert_null (strchr (run->out, '\033'));
  g_assert_null (strchr (run->err, '\033'));
  wg_assert_contains (run->out, "张量 caf� <b>%s\\x1b[31m");
  wg_assert_contains (run->err, "张量 caf� <b>%s\\x1b[31m.absent");
}

static void
test_names_in_exports (void)
{
  g_autoptr (WgTestRun) run = succeed (
      "printf 'variant,size,seconds\\n=1+1,8,1\\n<b>&amp;,8,2\\n\"@a,\"\"b\",8,3\\n' > own.csv\n"
      "\"$cli\" plot own.csv --title \"$1\" -o out.csv -o chart.svg; cp t.csv \"$1.csv\"\n"
      "\"$cli\" heatmap \"$1.csv\" -o map.svg; \"$cli\" diff \"$1.csv\" t.csv -o diff.svg > /dev/null\n"
      "\"$cli\" compare own.csv own.csv -o fleet.svg > /dev/null\n"
      "cat out.csv; if grep -l '<b>\\|<script' chart.svg map.svg diff.svg fleet.svg; then exit 1; fi",
      "<script><b>");

  wg_assert_contains (run->out, ",\"'=1+1\",");
  wg_assert_contains (run->out, ",\"<b>&amp;\",");
  wg_assert_contains (run->out, ",\"'@a,\"\"b\",");
  /* Pango warns of markup that it cannot parse, and of bytes that are not UTF-8. */
  g_assert_cmpstr (run->err, ==, "");
}

/* cairo gives up at a character that XML forbids, and leaves the picture unfinished. */
static void
test_noncharacters_in_pictures (void)
{
  g_autoptr (WgTestRun) run = succeed (
      "printf 'variant,size,ms\\n%s,8,1\\n%s,16,2\\n' \"$1\" \"$1\" > own.csv; cp t.csv \"$1.csv\"\n"
      "\"$cli\" plot own.csv --title \"$1\" -o chart.svg -o chart.pdf\n"
      "\"$cli\" heatmap \"$1.csv\" -o map.svg; tail -q -n 1 chart.svg map.svg\n"
      "if grep -F \"$1\" chart.svg map.svg; then exit 1; fi",
      "a\xef\xbf\xbf\xef\xbf\xbe\xef\xb7\x90\xf0\x9f\xbf\xbf\x1f");

  g_assert_cmpstr (run->out, ==, "</svg>\n</svg>\n");
  g_assert_cmpstr (run->err, ==, "");
}

static void
test_comma_locale (void)
{
  g_autoptr (WgTestRun) run = run_script (
      "localedef -i de_DE -f ISO-8859-1 ./de_DE || exit 77; export LOCPATH=$PWD LC_ALL=de_DE\n"
      "test \"$(locale decimal_point)\" = ,; printf '1,5;2\\n3;4,25\\n' > german.csv\n"
      "\"$cli\" diff german.csv t.csv --atol 0.5; \"$cli\" stats german.csv\n"
      "\"$cli\" extract german.csv -o out.csv; cat out.csv\n"
      "printf 'Variant;Size;ms\\nmine;8;0,25\\n' > own.csv; \"$cli\" plot own.csv -o out.csv; cat out.csv\n"
      "\"$cli\" devices --watch --count 1 --interval 0.01 > /dev/null\n" BENCH
      " --range=-0.5,0.5 --json\n"
      "echo 'print(torch.tensor([0.5]), f\"{2.5:.2f}\")' | \"$cli\" run",
      NULL);

  if (run->status == 77)
    {
      g_test_skip ("The sources of the de_DE locale are not installed");
      return;
    }
  g_assert_cmpstr (run->err, ==, "");
  g_assert_cmpint (run->status, ==, 0);
  wg_assert_contains (run->out, "All elements are equal.");
  wg_assert_contains (run->out, "1.5  4.25  2.6875");
  wg_assert_contains (run->out, "1.5,2.0\n3.0,4.25\n");
  wg_assert_contains (run->out, ",0.00025,");
  wg_assert_contains (run->out, "\"input_low\": -0.5");
  wg_assert_contains (run->out, "tensor([0.5000]) 2.50");
}

static void
test_few_descriptors (void)
{
  g_autoptr (WgTestRun) run = succeed (
      "mkdir layers; \"$cli\" extract t.csv -o t.npy; for i in $(seq 40); do cp t.npy layers/$i.npy; done\n"
      "ulimit -Sn 32; \"$cli\" diff layers layers",
      NULL);

  wg_assert_contains (run->out, "Tensors that match: 40.");
}

static void
test_output_is_an_input (void)
{
  static const char *const cases[] = {
    "own.csv -o own.csv",     "own.csv -o ./runs/../own.csv",
    "own.csv -o soft.csv",    "soft.csv -o own.csv",
    "own.csv -o hard.csv",    "runs -o runs/r.jsonl",
    "@kept -o history.jsonl", "r.jsonl own.csv -o new.svg -o own.csv",
  };
  g_autoptr (GString) script = g_string_new (
      "printf 'variant,size,ms\\nmine,8,1\\n' > own.csv; ln -s own.csv soft.csv; ln own.csv hard.csv\n"
      "export XDG_DATA_HOME=$PWD; mkdir runs; cp r.jsonl runs\n" BENCH " --name kept > /dev/null\n"
      "ln -s warpglass/history/*.jsonl history.jsonl; before=$(cksum *.* runs/*)\n");

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    g_string_append_printf (script, "\"$cli\" plot %s 2>&1 | grep 'would replace the input'\n",
                            cases[i]);
  g_string_append (script, "test \"$before\" = \"$(cksum *.* runs/*)\"\n"
                           "\"$cli\" plot own.csv -o own.csv || echo status $?");

  g_autoptr (WgTestRun) run = succeed (script->str, NULL);

  wg_assert_contains (run->out, "status 2");
}

/* Descriptor 4 is then a pipe whose reader has left, as after `| head`. */
#define BREAK_PIPE "mkfifo pipe; exec 3<> pipe 4> pipe 3<&-\n"

static void
test_closed_output_keeps_files (void)
{
  static const char *const commands[] = {
    "\"$cli\" compare r.jsonl r.jsonl --json -o out.png",
    "\"$cli\" diff t.csv t.csv --json -o out.png",
    "\"$cli\" devices --json -o out.md",
    BENCH " -o out.png",
    BENCH " --json -o out.png",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autofree char *script = g_strdup_printf (
          BREAK_PIPE "%s >&4 2> messages || test $? = 1; test -s out.*; cat messages", commands[i]);
      g_autoptr (WgTestRun) run = succeed (script, NULL);

      g_assert_cmpstr (run->out, ==, "");
    }
}

static void
test_closed_output_ends_printing (void)
{
  g_autoptr (WgTestRun) run =
      succeed (BREAK_PIPE "trap '' PIPE; echo 'while True: print(1)' > endless.py\n"
                          "\"$cli\" devices --watch >&4 || echo $?\n"
                          "\"$cli\" run endless.py >&4 || echo $?\n"
                          "\"$cli\" serve >&4 || echo $?\n" BENCH " >&4 || echo $?",
               NULL);

  /* The shell reports a death by SIGPIPE as 141. */
  g_assert_cmpstr (run->out, ==, "141\n141\n141\n141\n");
  g_assert_cmpstr (run->err, ==, "");
}

static void
test_absent_output (void)
{
  g_autoptr (WgTestRun) run =
      succeed (BENCH " -o out.jsonl >&- || echo $?; grep -v '^{' out.jsonl || true", NULL);

  g_assert_cmpstr (run->out, ==, "2\n");
  wg_assert_contains (run->err, "Cannot write the output");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_data_func ("/surroundings/home/impossible", "/dev/null/home", test_no_home);
  g_test_add_data_func ("/surroundings/home/read-only", "/proc", test_no_home);
  g_test_add_func ("/surroundings/full-disk", test_full_disk);
  g_test_add_data_func ("/surroundings/file-names/utf-8", "C.UTF-8", test_file_names);
  g_test_add_data_func ("/surroundings/file-names/ascii", "C", test_file_names);
  g_test_add_func ("/surroundings/names-in-exports", test_names_in_exports);
  g_test_add_func ("/surroundings/noncharacters", test_noncharacters_in_pictures);
  g_test_add_func ("/surroundings/comma-locale", test_comma_locale);
  g_test_add_func ("/surroundings/few-descriptors", test_few_descriptors);
  g_test_add_func ("/surroundings/output-is-an-input", test_output_is_an_input);
  g_test_add_func ("/surroundings/closed-output/keeps-files", test_closed_output_keeps_files);
  g_test_add_func ("/surroundings/closed-output/ends-printing", test_closed_output_ends_printing);
  g_test_add_func ("/surroundings/closed-output/absent", test_absent_output);
  return g_test_run ();
}
