/* Holds every op to finite differences, to the other device and to its documentation, and fails
 * each of its allocations in turn. data/ops has the expressions and the checks. */
#include "device/wg-pool.h"
#include "script/torch/wg-signature.h"
#include "script/wg-interpreter.h"
#include "support/wg-test.h"
#include "tensor/wg-storage.h"

static char *
read_source (const char *relative)
{
  char *text = NULL;

  g_assert_true (g_file_get_contents (wg_test_source_path (relative), &text, NULL, NULL));
  return text;
}

static void
ignore_output (const char *text, size_t length, gboolean is_notice, void *user_data)
{
}

static void
run (WgInterpreter *interpreter, const char *script)
{
  g_autoptr (WgScriptError) error = wg_interpreter_run (interpreter, script, -1, WG_RUN_SCRIPT);

  if (error)
    g_test_fail_printf ("%s: line %d: %s", script, error->line, error->message);
}

/* An interpreter that has the checks, and the expression as the function f. */
static WgInterpreter *
interpreter_for (const char *expression)
{
  WgInterpreter *interpreter = wg_interpreter_new (ignore_output, NULL);
  g_autofree char *checks = read_source ("data/ops/checks.py");
  g_autofree char *definition = g_strconcat ("f = lambda X: ", expression, NULL);

  g_test_message ("%s", expression);
  run (interpreter, checks);
  run (interpreter, definition);
  return interpreter;
}

static void
test_gradient (const void *expression)
{
  g_autoptr (WgInterpreter) interpreter = interpreter_for (expression);

  run (interpreter, "check_gradient(f)");
  run (interpreter, "check_second_gradient(f)");
  run (interpreter, "check_strides(f)");
}

static void
test_on_gpu (const void *expression)
{
  g_autoptr (WgInterpreter) interpreter = NULL;

  if (!wg_test_simulate_gpus ("A100"))
    return;
  interpreter = interpreter_for (expression);
  run (interpreter, "expected = run_both_ways(f)\nI = I.cuda()");
  wg_interpreter_set_default_device (interpreter, wg_device_get_gpu (0));
  run (interpreter, "check_against(f, expected)");
}

static int64_t
used_bytes (void)
{
  WgPoolStats stats;

  wg_pool_get_stats (wg_device_cpu (), &stats);
  return stats.used_bytes;
}

static void
fail_each_allocation (const char *expression, const char *script)
{
  g_autoptr (WgInterpreter) interpreter = interpreter_for (expression);
  int64_t before = used_bytes ();

  for (int successes = 0;; successes++)
    {
      g_autoptr (WgScriptError) error = NULL;

      wg_pool_fail_after (successes);
      error = wg_interpreter_run (interpreter, script, -1, WG_RUN_SCRIPT);
      g_assert_cmpint (used_bytes (), ==, before);
      if (wg_pool_fail_after (-1))
        {
          g_assert_null (error);
          break;
        }
      g_assert_nonnull (error);
      g_assert_true (g_str_has_suffix (error->kind, "MemoryError"));
      wg_assert_contains (error->message, "cannot allocate");
    }
}

static void
test_exhaustion (const void *expression)
{
  fail_each_allocation (expression, "run_both_ways(f)");
}

static void
test_plain_exhaustion (const void *expression)
{
  g_autofree char *tuple = g_strconcat ("(", expression, ")", NULL);

  fail_each_allocation (tuple, "f(sample(torch.float32))");
}

static void
add_expected_name (GHashTable *names, const char *name, gboolean in_place)
{
  g_hash_table_add (names, g_strconcat (name, in_place ? "_" : "", NULL));
}

