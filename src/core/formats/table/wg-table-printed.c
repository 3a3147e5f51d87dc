/* Reads numbers in nested brackets: JSON, or an array as Python, NumPy or PyTorch prints it. */
#include "formats/table/wg-table-text.h"

#define MAX_TITLES 3
#define LONGEST_TOKEN 512
#define BLANKS " \t\f\r\n"

/* START matches the beginning of the array's first line: an optional LABEL such as "x =", an
 * optional CALL such as "tensor(", and opening brackets before a VALUE. NO_VALUE keeps text that
 * has a number in it from being dropped as a label. */
#define NO_VALUE "(?![^:=]* (?:\\d*\\.\\d|" WG_NONFINITE_WORD "))"
#define LABEL "(?:" NO_VALUE "[a-z][\\w .]{0,100}[:=]\\s*)?"
#define CALL "[\\w.]{0,30}(?:tensor|array|matrix)\\("
#define VALUE "(?:[-+.\\d\\]\"'{]|$|(?:nan|inf|infinity|true|false|null|none)\\b|" CALL ")"
#define START "^\\s*" LABEL "(" CALL "\\s*$|(?:" CALL "\\s*)?\\(?\\[[\\[(\\s]*+" VALUE ")"

typedef struct
{
  char closer;
  gboolean is_call; /* tensor(...), which adds no axis */
  int64_t count;
} Bracket;

typedef struct
{
  WgTableValues *values;
  int64_t line;

  /* The brackets that are open. The first stands for the file itself, which may hold one array
   * after another. */
  Bracket open[2 * WG_MAX_RANK];
  int n_open;
  int depth;                    /* the open brackets that are not calls */
  int64_t extents[WG_MAX_RANK]; /* by depth; -1 until a list there has closed */
  int ndim;                     /* the depth of the numbers; 0 until one is seen */

  int n_skipped_parentheses; /* above 0 within a call's other arguments, such as dtype=... */
  gboolean after_comma;
  char separator; /* between the first two values of a list: ',' or ' ' */
} Parser;

/* The position of the array's first line in the sample, or -1. Sets where in that line it starts.
 */
static int
find_start (const WgTableText *text, int *offset)
{
  g_autoptr (GRegex) start = g_regex_new (START, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);

  for (guint i = 0; i <= MAX_TITLES && i < text->sample->len; i++)
    {
      const char *line = ((WgTableLine *) text->sample->pdata[i])->text;
      g_autofree char *head = g_strndup (line, LONGEST_TOKEN);
      g_autoptr (GMatchInfo) match = NULL;

      if (g_regex_match (start, head, 0, &match) && g_match_info_fetch_pos (match, 1, offset, NULL))
        {
          /* An assignment after other lines is part of a program. */
          return i > 0 && memchr (head, '=', *offset) != NULL ? -1 : (int) i;
        }
      if (strchr (line, '[') != NULL || wg_table_mentions_number (line))
        break;
    }
  return -1;
}

gboolean
wg_table_is_printed_array (const WgTableText *text)
{
  int offset;

  return find_start (text, &offset) >= 0;
}

static Bracket *
get_innermost (Parser *self)
{
  return &self->open[self->n_open - 1];
}

static gboolean
fail_uneven (const Parser *self, GError **error)
{
  return wg_fail (error, WG_ERROR_FORMAT,
                  _ ("The array is uneven: on line %lld, its lists are nested differently."),
                  (long long) self->line);
}

static gboolean
fail_unexpected (const Parser *self, char character, GError **error)
{
  return wg_fail (error, WG_ERROR_FORMAT, _ ("The “%c” on line %lld is out of place."), character,
                  (long long) self->line);
}

static void
count_member (Parser *self)
{
  get_innermost (self)->count++;
  self->after_comma = FALSE;
}

static gboolean
open_bracket (Parser *self, char closer, gboolean is_call, GError **error)
{
  if (self->n_open == G_N_ELEMENTS (self->open) || self->depth == WG_MAX_RANK - 1)
    return wg_fail_nesting (WG_MAX_RANK - 1, error);
  if (!is_call && self->ndim > 0 && self->depth >= self->ndim)
    return fail_uneven (self, error);
  count_member (self);
  self->open[self->n_open++] = (Bracket){ .closer = closer, .is_call = is_call };
  if (!is_call)
    self->depth++;
  return TRUE;
}

static gboolean
close_list (Parser *self, int64_t count, GError **error)
{
  int64_t *extent = &self->extents[self->depth];

  if (*extent >= 0 && *extent != count)
    return wg_fail (
        error, WG_ERROR_FORMAT,
        _ ("The array is uneven: a list that ends on line %lld has a length of %lld, but the first has %lld."),
        (long long) self->line, (long long) count, (long long) *extent);
  *extent = count;
  if (self->ndim == 0)
    self->ndim = self->depth;
  self->depth--;
  return TRUE;
}

static gboolean
close_bracket (Parser *self, char closer, GError **error)
{
  Bracket bracket = *get_innermost (self);

  if (bracket.closer != closer || (bracket.is_call && bracket.count != 1))
    return fail_unexpected (self, closer, error);
  self->n_open--;
  self->after_comma = FALSE;
  return bracket.is_call || close_list (self, bracket.count, error);
}

