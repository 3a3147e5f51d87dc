/* Names, numbers, operators and indentation. */
#include "script/syntax/wg-lexer.h"

#include <errno.h>

#define TAB_WIDTH 8

const char *const wg_lexer_keywords[] = {
  "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
  "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
  "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
  "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield",    NULL
};

/* Longer ones come before their prefixes. */
static const char *const operators[] = {
  "(",  ")",  ",",  "[",  "]",  "{",  "}",  "**=", "//=", ">>=", "<<=", "...", "**",
  "//", ">>", "<<", "<=", ">=", "==", "!=", "->",  ":=",  "+=",  "-=",  "*=",  "/=",
  "%=", "&=", "|=", "^=", "@=", "+",  "-",  "*",   "/",   "%",   "@",   "&",   "|",
  "^",  "~",  "<",  ">",  ":",  ".",  ";",  "=",   "!",   NULL
};

void
wg_lexer_fail (WgLexer *self, WgRaise kind, int offset, const char *format, ...)
{
  va_list args;

  if (self->fault->error)
    return;
  va_start (args, format);
  self->fault->error = g_error_new_valist (WG_SCRIPT_ERROR, kind, format, args);
  va_end (args);
  self->fault->offset = offset;
  self->token = (WgToken){ .kind = WG_TOKEN_END, .offset = offset, .text = "" };
}

static const char *
cursor (const WgLexer *self)
{
  return self->program->source + self->position;
}

gboolean
wg_lexer_is_name_character (gunichar character, gboolean first)
{
  return character == '_' || g_unichar_isalpha (character)
         || (!first && (g_unichar_isdigit (character) || g_unichar_ismark (character)));
}

static gboolean
read_quote (WgLexer *self)
{
  const char *start = cursor (self);
  size_t length = strspn (start, "rRfFuUbB");
  const char *mark = start + length;

  if (length > 2 || (*mark != '"' && *mark != '\''))
    return FALSE;

  g_autofree char *prefix = g_ascii_strdown (start, length);
  int width = mark[1] == *mark && mark[2] == *mark ? 3 : 1;

  self->token.kind = WG_TOKEN_QUOTE;
  self->token.quote = (WgQuote){ .mark = *mark,
                                 .width = width,
                                 .raw = strchr (prefix, 'r') != NULL,
                                 .formatted = strchr (prefix, 'f') != NULL,
                                 .offset = self->position };
  self->position += length + width;
  if (strchr (prefix, 'b'))
    wg_lexer_fail (self, WG_RAISE_MISSING, self->token.offset, _ ("the notation has no bytes"));
  else if (length == 2 && !(self->token.quote.raw && self->token.quote.formatted))
    wg_lexer_fail (self, WG_RAISE_SYNTAX, self->token.offset, _ ("invalid string prefix"));
  return TRUE;
}

static void
read_name (WgLexer *self)
{
  const char *start = cursor (self);
  const char *end = start;

  while (wg_lexer_is_name_character (g_utf8_get_char (end), FALSE))
    end = g_utf8_next_char (end);

  g_autofree char *name = g_utf8_normalize (start, end - start, G_NORMALIZE_NFKC);
  self->position += end - start;
  self->token.kind = g_strv_contains (wg_lexer_keywords, name) ? WG_TOKEN_SYMBOL : WG_TOKEN_NAME;
  self->token.text = g_string_chunk_insert_const (self->program->names, name);
}

/* Copies digits, which single underscores may separate. One may also follow a prefix: 0x_ff. */
static const char *
copy_digits (const char *at, int base, GString *digits)
{
  for (const char *start = at;; at++)
    {
      const char *digit = *at == '_' && (at > start || base != 10) ? at + 1 : at;

      if (!g_ascii_isxdigit (*digit) || g_ascii_xdigit_value (*digit) >= base)
        return at;
      at = digit;
      g_string_append_c (digits, *at);
    }
}

