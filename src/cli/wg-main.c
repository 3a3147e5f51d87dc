/* warpglass-cli: picks the command. */
#include <locale.h>
#include <stdio.h>

#include "base/wg-paths.h"
#include "base/wg-text.h"
#include "cli/wg-cli.h"
#include "wg-config.h"

#define COMMAND_ADDRESS(name) &wg_command_##name,
#define COMMAND_NAME(name) #name,

static const WgCommand *const commands[] = { WG_COMMANDS (COMMAND_ADDRESS) };
static const char *const names[] = { WG_COMMANDS (COMMAND_NAME) "help", "--help", "--version",
                                     NULL };

static void
print_help (FILE *stream)
{
  fprintf (stream, "%s\n  warpglass-cli %s\n\n%s\n\n%s\n", _ ("Usage:"), _ ("COMMAND [OPTION…]"),
           _ ("Describes, benchmarks and checks CPUs and GPUs, and looks inside tensors."),
           _ ("Commands:"));
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-9s %s\n", commands[i]->name, _ (commands[i]->summary));
  fprintf (stream, "\n%s\n%s\n",
           _ ("“warpglass-cli COMMAND --help” gives a command’s options and examples."),
           _ ("Exit status: 0 all is well, 1 it found a problem, 2 it could not run."));
}

WgExit
wg_cli_run_command (int argc, char **argv)
{
  const char *suggestion;

  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[0], commands[i]->name))
      return commands[i]->run (argc, argv);

  suggestion = wg_text_suggest (argv[0], names);
  if (suggestion != NULL)
    return wg_cli_refuse (_ ("There is no command “%s”. Did you mean “%s”?"), argv[0], suggestion);
  return wg_cli_refuse (_ ("There is no command “%s”. “warpglass-cli --help” lists them."),
                        argv[0]);
}

static WgExit
dispatch (int argc, char **argv)
{
  static char help_option[] = "--help";

  if (argc < 2)
    {
      print_help (stderr);
      return WG_EXIT_CANNOT_RUN;
    }
  if (g_str_equal (argv[1], "help") && argc > 2)
    return wg_cli_run_command (2, (char *[]){ argv[2], help_option, NULL });
  if (g_strv_contains ((const char *const[]){ "help", "--help", "-h", NULL }, argv[1]))
    print_help (stdout);
  else if (g_str_equal (argv[1], "--version"))
    puts ("warpglass-cli " WG_VERSION);
  else
    return wg_cli_run_command (argc - 1, argv + 1);
  return WG_EXIT_OK;
}

/* Programs read JSON, so the reasons and remarks inside it must not follow the user's language. */
static gboolean
writes_json (char **argv)
{
  for (int i = 1; argv[i] != NULL; i++)
    {
      gboolean is_output = g_str_equal (argv[i - 1], "-o") || g_str_equal (argv[i - 1], "--output")
                           || g_str_has_prefix (argv[i], "--output=");
      gboolean names_json =
          wg_text_has_extension (argv[i], ".json") || wg_text_has_extension (argv[i], ".jsonl");

      if (g_str_equal (argv[i], "--json") || (is_output && names_json))
        return TRUE;
    }
  return FALSE;
}

static void
print_utf8 (const char *text)
{
  fputs (text, stdout);
}

static void
print_utf8_message (const char *text)
{
  fputs (text, stderr);
}

int
main (int argc, char **argv)
{
  wg_cli_streams_init ();
  wg_paths_init_locale ();
  if (writes_json (argv))
    setlocale (LC_MESSAGES, "C");
  g_set_prgname ("warpglass-cli");
  /* hwloc's plug-ins load X11 and GPU drivers, which the CPU's topology does not need. */
  g_setenv ("HWLOC_PLUGINS_PATH", "", FALSE);
  /* Batch jobs often run in the C locale, where GLib would turn names into question marks. */
  g_set_print_handler (print_utf8);
  g_set_printerr_handler (print_utf8_message);

  return wg_cli_streams_finish (dispatch (argc, argv));
}
