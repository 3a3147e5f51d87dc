/* Finds Warpglass's other parts from the running program. */
#include "base/wg-paths.h"

#include <glib/gi18n-lib.h>
#include <locale.h>

#include "wg-config.h"

/* The folder of the running program. In a bundle, the running program is the dynamic loader, which
 * also lies one folder below the prefix. */
static char *
find_program_folder (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);

  return g_path_get_dirname (program != NULL ? program : ".");
}

/* The path @folder/@up/@relative, or @relative itself if that is absolute. NULL if nothing is
 * there. */
static char *
find_existing (const char *folder, const char *up, const char *relative)
{
  g_autofree char *joined = g_path_is_absolute (relative)
                                ? g_strdup (relative)
                                : g_build_filename (folder, up, relative, NULL);

  return g_file_test (joined, G_FILE_TEST_EXISTS) ? g_canonicalize_filename (joined, NULL) : NULL;
}

char *
wg_paths_find (const char *installed, const char *built)
{
  static const char *const build_roots[] = { "../..", ".." };
  g_autofree char *folder = find_program_folder ();

  for (size_t i = 0; i < G_N_ELEMENTS (build_roots); i++)
    {
      g_autofree char *marker = find_existing (folder, build_roots[i], "meson-private");

      if (marker != NULL)
        return find_existing (folder, build_roots[i], built);
    }
  return find_existing (folder, "..", installed);
}

char *
wg_paths_find_module (const char *name)
{
  g_autofree char *upper = g_ascii_strup (name, -1);
  g_autofree char *variable = g_strdup_printf ("WARPGLASS_%s_MODULE", upper);
  g_autofree char *installed = g_strdup_printf (WG_MODULEDIR "/libwarpglass-%s.so", name);
  g_autofree char *built = g_strdup_printf ("src/%s/libwarpglass-%s.so", name, name);
  const char *chosen = g_getenv (variable);

  if (chosen != NULL)
    return chosen[0] != '\0' ? g_canonicalize_filename (chosen, NULL) : NULL;
  return wg_paths_find (installed, built);
}

char *
wg_paths_find_cli (void)
{
  const char *chosen = g_getenv ("WARPGLASS_CLI");

  if (chosen != NULL && chosen[0] != '\0')
    return g_strdup (chosen);
  return wg_paths_find (WG_BINDIR "/warpglass-cli", "src/cli/warpglass-cli");
}

void
wg_paths_init_locale (void)
{
  g_autofree char *catalogues = wg_paths_find (WG_LOCALEDIR, "po");

  setlocale (LC_ALL, "");
  /* Figures are copied into code and papers, so they read the same in every locale. */
  setlocale (LC_NUMERIC, "C");
  if (catalogues != NULL)
    bindtextdomain (GETTEXT_PACKAGE, catalogues);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
