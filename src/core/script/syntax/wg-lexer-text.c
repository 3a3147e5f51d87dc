/* The text between a string's quotes. */
#include "script/syntax/wg-lexer.h"

/* Reads @least to @most digits, and appends the character that they number. */
static const char *
read_code (WgLexer *self, const char *at, int base, int least, int most, GString *out)
{
  gunichar code = 0;
  int count = 0;

  for (; count < most && g_ascii_isxdigit (at[count]) && g_ascii_xdigit_value (at[count]) < base;
       count++)
    code = code * base + g_ascii_xdigit_value (at[count]);
  if (count < least || code > 0x10ffff)
    wg_lexer_fail (self, WG_RAISE_SYNTAX, self->position, _ ("invalid escape in a string"));
  else if (code == 0 || !g_unichar_validate (code))
    wg_lexer_fail (self, WG_RAISE_MISSING, self->position,
                   _ ("the notation's strings cannot hold U+%04X"), code);
  else
    g_string_append_unichar (out, code);
  return at + count;
}

/* @at follows a backslash, which a raw string keeps. It still stops a quote from ending the string.
 */
static const char *
read_raw_escape (const char *at, const WgQuote *quote, GString *out)
{
  g_string_append_c (out, '\\');
  if (*at != '\\' && *at != '\n' && *at != quote->mark)
    return at;
  g_string_append_c (out, *at);
  return at + 1;
}

/* @at follows a backslash. Returns where the escape ends. */
static const char *
read_escape (WgLexer *self, const char *at, GString *out)
{
  static const char letters[] = "\\'\"abfnrtv";
  static const char meanings[] = "\\'\"\a\b\f\n\r\t\v";
  const char *letter = *at ? strchr (letters, *at) : NULL;

  if (letter)
    {
      g_string_append_c (out, meanings[letter - letters]);
      return at + 1;
    }
  if (*at >= '0' && *at <= '7')
    return read_code (self, at, 8, 1, 3, out);
  switch (*at)
    {
    case 'x':
      return read_code (self, at + 1, 16, 2, 2, out);
    case 'u':
      return read_code (self, at + 1, 16, 4, 4, out);
    case 'U':
      return read_code (self, at + 1, 16, 8, 8, out);
    case 'N':
      wg_lexer_fail (self, WG_RAISE_MISSING, self->position, _ ("the notation has no \\N escapes"));
      return at + 1;
    case '\n':
      return at + 1;
    default:
      /* Python keeps a backslash that begins no escape. */
      g_string_append_c (out, '\\');
      return at;
    }
}

char
wg_lexer_read_text (WgLexer *self, const WgQuote *quote, gboolean in_spec, GString *out)
{
  const char *source = self->program->source;

  while (!self->fault->error)
    {
      const char *at = source + self->position;

      if (*at == '\0' || (*at == '\n' && quote->width == 1))
        {
          self->fault->needs_more = quote->width == 3;
          wg_lexer_fail (self, WG_RAISE_SYNTAX, quote->offset, _ ("the string was never closed"));
        }
      else if (*at == quote->mark && (quote->width == 1 || (at[1] == *at && at[2] == *at)))
        {
          self->position += quote->width;
          return 0;
        }
      else if (*at == '\\' && quote->raw)
        self->position = read_raw_escape (at + 1, quote, out) - source;
      else if (*at == '\\')
        self->position = read_escape (self, at + 1, out) - source;
      else
        {
          gboolean brace = quote->formatted && (*at == '{' || *at == '}');

          self->position++;
          if (brace && (in_spec || at[1] != *at))
            return *at;
          if (brace)
            self->position++; /* a doubled brace stands for one */
          g_string_append_c (out, *at);
        }
    }
  return 0;
}
