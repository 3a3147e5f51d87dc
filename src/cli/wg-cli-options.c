/* Parses a command's options and answers --help. */
#include <stdio.h>
#include <string.h>

#include "base/wg-text.h"
#include "cli/wg-cli.h"

static char *
describe_examples (const WgCommand *command)
{
  g_auto (GStrv) lines = g_strsplit (command->examples, "\n", -1);
  GString *text = g_string_new (_ ("Examples:"));

  for (char **line = lines; *line != NULL; line++)
    if (**line != '\0')
      g_string_append_printf (text, "\n  %s", *line);
  return g_string_free (text, FALSE);
}

/* The option that the first unknown one in @argv is close to, or NULL. */
static char *
suggest_option (const GOptionEntry *entries, char **argv)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (; entries != NULL && entries->long_name != NULL; entries++)
    g_ptr_array_add (names, (char *) entries->long_name);
  g_ptr_array_add (names, (char *) "help");
  g_ptr_array_add (names, NULL);

  for (; *argv != NULL; argv++)
    {
      const char *const *choices = (const char *const *) names->pdata;
      const char *start = *argv + strspn (*argv, "-");
      g_autofree char *typed = g_strndup (start, strcspn (start, "="));
      gboolean known = start - *argv == 2 && g_strv_contains (choices, typed);

      if (start > *argv && strlen (typed) > 1 && !known)
        return g_strdup (wg_text_suggest (typed, choices));
    }
  return NULL;
}

static void
explain_bad_option (const WgCommand *command, const GOptionEntry *entries, char **argv,
                    const GError *error)
{
  g_autofree char *suggestion = NULL;

  if (g_error_matches (error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
    suggestion = suggest_option (entries, argv);
  if (suggestion != NULL)
    wg_cli_notice (_ ("%s. Did you mean --%s?"), error->message, suggestion);
  else
    wg_cli_notice (_ ("%s. See “warpglass-cli %s --help”."), error->message, command->name);
}

/* Every command names its files with -o, as one name or as a list of them. */
static gboolean
has_output (const GOptionEntry *entries)
{
  for (; entries != NULL && entries->long_name != NULL; entries++)
    {
      if (entries->short_name != 'o')
        continue;
      if (entries->arg == G_OPTION_ARG_FILENAME_ARRAY)
        return *(char ***) entries->arg_data != NULL;
      return *(char **) entries->arg_data != NULL;
    }
  return FALSE;
}

char **
wg_cli_parse (const WgCommand *command, const GOptionEntry *entries, int least, int most,
              char **argv)
{
  g_autofree char *program = g_strconcat ("warpglass-cli ", command->name, NULL);
  g_autofree char *examples = describe_examples (command);
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) words = g_strdupv (argv);
  g_auto (GStrv) rest = NULL;
  g_autoptr (GError) error = NULL;
  const GOptionEntry remaining[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest, NULL, command->arguments },
    { NULL },
  };
  int count;

  g_set_prgname (program);
  g_option_context_set_summary (context, _ (command->summary));
  g_option_context_set_description (context, examples);
  if (entries != NULL)
    g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  g_option_context_add_main_entries (context, remaining, NULL);
  if (!g_option_context_parse_strv (context, &words, &error))
    {
      explain_bad_option (command, entries, argv, error);
      return NULL;
    }
  if (has_output (entries))
    wg_cli_streams_expect_files ();

  if (rest == NULL)
    rest = g_new0 (char *, 1);
  count = (int) g_strv_length (rest);
  if (count < least)
    {
      wg_cli_notice (_ ("An argument is missing. Usage: %s %s"), program, command->arguments);
      return NULL;
    }
  if (most >= 0 && count > most)
    {
      wg_cli_notice (_ ("Unexpected argument “%s”. See “%s --help”."), rest[most], program);
      return NULL;
    }
  return g_steal_pointer (&rest);
}
