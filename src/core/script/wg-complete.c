/* Completes names and attributes at a prompt. */
#include "script/eval/wg-evaluator.h"
#include "script/syntax/wg-lexer.h"
#include "script/types/wg-types.h"
#include "script/wg-module.h"

static const char *
find_word_start (const char *text, const char *end)
{
  while (end > text && wg_lexer_is_name_character (g_utf8_get_char (g_utf8_prev_char (end)), FALSE))
    end = g_utf8_prev_char (end);
  return end;
}

/* Whether @line ends inside a string or a comment. */
static gboolean
is_in_text (const char *line)
{
  char quote = 0;

  for (const char *at = line; *at; at++)
    {
      if (quote && *at == '\\' && at[1])
        at++;
      else if (*at == quote)
        quote = 0;
      else if (!quote && (*at == '"' || *at == '\''))
        quote = *at;
      else if (!quote && *at == '#')
        return TRUE;
    }
  return quote != 0;
}

/* The value of the dotted name that ends at @end, if lookups alone can tell. */
static WgValue
find_owner (const char *text, const char *end)
{
  const char *start = find_word_start (text, end);
  g_autofree char *name = g_strndup (start, end - start);

  if (start == end || !wg_runtime_check_stack (NULL))
    return WG_NO_VALUE;
  if (start > text && start[-1] == '.')
    {
      g_auto (WgValue) owner = find_owner (text, start - 1);

      return owner.type ? wg_value_get_attribute (owner, name, NULL) : WG_NO_VALUE;
    }

  const WgGlobal *global = g_hash_table_lookup (wg_runtime_get_interpreter ()->globals, name);
  if (global && global->value.type)
    return wg_value_ref (global->value);
  return wg_value_ref (wg_module_lookup (wg_runtime_get_builtins (), name));
}

static void
add_all (GPtrArray *names, const char *const *words)
{
  for (; *words; words++)
    g_ptr_array_add (names, (void *) *words);
}

/* Whether @word comes right after a @keyword that begins @statement. */
static gboolean
follows (const char *word, const char *statement, const char *keyword)
{
  return g_str_has_prefix (statement, keyword) && word == statement + strlen (keyword);
}

static void
list_candidates (const char *line, const char *word, GPtrArray *names)
{
  const char *statement = line + strspn (line, " \t");

  if (word > line && word[-1] == '.')
    {
      g_auto (WgValue) owner = find_owner (line, word - 1);

      if (owner.type)
        wg_value_list_attributes (owner, names);
      else if (word - 1 > line && strchr (")]", word[-2]))
        wg_type_list_attributes (&wg_tensor_type, names); /* the likeliest result of a call */
    }
  else if (follows (word, statement, "import ") || follows (word, statement, "from "))
    add_all (names, wg_module_names);
  else if (!g_ascii_isdigit (*word))
    {
      add_all (names, wg_lexer_keywords);
      wg_runtime_list_names (names);
    }
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

char **
wg_interpreter_complete (WgInterpreter *self, const char *before_cursor, int *n_replaced)
{
  WgInterpreter *previous = wg_runtime_enter (self);
  g_autofree char *text = g_utf8_make_valid (before_cursor, -1);
  const char *line = strrchr (text, '\n') ? strrchr (text, '\n') + 1 : text;
  const char *word = find_word_start (line, line + strlen (line));
  const char *last = "";
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GStrvBuilder) matches = g_strv_builder_new ();

  if (!is_in_text (line))
    list_candidates (line, word, names);
  g_ptr_array_sort (names, compare_names);
  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];
      gboolean is_hidden = *name == '_' && *word == '\0';

      if (g_str_has_prefix (name, word) && !is_hidden && strcmp (name, last) != 0)
        {
          g_strv_builder_add (matches, name);
          last = name;
        }
    }
  *n_replaced = strlen (word);
  wg_runtime_enter (previous);
  return g_strv_builder_end (matches);
}