/* Copies a fraction and an exponent, if they follow. */
static const char *
copy_float_tail (const char *at, GString *digits)
{
  if (*at == '.')
    {
      g_string_append_c (digits, '.');
      at = copy_digits (at + 1, 10, digits);
    }
  if (g_ascii_tolower (*at) == 'e')
    {
      int length = at[1] == '+' || at[1] == '-' ? 2 : 1;

      if (g_ascii_isdigit (at[length]))
        {
          g_string_append_len (digits, at, length);
          at = copy_digits (at + length, 10, digits);
        }
    }
  return at;
}

int
wg_lexer_find_base (const char *numeral)
{
  if (numeral[0] != '0')
    return 10;
  switch (g_ascii_tolower (numeral[1]))
    {
    case 'x':
      return 16;
    case 'o':
      return 8;
    case 'b':
      return 2;
    default:
      return 10;
    }
}

static void
read_number (WgLexer *self)
{
  const char *start = cursor (self);
  int offset = self->position;
  int base = wg_lexer_find_base (start);
  g_autoptr (GString) digits = g_string_new (NULL);
  const char *integer_end = copy_digits (base == 10 ? start : start + strlen ("0x"), base, digits);
  const char *end = base == 10 ? copy_float_tail (integer_end, digits) : integer_end;
  gboolean is_integer = end == integer_end;

  self->position += end - start;
  self->token.kind = WG_TOKEN_NUMBER;
  errno = 0;
  if (is_integer)
    self->token.number = wg_value_int (g_ascii_strtoll (digits->str, NULL, base));
  else
    self->token.number = wg_value_float (g_ascii_strtod (digits->str, NULL));

  /* Python refuses 012, which other languages read as octal. */
  gboolean looks_octal = is_integer && base == 10 && *start == '0' && self->token.number.integer;
  if (g_ascii_tolower (*end) == 'j')
    wg_lexer_fail (self, WG_RAISE_MISSING, offset, _ ("the notation has no complex numbers"));
  else if (digits->len == 0 || *end == '_' || g_ascii_isdigit (*end) || looks_octal)
    wg_lexer_fail (self, WG_RAISE_SYNTAX, offset, _ ("invalid number"));
  else if (is_integer && errno == ERANGE)
    wg_lexer_fail (self, WG_RAISE_MISSING, offset,
                   _ ("the notation has no integers beyond 64 bits"));
}

void
wg_lexer_open_bracket (WgLexer *self, int offset)
{
  if (self->n_brackets == WG_SYNTAX_MAX_NESTING)
    wg_lexer_fail (self, WG_RAISE_SYNTAX, offset, _ ("brackets nest more than %d deep"),
                   WG_SYNTAX_MAX_NESTING);
  else
    self->brackets[self->n_brackets++] = offset;
}

static void
read_operator (WgLexer *self)
{
  const char *start = cursor (self);
  const char *const *symbol = operators;

  while (*symbol && strncmp (start, *symbol, strlen (*symbol)) != 0)
    symbol++;
  if (*symbol == NULL)
    {
      gunichar character = g_utf8_get_char (start);
      int shown = g_unichar_isprint (character) ? g_utf8_next_char (start) - start : 0;

      wg_lexer_fail (self, WG_RAISE_SYNTAX, self->position, _ ("invalid character '%.*s' (U+%04X)"),
                     shown, start, character);
      return;
    }
  self->token.kind = WG_TOKEN_SYMBOL;
  self->token.text = *symbol;
  self->position += strlen (*symbol);
  if (strchr ("([{", *start))
    wg_lexer_open_bracket (self, self->token.offset);
  else if (strchr (")]}", *start) && self->n_brackets > 0)
    self->n_brackets--;
}

/* Moves to the next line that has code, and measures its indentation. The end has none. */
static WgIndent
measure_indent (WgLexer *self)
{
  WgIndent indent = { 0 };

  for (;; self->position++)
    {
      if (*cursor (self) == '#')
        self->position += strcspn (cursor (self), "\n");
      switch (*cursor (self))
        {
        case ' ':
          indent.columns++;
          indent.characters++;
          break;
        case '\t':
          indent.columns += TAB_WIDTH - indent.columns % TAB_WIDTH;
          indent.characters++;
          break;
        case '\n':
        case '\f':
          indent = (WgIndent){ 0 };
          break;
        case '\0':
          return (WgIndent){ 0 };
        default:
          return indent;
        }
    }
}

