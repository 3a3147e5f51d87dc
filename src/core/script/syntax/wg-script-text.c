/* Decodes a script's bytes, and tidies what was pasted from a tutorial. */
#include "script/syntax/wg-script-text.h"

#include "base/wg-decoder.h"
#include "script/wg-value.h"

/* How far into a script a `coding:` comment is looked for. */
#define HEAD_BYTES 400

#define NO_BREAK_SPACE "\xc2\xa0"

/* The encoding that a `coding:` comment in the first two lines declares. NULL if there is none, or
 * if it is a form of Unicode. */
static char *
find_encoding (const char *bytes, size_t length)
{
  g_autofree char *head = g_strndup (bytes, MIN (length, HEAD_BYTES));
  g_autoptr (GRegex) comment = g_regex_new (
      "\\A(?:[ \\t]*(?:#[^\\n]*)?\\r?\\n)??[ \\t]*#[^\\n]*?coding[:=][ \\t]*([-\\w.]+)",
      G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (comment, head, 0, &match))
    return NULL;

  g_autofree char *name = g_match_info_fetch (match, 1);
  if (g_ascii_strncasecmp (name, "utf", strlen ("utf")) == 0)
    return NULL;

  /* iconv does not know Python's spelling "latin-1". */
  if (g_ascii_strncasecmp (name, "latin", strlen ("latin")) == 0 && g_str_has_suffix (name, "1"))
    return g_strdup ("ISO-8859-1");
  return g_steal_pointer (&name);
}

/* Gives NULL if nothing can be read. Otherwise, if @error is set, the text stops at the fault. An
 * invalid byte is refused and not replaced, since it would change what the script does. */
static GString *
decode (const char *bytes, size_t length, GError **error)
{
  g_autofree char *encoding = find_encoding (bytes, length);
  g_autofree char *converted = NULL;
  gboolean is_whole;

  if (encoding)
    {
      converted = g_convert (bytes, length, "UTF-8", encoding, NULL, &length, NULL);
      if (converted == NULL)
        {
          g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_SYNTAX,
                       _ ("the script cannot be read as %s"), encoding);
          return NULL;
        }
      bytes = converted;
    }

  GString *text = wg_decode_until_invalid (bytes, length, &is_whole, error);
  if (text == NULL)
    return NULL;
  if (strlen (text->str) < text->len)
    g_set_error_literal (error, WG_SCRIPT_ERROR, WG_RAISE_SYNTAX,
                         _ ("there is a NUL byte here; this does not look like a script"));
  else if (!is_whole)
    g_set_error_literal (error, WG_SCRIPT_ERROR, WG_RAISE_SYNTAX,
                         _ ("this is not UTF-8 text; save the script as UTF-8"));
  return text;
}

GString *
wg_script_text_decode (const char *bytes, size_t length, GError **error)
{
  GString *text = g_string_new (NULL);

  if (length > WG_SCRIPT_MAX_BYTES)
    {
      g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_SYNTAX, _ ("the script is longer than %d MiB"),
                   WG_SCRIPT_MAX_BYTES >> 20);
      return text;
    }

  g_autoptr (GString) decoded = decode (bytes, length, error);
  if (decoded == NULL)
    return text;

  /* Both \r\n and a lone \r become \n. */
  for (const char *at = decoded->str; *at; at++)
    if (*at != '\r')
      g_string_append_c (text, *at);
    else if (at[1] != '\n')
      g_string_append_c (text, '\n');
  return text;
}

/* How many more brackets a line of code opens than it closes. */
static int
count_opened (const char *line)
{
  char quote = 0;
  int opened = 0;

  for (const char *at = line; *at; at++)
    {
      if (quote && *at == '\\' && at[1])
        at++;
      else if (*at == quote)
        quote = 0;
      else if (quote)
        continue;
      else if (*at == '#')
        break;
      else if (*at == '"' || *at == '\'')
        quote = *at;
      else if (strchr ("([{", *at))
        opened++;
      else if (strchr (")]}", *at))
        opened--;
    }
  return opened;
}

