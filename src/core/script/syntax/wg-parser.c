/* The parser's small steps, and its messages. */
#include "script/syntax/wg-parser.h"
#include "script/wg-missing.h"

gboolean
wg_parser_accept (WgParser *self, const char *symbol)
{
  if (!wg_parser_at (self, symbol))
    return FALSE;
  wg_lexer_advance (&self->lexer);
  return TRUE;
}

void
wg_parser_fail (WgParser *self, int offset, const char *message)
{
  wg_lexer_fail (&self->lexer, WG_RAISE_SYNTAX, offset, "%s", message);
}

void
wg_parser_fail_unexpected (WgParser *self, const char *expected)
{
  static const char *const missing[] = { "yield", "async", "await", ":=", NULL };
  WgLexer *lexer = &self->lexer;
  const WgToken *token = &lexer->token;

  if (g_str_equal (token->text, "class"))
    wg_lexer_fail (lexer, WG_RAISE_MISSING, token->offset, _ ("the notation has no '%s'. %s"),
                   token->text, wg_missing_get_advice (token->text));
  else if (g_strv_contains (missing, token->text))
    wg_lexer_fail (lexer, WG_RAISE_MISSING, token->offset, _ ("the notation has no '%s'"),
                   token->text);
  else if (token->kind == WG_TOKEN_INDENT)
    wg_parser_fail (self, token->offset, _ ("unexpected indentation"));
  else if (*token->text)
    wg_lexer_fail (lexer, WG_RAISE_SYNTAX, token->offset, _ ("expected %s, but found '%s'"),
                   expected, token->text);
  else
    wg_lexer_fail (lexer, WG_RAISE_SYNTAX, token->offset, _ ("expected %s"), expected);
}

void
wg_parser_expect (WgParser *self, const char *symbol)
{
  if (!wg_parser_accept (self, symbol))
    {
      g_autofree char *quoted = g_strdup_printf ("'%s'", symbol);

      wg_parser_fail_unexpected (self, quoted);
    }
}

const char *
wg_parser_expect_name (WgParser *self)
{
  const char *name = self->lexer.token.text;

  if (self->lexer.token.kind != WG_TOKEN_NAME)
    wg_parser_fail_unexpected (self, _ ("a name"));
  wg_lexer_advance (&self->lexer);
  return name;
}

gboolean
wg_parser_has_item (WgParser *self, const char *closer, gboolean first)
{
  if ((first || wg_parser_accept (self, ",")) && !wg_parser_at (self, closer))
    return !self->lexer.fault->error;
  wg_parser_expect (self, closer);
  return FALSE;
}

WgAst *
wg_parser_node (WgParser *self, WgAstKind kind)
{
  return wg_ast_new (self->lexer.program, kind, self->lexer.token.offset);
}

WgAst *
wg_parser_constant (WgParser *self, WgValue value)
{
  WgAst *node = wg_parser_node (self, WG_AST_CONSTANT);

  node->constant = value;
  return node;
}

WgAst *
wg_parser_variable (WgParser *self, const char *name)
{
  WgAst *node = wg_parser_node (self, WG_AST_GLOBAL);

  node->variable.name = name;
  return node;
}

int
wg_parser_find_operator (const char *symbol, size_t length)
{
  for (int op = 0; op <= WG_BINARY_GE; op++)
    if (strncmp (wg_binary_symbol (op), symbol, length) == 0
        && strlen (wg_binary_symbol (op)) == length)
      return op;
  return WG_NO_OPERATOR;
}

void
wg_parser_check_target (WgParser *self, const WgAst *node)
{
  gboolean has_star = FALSE;

  if (node->kind == WG_AST_GLOBAL || node->kind == WG_AST_ATTRIBUTE
      || node->kind == WG_AST_SUBSCRIPT)
    return;
  if (!wg_ast_is_sequence (node))
    {
      wg_parser_fail (self, node->offset, _ ("this cannot be assigned to"));
      return;
    }
  for (int i = 0; i < node->items.length; i++)
    {
      const WgAst *item = node->items.nodes[i];

      /* One item may have a star. A second star is left on, and so it is refused. */
      if (item->kind == WG_AST_STAR && !has_star)
        {
          has_star = TRUE;
          item = item->operand;
        }
      wg_parser_check_target (self, item);
    }
}

/* Reads the stars before a parameter. *@plain_kind is the kind of a parameter without any, which
 * changes after a single star. */
static WgParameterKind
parse_parameter_kind (WgParser *self, WgParameterKind *plain_kind)
{
  if (wg_parser_accept (self, "**"))
    return WG_PARAMETER_KEYWORDS;
  if (*plain_kind != WG_PARAMETER_EITHER || !wg_parser_accept (self, "*"))
    return *plain_kind;
  *plain_kind = WG_PARAMETER_KEYWORD;
  return wg_parser_accept (self, ",") ? WG_PARAMETER_KEYWORD : WG_PARAMETER_REST;
}

static WgAst *
parse_parameter (WgParser *self, WgParameterKind *plain_kind, gboolean may_be_annotated)
{
  WgAst *node = wg_parser_node (self, WG_AST_PARAMETER);
  WgParameterKind kind = parse_parameter_kind (self, plain_kind);

  node->parameter.kind = kind;
  node->parameter.name = wg_parser_expect_name (self);
  if (may_be_annotated && wg_parser_accept (self, ":"))
    wg_parse_expression (self); /* annotations have no effect */
  if (kind != WG_PARAMETER_REST && kind != WG_PARAMETER_KEYWORDS && wg_parser_accept (self, "="))
    node->parameter.default_value = wg_parse_expression (self);
  return node;
}

static void
check_parameter_order (WgParser *self, const WgAst *previous, const WgAst *node)
{
  if (previous->parameter.kind == WG_PARAMETER_KEYWORDS)
    wg_parser_fail (self, node->offset, _ ("no parameter may follow one with '**'"));
  else if (previous->parameter.default_value && !node->parameter.default_value
           && node->parameter.kind == WG_PARAMETER_EITHER)
    wg_parser_fail (self, node->offset,
                    _ ("a parameter without a default follows one with a default"));
}

/* A `/` makes the parameters before it positional. */
static void
make_positional (WgAstList *parameters)
{
  for (int i = 0; i < parameters->length; i++)
    if (parameters->nodes[i]->parameter.kind == WG_PARAMETER_EITHER)
      parameters->nodes[i]->parameter.kind = WG_PARAMETER_POSITIONAL;
}

void
wg_parse_parameters (WgParser *self, WgAstList *parameters, const char *closer)
{
  WgParameterKind plain_kind = WG_PARAMETER_EITHER;
  gboolean is_lambda = g_str_equal (closer, ":");

  while (wg_parser_has_item (self, closer, parameters->length == 0))
    {
      gboolean slash_may_follow = parameters->length > 0 && plain_kind == WG_PARAMETER_EITHER
                                  && parameters->nodes[0]->parameter.kind == WG_PARAMETER_EITHER;

      if (slash_may_follow && wg_parser_accept (self, "/"))
        {
          make_positional (parameters);
          continue;
        }

      WgAst *parameter = parse_parameter (self, &plain_kind, !is_lambda);
      if (parameters->length > 0)
        check_parameter_order (self, parameters->nodes[parameters->length - 1], parameter);
      wg_ast_list_append (parameters, parameter);
    }
}