/* Returns whether the line opens a block. */
static gboolean
read_indent (WgLexer *self)
{
  WgIndent indent = measure_indent (self);
  const WgIndent *level = &self->indents[self->n_indents];
  gboolean deeper = indent.columns > level->columns;

  for (; indent.columns < level->columns; level--)
    {
      self->n_indents--;
      self->pending_dedents++;
    }
  /* Counting a tab as one character must give the same answer as counting columns. */
  gboolean is_consistent =
      deeper ? indent.characters > level->characters : indent.characters == level->characters;
  if (!deeper && indent.columns != level->columns)
    wg_lexer_fail (self, WG_RAISE_SYNTAX, self->position,
                   _ ("the indentation matches no outer level"));
  else if (!is_consistent)
    wg_lexer_fail (self, WG_RAISE_SYNTAX, self->position,
                   _ ("the indentation mixes tabs and spaces inconsistently"));
  else if (deeper && self->n_indents == WG_SYNTAX_MAX_NESTING)
    wg_lexer_fail (self, WG_RAISE_SYNTAX, self->position, _ ("blocks nest more than %d deep"),
                   WG_SYNTAX_MAX_NESTING);
  else if (deeper)
    self->indents[++self->n_indents] = indent;
  return deeper;
}

static void
skip_space (WgLexer *self)
{
  for (;;)
    {
      self->position += strspn (cursor (self), self->n_brackets ? " \t\f\n" : " \t\f");
      if (*cursor (self) == '#')
        self->position += strcspn (cursor (self), "\n");
      else if (cursor (self)[0] == '\\' && cursor (self)[1] == '\n' && cursor (self)[2])
        self->position += 2;
      else
        return;
    }
}

static void
read_token (WgLexer *self)
{
  const char *at = cursor (self);

  if (*at == '\0' && self->n_brackets)
    {
      int offset = self->brackets[self->n_brackets - 1];

      self->fault->needs_more = TRUE;
      wg_lexer_fail (self, WG_RAISE_SYNTAX, offset, _ ("'%c' was never closed"),
                     self->program->source[offset]);
    }
  else if (*at == '\0' || *at == '\n')
    {
      self->token.kind = WG_TOKEN_NEWLINE;
      self->at_line_start = TRUE;
    }
  else if (*at == '\\')
    {
      self->fault->needs_more = at[1] == '\0' || at[1] == '\n';
      wg_lexer_fail (self, WG_RAISE_SYNTAX, self->position,
                     _ ("a backslash must end its line, and another must follow"));
    }
  else if (g_ascii_isdigit (*at) || (*at == '.' && g_ascii_isdigit (at[1])))
    read_number (self);
  else if (read_quote (self))
    return;
  else if (wg_lexer_is_name_character (g_utf8_get_char (at), TRUE))
    read_name (self);
  else
    read_operator (self);
}

void
wg_lexer_advance (WgLexer *self)
{
  gboolean starts_line = self->at_line_start && !self->fault->error;
  gboolean indents = starts_line && read_indent (self);
  /* A script's last line gets a NEWLINE even if it lacks one, but only once. */
  gboolean line_has_ended =
      starts_line || self->token.kind == WG_TOKEN_DEDENT || self->token.kind == WG_TOKEN_END;

  if (self->fault->error)
    return;
  self->at_line_start = FALSE;
  skip_space (self);
  self->token = (WgToken){ .kind = WG_TOKEN_END, .offset = self->position, .text = "" };
  if (indents)
    self->token.kind = WG_TOKEN_INDENT;
  else if (self->pending_dedents > 0)
    {
      self->pending_dedents--;
      self->token.kind = WG_TOKEN_DEDENT;
    }
  else if (!line_has_ended || *cursor (self))
    read_token (self);
}
