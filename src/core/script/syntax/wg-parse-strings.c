/* String literals and f-strings. */
#include "script/syntax/wg-parser.h"
#include "script/wg-containers.h"

static char parse_parts (WgParser *self, const WgQuote *quote, WgAst *joined, GString *text,
                         gboolean in_spec);

/* Moves the literal text that has been read so far into a node of its own. */
static void
flush_text (WgParser *self, WgAst *joined, GString *text)
{
  if (text->len > 0 && !self->lexer.fault->error)
    wg_ast_list_append (&joined->items,
                        wg_parser_constant (self, wg_str_new_sized (text->str, text->len)));
  g_string_truncate (text, 0);
}

/* Reads the letter after a field's `!`. */
static char
parse_conversion (WgParser *self, int offset)
{
  const char *name = wg_parser_expect_name (self);

  if (g_str_equal (name, "a"))
    wg_lexer_fail (&self->lexer, WG_RAISE_MISSING, offset, _ ("the notation has no '%s'"), "!a");
  else if (!g_str_equal (name, "r") && !g_str_equal (name, "s"))
    wg_parser_fail (self, offset, _ ("an f-string's conversion must be !r or !s"));
  return *name;
}

/* The lexer stands after the opening brace, and is left after the closing one. */
static void
parse_field (WgParser *self, const WgQuote *quote, WgAst *joined, GString *text)
{
  WgLexer *lexer = &self->lexer;
  const char *source = lexer->program->source;
  int start = lexer->position;
  int n_brackets = lexer->n_brackets;
  WgAst *node = wg_ast_new (lexer->program, WG_AST_FIELD, start);

  wg_lexer_open_bracket (lexer, start - 1);
  wg_lexer_advance (lexer);
  node->field.value = wg_parse_expressions (self);

  /* f"{x=}" prints "x=" before the value. */
  gboolean shows_source = wg_parser_accept (self, "=");
  if (shows_source && !lexer->fault->error)
    g_string_append_len (text, source + start, lexer->token.offset - start);
  flush_text (self, joined, text);
  if (wg_parser_accept (self, "!"))
    node->field.conversion = parse_conversion (self, start);
  if (wg_parser_at (self, ":") || wg_parser_at (self, ":="))
    {
      /* A spec is text, so go back to just after the colon. In {x:=5}, the = is part of it. */
      lexer->position = lexer->token.offset + 1;
      node->field.spec = wg_parser_node (self, WG_AST_F_STRING);
      if (parse_parts (self, quote, node->field.spec, text, TRUE) != '}')
        wg_parser_fail (self, start - 1, _ ("an f-string's field was never closed"));
      flush_text (self, node->field.spec, text);
    }
  else if (!wg_parser_at (self, "}"))
    wg_parser_fail_unexpected (self, "'}'");
  else if (shows_source && node->field.conversion == 0)
    node->field.conversion = 'r';
  lexer->n_brackets = n_brackets;
  wg_ast_list_append (&joined->items, node);
}

/* Returns '}' if that ended the parts, or 0 for the closing quote. */
static char
parse_parts (WgParser *self, const WgQuote *quote, WgAst *joined, GString *text, gboolean in_spec)
{
  char end;

  while ((end = wg_lexer_read_text (&self->lexer, quote, in_spec, text)) == '{')
    parse_field (self, quote, joined, text);
  return end;
}

WgAst *
wg_parse_strings (WgParser *self)
{
  WgAst *node = wg_parser_node (self, WG_AST_F_STRING);
  g_autoptr (GString) text = g_string_new (NULL);

  while (self->lexer.token.kind == WG_TOKEN_QUOTE)
    {
      WgQuote quote = self->lexer.token.quote;

      if (parse_parts (self, &quote, node, text, FALSE) == '}')
        wg_parser_fail (self, self->lexer.position - 1,
                        _ ("a single '}' is not allowed in an f-string"));
      wg_lexer_advance (&self->lexer);
    }
  if (node->items.length > 0 || self->lexer.fault->error)
    flush_text (self, node, text);
  else
    {
      /* Without a field, the string is a constant. */
      node->kind = WG_AST_CONSTANT;
      node->constant = wg_str_new_sized (text->str, text->len);
    }
  return node;
}