/* Whether the text is a session with prompts. Only comments and a heading may come before the first
 * prompt, since an ordinary script may have a prompt inside a string. */
static gboolean
starts_with_prompt (char **lines, const GRegex *opener)
{
  g_autoptr (GRegex) preface = g_regex_new ("^\\s*(?:#|Examples?:*\\s*$|$)", 0, 0, NULL);

  while (*lines && g_regex_match (preface, *lines, 0, NULL))
    lines++;
  return *lines && g_regex_match (opener, *lines, 0, NULL);
}

static gboolean
strip_prompts (char **lines)
{
  g_autoptr (GRegex) opener = g_regex_new ("^\\s*(?:>>>|In \\[\\d+\\]:)(?:[ \\xa0]|$)", 0, 0, NULL);
  g_autoptr (GRegex) dots = g_regex_new ("^\\s*\\.\\.\\.:?(?:[ \\xa0]|$)", 0, 0, NULL);
  gboolean in_input = FALSE;
  int depth = 0;

  if (!starts_with_prompt (lines, opener))
    return FALSE;
  for (char **line = lines; *line; line++)
    {
      g_autoptr (GMatchInfo) opened = NULL;
      g_autoptr (GMatchInfo) continued = NULL;
      int end = 0;

      if (g_regex_match (opener, *line, 0, &opened))
        {
          in_input = TRUE;
          g_match_info_fetch_pos (opened, 0, NULL, &end);
        }
      else if (in_input && g_regex_match (dots, *line, 0, &continued))
        g_match_info_fetch_pos (continued, 0, NULL, &end);
      else if (depth <= 0)
        {
          /* A line without a prompt is output, unless a bracket is open: PyTorch's reference leaves
           * the dots out there. */
          in_input = FALSE;
          end = strlen (*line);
        }
      memmove (*line, *line + end, strlen (*line + end) + 1);
      depth += count_opened (*line);
    }
  return TRUE;
}

/* Web pages indent with no-break spaces. */
static void
repair_indentation (char *line)
{
  for (line += strspn (line, " \t"); g_str_has_prefix (line, NO_BREAK_SPACE);
       line += strspn (line, " \t"))
    {
      memmove (line, line + 1, strlen (line));
      *line = ' ';
    }
}

/* Removes the indentation of the first line of code from every line that has it. */
static void
dedent (char **lines)
{
  g_autofree char *margin = NULL;

  for (char **line = lines; *line; line++)
    {
      size_t width = strspn (*line, " \t");

      if (margin == NULL && (*line)[width] && (*line)[width] != '#')
        margin = g_strndup (*line, width);
      if (margin && g_str_has_prefix (*line, margin))
        memmove (*line, *line + strlen (margin), strlen (*line) - strlen (margin) + 1);
    }
}

gboolean
wg_script_text_clean_paste (GString *text)
{
  g_auto (GStrv) lines = g_strsplit (text->str, "\n", -1);
  gboolean prompts = strip_prompts (lines);

  for (char **line = lines; *line; line++)
    {
      /* Notebooks begin with these, which only set Python up. */
      if (g_str_has_prefix (*line, "%matplotlib ") || g_str_has_prefix (*line, "!pip ")
          || g_str_has_prefix (*line, "%pip "))
        **line = '\0';
      repair_indentation (*line);
    }
  dedent (lines);

  g_autofree char *joined = g_strjoinv ("\n", lines);
  g_string_assign (text, joined);
  return prompts;
}

static const char *
find_line_start (const char *text, int offset)
{
  const char *newline = memrchr (text, '\n', offset);

  return newline ? newline + 1 : text;
}

void
wg_script_text_locate (const char *text, int offset, int *line, int *column)
{
  const char *start = find_line_start (text, offset);

  *line = 1;
  for (const char *at = text; at < start; at++)
    *line += *at == '\n';
  *column = g_utf8_strlen (start, text + offset - start) + 1;
}

char *
wg_script_text_dup_line (const char *text, int offset)
{
  const char *start = find_line_start (text, offset);

  return g_strndup (start, strcspn (start, "\n"));
}
