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

/* @at follows a backslash. Returns where the escape ends. */
static const char *
read_escape (WgLexer *self, const char *at, const WgQuote *quote, GString *out)
{
  static const char letters[] = "\\'\"abfnrtv";
  static const char meanings[] = "\\'\"\a\b\f\n\r\t\v";
  const char *letter = *at ? strchr (letters, *at) : NULL;

  if (quote->raw)
    {
      int protected = *at == '\\' || *at == '\n' || *at == quote->mark;

      g_string_append_len (out, at - 1, 1 + protected);
      return at + protected;
    }
  if (letter)
    g_string_append_c (out, meanings[letter - letters]);
  else if (*at >= '0' && *at <= '7')
    return read_code (self, at, 8, 1, 3, out);
  else if (*at == 'x' || *at == 'u' || *at == 'U')
    {
      int digits = *at == 'x' ? 2 : *at == 'u' ? 4 : 8;

      return read_code (self, at + 1, 16, digits, digits, out);
    }
  else if (*at == 'N')
    wg_lexer_fail (self, WG_RAISE_MISSING, self->position, _ ("the notation has no \\N escapes"));
  else if (*at != '\n')
    {
      g_string_append_c (out, '\\');
      return at;
    }
  return at + 1;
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
      else if (*at == '\\')
        self->position = read_escape (self, at + 1, quote, out) - source;
      else
        {
          gboolean brace = quote->formatted && (*at == '{' || *at == '}');

          self->position++;
          if (brace && (in_spec || at[1] != *at))
            return *at;
          self->position += brace;
          g_string_append_c (out, *at);
        }
    }
  return 0;
}