/* The page lists each name in backquotes, and `add(_)` stands for add and add_. */
static void
test_documented (void)
{
  g_autofree char *page = read_source ("../docs/operations.md");
  g_autoptr (GHashTable) offered = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GRegex) quoted = g_regex_new ("`(\\w+)(\\(_\\))?`", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  char *list = strstr (page, "## The list");
  GHashTableIter names;
  void *name;

  for (int i = 0; wg_binding_tables[i]; i++)
    for (const WgBinding *binding = wg_binding_tables[i]; binding->names; binding++)
      {
        g_auto (GStrv) aliases = g_strsplit (binding->names, " ", -1);

        for (char **alias = aliases; *alias; alias++)
          {
            add_expected_name (offered, *alias, binding->forms & WG_IN_PLACE);
            add_expected_name (offered, *alias, !(binding->forms & (WG_IN_PLACE - 1)));
          }
      }
  for (const WgNativeProperty *property = wg_tensor_properties; property->name; property++)
    add_expected_name (offered, property->name, FALSE);

  g_assert_nonnull (list);
  *strstr (list, "\n## ") = '\0';
  for (g_regex_match (quoted, list, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *word = g_match_info_fetch (match, 1);

      add_expected_name (listed, word, FALSE);
      add_expected_name (listed, word, g_match_info_get_match_count (match) > 2);
    }
  for (g_hash_table_iter_init (&names, offered); g_hash_table_iter_next (&names, &name, NULL);)
    if (!g_hash_table_remove (listed, name))
      g_test_fail_printf ("%s is not in docs/operations.md", (char *) name);
  for (g_hash_table_iter_init (&names, listed); g_hash_table_iter_next (&names, &name, NULL);)
    g_test_fail_printf ("%s is in docs/operations.md, but not in the table", (char *) name);
}

/* Fails if the row's signature lacks a place for one of the binding's names, or has the name in
 * another place. Returns whether it spells every name as the binding does. */
static gboolean
check_argument_order (const WgBinding *binding, const WgSignature *signature)
{
  g_auto (GStrv) names = g_strsplit (binding->run->argument_names, ", ", -1);
  gboolean is_spelled_alike = TRUE;

  for (int i = 0; names[i]; i++)
    {
      const char *parameter = wg_signature_get_name (signature, i);

      if (g_strcmp0 (parameter, names[i]) == 0)
        continue;
      is_spelled_alike = FALSE;
      if (parameter == NULL)
        g_test_fail_printf ("%s has no parameter for '%s'", binding->names, names[i]);
      for (int at = 0; wg_signature_get_name (signature, at); at++)
        if (strcmp (wg_signature_get_name (signature, at), names[i]) == 0)
          g_test_fail_printf ("%s has '%s' in another place than its binding", binding->names,
                              names[i]);
    }
  return is_spelled_alike;
}

static void
test_argument_names (void)
{
  g_autoptr (GHashTable) confirmed = g_hash_table_new (NULL, NULL);

  for (int i = 0; wg_binding_tables[i]; i++)
    for (const WgBinding *binding = wg_binding_tables[i]; binding->names; binding++)
      {
        g_autofree WgSignature *signature = wg_signature_parse (binding->signature);

        if (check_argument_order (binding, signature))
          g_hash_table_add (confirmed, (void *) binding->run);
      }

  for (int i = 0; wg_binding_tables[i]; i++)
    for (const WgBinding *binding = wg_binding_tables[i]; binding->names; binding++)
      if (!g_hash_table_contains (confirmed, binding->run))
        g_test_fail_printf ("No signature of %s starts with %s", binding->names,
                            binding->run->argument_names);
}

/* A test for each line of a file of expressions. */
static void
add_tests (const char *kind, const char *file, GTestDataFunc func)
{
  g_autofree char *text = read_source (file);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (int i = 0; lines[i]; i++)
    if (lines[i][0] && lines[i][0] != '#')
      {
        g_autofree char *path = g_strdup_printf ("/ops/%s/line-%d", kind, i + 1);

        g_test_add_data_func_full (path, g_strdup (lines[i]), func, g_free);
      }
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  wg_storage_always_use_pool ();
  g_test_set_nonfatal_assertions ();
  add_tests ("gpu", "data/ops/expressions.txt", test_on_gpu);
  add_tests ("gradient", "data/ops/expressions.txt", test_gradient);
  add_tests ("exhaustion", "data/ops/expressions.txt", test_exhaustion);
  add_tests ("plain-exhaustion", "data/ops/plain-expressions.txt", test_plain_exhaustion);
  g_test_add_func ("/ops/documented", test_documented);
  g_test_add_func ("/ops/argument-names", test_argument_names);
  return g_test_run ();
}
