/* Names a benchmark's output files, so that no two runs or ranks write to the same one. */
#include "cli/wg-bench-names.h"

#include "base/wg-saver.h"
#include "base/wg-text.h"
#include "bench/wg-launcher.h"
#include "cli/wg-cli-results.h"

static void
insert_before_extension (GString *path, const char *text)
{
  g_string_insert (path, strrchr (path->str, '.') - path->str, text);
}

char *
wg_bench_name_output (const WgResults *run, const char *pattern, GError **error)
{
  g_autoptr (GString) path = g_string_new (pattern);
  g_autofree char *shown = wg_text_printable (pattern);
  g_autofree char *host = g_strdelimit (g_strdup (run->host), "/", '_');
  g_autofree char *rank = g_strdup_printf ("%d", MAX (run->rank, 0));
  gboolean has_rank = strstr (pattern, "{rank}") != NULL;
  gboolean has_host = strstr (pattern, "{host}") != NULL;

  if (!wg_results_can_save_as (pattern) && !wg_export_is_picture (pattern))
    return wg_fail_null (
        error, WG_ERROR_USAGE,
        _ ("An output must end in .jsonl, .csv, .png, .svg or .pdf, and “%s” does not."), shown);
  if (!has_rank && !has_host && run->rank > 0)
    return wg_fail_null (error, WG_ERROR_USAGE,
                         _ ("Every rank would write to “%s”. Put {rank} in its name."), shown);
  if (!has_rank && has_host && wg_launcher_may_share_host ())
    {
      insert_before_extension (path, "-{rank}");
      if (run->rank == 0)
        wg_cli_notice (_ ("Ranks may share a host, so each adds its number to “%s”."), shown);
    }
  g_string_replace (path, "{rank}", rank, 0);
  g_string_replace (path, "{host}", host, 0);

  g_autofree char *folder = g_path_get_dirname (path->str);

  /* The ranks of a job cannot each be asked to make their folder first. */
  if (has_rank || has_host)
    g_mkdir_with_parents (folder, 0777);

  g_autoptr (WgSaver) trial = wg_saver_new (path->str, error);

  return trial != NULL ? g_strdup (path->str) : NULL;
}

char *
wg_bench_name_partial (const char *path)
{
  GString *partial = g_string_new (path);

  insert_before_extension (partial, ".partial");
  return g_string_free (partial, FALSE);
}
