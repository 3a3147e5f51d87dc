/* Completes names and attributes at a prompt. */
#include "script/eval/wg-machine.h"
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

static gboolean
is_in_text (const char *line)
{
  char quote = 0;

  for (; *line && (quote || *line != '#'); line++)
    if (quote && *line == '\\' && line[1])
      line++;
    else if (quote ? *line == quote : *line == '"' || *line == '\'')
      quote = quote ? 0 : *line;
  return quote || *line == '#';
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

  const WgGlobal *global = g_hash_table_lookup (wg_machine_get ()->globals, name);
  if (global && global->value.type)
    return wg_value_ref (global->value);
  return wg_value_ref (wg_module_lookup (wg_machine_import ("builtins", NULL).pointer, name));
}

static void
add_all (GPtrArray *names, const char *const *words)
{
  for (; *words; words++)
    g_ptr_array_add (names, (void *) *words);
}

static void
list_candidates (WgInterpreter *self, const char *line, const char *word, GPtrArray *names)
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
  else if ((g_str_has_prefix (statement, "import ") && word == statement + 7)
           || (g_str_has_prefix (statement, "from ") && word == statement + 5))
    add_all (names, wg_module_names);
  else if (!g_ascii_isdigit (*word))
    {
      add_all (names, wg_lexer_keywords);
      wg_module_list (wg_machine_import ("builtins", NULL).pointer, names);
      for (guint i = 0; i < self->in_order->len; i++)
        if (((WgGlobal *) self->in_order->pdata[i])->value.type)
          g_ptr_array_add (names, ((WgGlobal *) self->in_order->pdata[i])->name);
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
  WgInterpreter *previous = wg_machine_enter (self);
  g_autofree char *text = g_utf8_make_valid (before_cursor, -1);
  const char *line = strrchr (text, '\n') ? strrchr (text, '\n') + 1 : text;
  const char *word = find_word_start (line, line + strlen (line));
  const char *last = "";
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GStrvBuilder) matches = g_strv_builder_new ();

  if (!is_in_text (line))
    list_candidates (self, line, word, names);
  g_ptr_array_sort (names, compare_names);
  for (guint i = 0; i < names->len; i++)
    {
      const char *name = names->pdata[i];

      if (g_str_has_prefix (name, word) && (*name != '_' || *word) && strcmp (name, last) != 0)
        g_strv_builder_add (matches, last = name);
    }
  *n_replaced = strlen (word);
  wg_machine_enter (previous);
  return g_strv_builder_end (matches);
}
