/* Parses Python literals by recursive descent. */
#include "formats/numpy/wg-literal.h"

#include "formats/wg-reader.h"

typedef struct
{
  const char *at;
  gboolean too_deep;
} Parser;

static WgItem *parse_value (Parser *self, int depth);

/* Moves past white space, and then past @word if that comes next. */
static gboolean
accept (Parser *self, const char *word)
{
  while (g_ascii_isspace (*self->at))
    self->at++;
  if (*self->at != *word || strncmp (self->at, word, strlen (word)) != 0)
    return FALSE;
  self->at += strlen (word);
  return TRUE;
}

/* Reads the @n_digits hexadecimal digits of a character's code. */
static gboolean
parse_code (Parser *self, int n_digits, GString *text)
{
  const gunichar replacement = 0xfffd;
  gunichar code = 0;

  for (int i = 0; i < n_digits; i++)
    {
      if (!g_ascii_isxdigit (*self->at))
        return FALSE;
      code = code << 4 | g_ascii_xdigit_value (*self->at++);
    }
  g_string_append_unichar (text, code != 0 && g_unichar_validate (code) ? code : replacement);
  return TRUE;
}

/* Reads what follows a backslash. */
static gboolean
parse_escape (Parser *self, GString *text)
{
  char letter = *self->at++;

  switch (letter)
    {
    case '\0':
      return FALSE;
    case 'x':
      return parse_code (self, 2, text);
    case 'u':
      return parse_code (self, 4, text);
    case 'U':
      return parse_code (self, 8, text);
    case 'n':
      letter = '\n';
      break;
    case 't':
      letter = '\t';
      break;
    case 'r':
      letter = '\r';
      break;
    default:
      break;
    }
  g_string_append_c (text, letter);
  return TRUE;
}

static WgItem *
parse_string (Parser *self, char quote)
{
  size_t plain = strcspn (self->at, (char[]){ quote, '\\', '\0' });
  g_autoptr (GString) text = g_string_new_len (self->at, (gssize) plain);

  self->at += plain;
  while (TRUE)
    {
      char letter = *self->at++;

      if (letter == quote)
        break;
      if (letter == '\0')
        return NULL;
      if (letter != '\\')
        g_string_append_c (text, letter);
      else if (!parse_escape (self, text))
        return NULL;
    }

  WgItem *item = wg_item_new (WG_ITEM_TEXT);
  item->text = g_utf8_make_valid (text->str, -1);
  return item;
}

static WgItem *
parse_container (Parser *self, WgItemKind kind, const char *close, int depth)
{
  g_autoptr (WgItem) item = wg_item_new (kind);

  while (!accept (self, close))
    {
      WgItem *child = parse_value (self, depth + 1);

      if (child == NULL)
        return NULL;
      g_ptr_array_add (item->children, child);
      if (kind == WG_ITEM_DICT && item->children->len % 2 == 1)
        {
          if (!accept (self, ":"))
            return NULL;
        }
      else if (!accept (self, ",") && *self->at != *close)
        return NULL;
    }

  /* A dict's last key may have had no value. */
  if (kind == WG_ITEM_DICT && item->children->len % 2 != 0)
    return NULL;
  return g_steal_pointer (&item);
}

/* An integer that overflows becomes the largest one, which is then refused as an extent. Python 2
 * writes an L after a long integer. */
static WgItem *
parse_integer (Parser *self)
{
  char *end;
  int64_t value = g_ascii_strtoll (self->at, &end, 10);

  if (end == self->at)
    return NULL;
  self->at = end + (*end == 'L');
  return wg_item_new_integer (WG_ITEM_INT, value);
}

static WgItem *
parse_value (Parser *self, int depth)
{
  self->too_deep = depth > WG_MAX_NESTING;
  if (self->too_deep)
    return NULL;
  if (accept (self, "'") || accept (self, "\"") || accept (self, "u'") || accept (self, "b'"))
    return parse_string (self, self->at[-1]);
  if (accept (self, "{"))
    return parse_container (self, WG_ITEM_DICT, "}", depth);
  if (accept (self, "["))
    return parse_container (self, WG_ITEM_LIST, "]", depth);
  if (accept (self, "("))
    return parse_container (self, WG_ITEM_TUPLE, ")", depth);
  if (accept (self, "True"))
    return wg_item_new_integer (WG_ITEM_BOOL, 1);
  if (accept (self, "False"))
    return wg_item_new_integer (WG_ITEM_BOOL, 0);
  if (accept (self, "None"))
    return wg_item_new (WG_ITEM_NONE);
  return parse_integer (self);
}

WgItem *
wg_literal_parse (const char *text, GError **error)
{
  Parser parser = { .at = text };
  WgItem *item = parse_value (&parser, 0);

  if (item == NULL && parser.too_deep)
    wg_fail_nesting (WG_MAX_NESTING, error);
  else if (item == NULL)
    g_set_error (error, WG_ERROR, WG_ERROR_FORMAT, _ ("The header is damaged at its byte %d."),
                 (int) (parser.at - text));
  return item;
}
