/* libedit's readline interface. It is opened at run time, so that no other command needs it. */
#include "cli/wg-line-editor.h"
#include "base/wg-saver.h"

#include <gmodule.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define HISTORY_LINES 1000

static struct
{
  char *(*readline) (const char *prompt);
  int (*add_history) (const char *line);
  int (*read_history) (const char *path);
  int (*write_history) (const char *path);
  void (*stifle_history) (int lines);
  void (*using_history) (void);
  char **(**completer) (const char *word, int start, int end);
  const char **word_breaks;
  char **line;
  int *append_character;
  int *completion_over;
} edit;

static WgCompleteFunc complete_word;

static char *
dup_history_path (void)
{
  return g_build_filename (g_get_user_state_dir (), "warpglass", "prompt-history", NULL);
}

/* What replaces the word, and then the choices. libedit frees them with free(), as GLib does. */
static char **
complete_at (const char *word, int start, int end)
{
  g_autofree char *before = g_strndup (*edit.line, end);
  g_autoptr (GStrvBuilder) matches = g_strv_builder_new ();
  int n_replaced;

  *edit.completion_over = TRUE;
  *edit.append_character = '\0';
  if (before[strspn (before, " ")] == '\0')
    return g_strsplit ("    ", "\n", 1);

  g_auto (GStrv) words = complete_word (before, &n_replaced);
  guint count = g_strv_length (words);
  size_t common = 0;
  if (count == 0 || n_replaced != (int) strlen (word))
    return NULL;
  while (words[0][common] && words[0][common] == words[count - 1][common])
    common++;

  g_autofree char *prefix = g_strndup (words[0], common);
  g_strv_builder_add (matches, prefix);
  if (count > 1)
    g_strv_builder_addv (matches, (const char **) words);
  return g_strv_builder_end (matches);
}

static gboolean
load_library (void)
{
  const struct
  {
    const char *name;
    void *address;
  } symbols[] = {
    { "add_history", &edit.add_history },
    { "read_history", &edit.read_history },
    { "write_history", &edit.write_history },
    { "stifle_history", &edit.stifle_history },
    { "using_history", &edit.using_history },
    { "rl_attempted_completion_function", &edit.completer },
    { "rl_basic_word_break_characters", &edit.word_breaks },
    { "rl_line_buffer", &edit.line },
    { "rl_completion_append_character", &edit.append_character },
    { "rl_attempted_completion_over", &edit.completion_over },
    { "readline", &edit.readline },
  };
  GModule *module = g_module_open ("libedit.so.2", G_MODULE_BIND_LOCAL);

  if (module == NULL)
    module = g_module_open ("libedit.so.0", G_MODULE_BIND_LOCAL);
  for (size_t i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (module == NULL || !g_module_symbol (module, symbols[i].name, symbols[i].address))
      return FALSE;
  return TRUE;
}

void
wg_line_editor_open (WgCompleteFunc complete)
{
  g_autofree char *path = dup_history_path ();

  if (!load_library ())
    return;
  complete_word = complete;
  *edit.completer = complete_at;
  *edit.word_breaks = " \t\n!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~";
  edit.using_history ();
  edit.stifle_history (HISTORY_LINES);
  edit.read_history (path);
}

/* libedit empties its file before it writes, and ignores a full disk, so it gets one in memory. */
void
wg_line_editor_close (void)
{
  g_autofree char *path = dup_history_path (), *folder = g_path_get_dirname (path);
  int fd = edit.readline != NULL ? memfd_create ("history", MFD_CLOEXEC) : -1;
  g_autofree char *in_memory = g_strdup_printf ("/proc/self/fd/%d", fd), *text = NULL;
  size_t length;

  if (fd < 0)
    return;
  if (edit.write_history (in_memory) == 0 && g_file_get_contents (in_memory, &text, &length, NULL)
      && g_mkdir_with_parents (folder, 0700) == 0)
    wg_save_bytes (path, text, length, NULL);
  close (fd);
}

static char *
read_plainly (const char *prompt)
{
  g_autofree char *line = NULL;
  size_t capacity = 0;

  fputs (prompt, stdout);
  fflush (stdout);
  clearerr (stdin);
  return getline (&line, &capacity, stdin) < 0 ? NULL : g_strndup (line, strcspn (line, "\n"));
}

char *
wg_line_editor_read (const char *prompt)
{
  if (edit.readline == NULL)
    return read_plainly (prompt);

  char *line = edit.readline (prompt);
  if (line && line[strspn (line, " \t")])
    edit.add_history (line);
  return line;
}