static gboolean
take_comma (Parser *self, GError **error)
{
  if (self->after_comma || get_innermost (self)->count == 0)
    return fail_unexpected (self, ',', error);
  self->after_comma = TRUE;

  /* Only a call's first argument holds values, so skip the others. */
  self->n_skipped_parentheses = get_innermost (self)->is_call ? 1 : 0;
  return TRUE;
}

/* A list must have commas between all of its values or between none. In "[1,5 2,5]", they are
 * decimal marks. */
static gboolean
check_separator (Parser *self, GError **error)
{
  char separator = self->after_comma ? ',' : ' ';

  if (get_innermost (self)->count == 0)
    return TRUE;
  if (self->separator == 0)
    self->separator = separator;
  return separator == self->separator
         || wg_fail (error, WG_ERROR_FORMAT,
                     _ ("On line %lld, some values have commas between them and some do not."),
                     (long long) self->line);
}

static gboolean
add_value (Parser *self, char *token, GError **error)
{
  size_t length = strlen (token);

  if (self->depth == 0)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("Line %lld has text outside the array’s brackets."),
                    (long long) self->line);
  /* JSON has no NaN, so some programs write it as a string. */
  if (length > 2 && strchr ("\"'", token[0]) != NULL && token[length - 1] == token[0])
    {
      token[length - 1] = '\0';
      token++;
    }
  if (!wg_table_values_add (self->values, token, '.', 0, self->line, error)
      || !check_separator (self, error))
    return FALSE;
  if (self->ndim == 0)
    self->ndim = self->depth;
  count_member (self);
  return self->depth == self->ndim || fail_uneven (self, error);
}

static size_t
measure_word (const char *text)
{
  return strcspn (text, BLANKS ",[]()");
}

/* NumPy pads between the parts of a complex number: "1.  +2.j". */
static size_t
measure_value (const char *text)
{
  size_t length = measure_word (text);
  const char *next = text + length + strspn (text + length, " ");

  if (text[length - 1] == 'j' || (*next != '+' && *next != '-'))
    return length;

  size_t next_length = measure_word (next);
  return next[next_length - 1] == 'j' ? (size_t) (next - text) + next_length : length;
}

/* The length of a complex number in parentheses, as Python prints it. Gives 0 if the parenthesis
 * opens a tuple. */
static size_t
measure_complex (const char *text)
{
  size_t inner = measure_word (text + 1);

  return text[inner] == 'j' && text[inner + 1] == ')' ? inner + 2 : 0;
}

static gboolean
is_call (const char *word)
{
  return strcasestr (word, "tensor") != NULL || strcasestr (word, "array") != NULL
         || g_str_has_suffix (word, "matrix");
}

static gboolean
take_word (Parser *self, const char **text, size_t length, GError **error)
{
  char token[LONGEST_TOKEN];
  size_t kept = MIN (length, sizeof token - 1);

  memcpy (token, *text, kept);
  token[kept] = '\0';
  *text += length;
  if (**text != '(' || !is_call (token))
    return add_value (self, token, error);
  ++*text;
  return open_bracket (self, ')', TRUE, error);
}

static gboolean
skip_argument (Parser *self, char character, GError **error)
{
  if (character == '[')
    return fail_unexpected (self, character, error);
  if (character == '(')
    self->n_skipped_parentheses++;
  else if (character == ')')
    self->n_skipped_parentheses--;
  if (self->n_skipped_parentheses == 0)
    return close_bracket (self, ')', error);
  return TRUE;
}

/* Takes one token at *@text, and moves past it. */
static gboolean
take_token (Parser *self, const char **text, GError **error)
{
  char first = **text;

  if (self->n_skipped_parentheses == 0 && measure_word (*text) > 0)
    return take_word (self, text, measure_value (*text), error);
  if (self->n_skipped_parentheses == 0 && first == '(' && measure_complex (*text) > 0)
    return take_word (self, text, measure_complex (*text), error);

  ++*text;
  if (self->n_skipped_parentheses > 0)
    return skip_argument (self, first, error);
  if (first == '[' || first == '(')
    return open_bracket (self, first == '[' ? ']' : ')', FALSE, error);
  if (first == ',')
    return take_comma (self, error);
  return close_bracket (self, first, error);
}

static gboolean
take_line (Parser *self, const char *text, GError **error)
{
  for (text += strspn (text, BLANKS); *text != '\0'; text += strspn (text, BLANKS))
    if (!take_token (self, &text, error))
      return FALSE;
  return TRUE;
}

gboolean
wg_table_read_printed_array (WgTableText *text, WgTableValues *values, GArray *shape,
                             GError **error)
{
  Parser self = { .values = values, .n_open = 1 };
  int offset = 0;
  char *line;

  for (size_t depth = 0; depth < G_N_ELEMENTS (self.extents); depth++)
    self.extents[depth] = -1;
  wg_table_text_skip (text, find_start (text, &offset));
  for (;; offset = 0)
    {
      if (!wg_table_text_next (text, &line, &self.line, error))
        return FALSE;
      if (line == NULL)
        break;
      if (!take_line (&self, line + offset, error))
        return FALSE;
    }
  if (self.n_open > 1)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The array is truncated: a bracket is still open at the end of line %lld."),
                    (long long) self.line);

  /* Several arrays, as from a print in a loop, are stacked. */
  if (self.open[0].count > 1)
    g_array_append_val (shape, self.open[0].count);
  g_array_append_vals (shape, self.extents + 1, self.ndim);
  return TRUE;
}
