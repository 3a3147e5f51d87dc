/* Expressions, from the loosest operator down to the tightest. */
#include "script/syntax/wg-parser.h"

/* Brackets count twice, since both an expression and a factor begin inside them. */
#define MAX_DEPTH (3 * WG_SYNTAX_MAX_NESTING)

static WgAst *
parse_nested (WgParser *self, WgAst *(*parse) (WgParser *self))
{
  if (++self->depth > MAX_DEPTH)
    wg_parser_fail (self, self->lexer.token.offset, _ ("the expression nests too deeply"));

  WgAst *node = parse (self);
  self->depth--;
  return node;
}

/* A node for the current token, which is consumed. */
static WgAst *
take_operator (WgParser *self, WgAstKind kind, int op, WgAst *left)
{
  WgAst *node = wg_parser_node (self, kind);

  node->op = op;
  node->a = left;
  wg_lexer_advance (&self->lexer);
  return node;
}

static int
current_operator (const WgParser *self)
{
  const WgToken *token = &self->lexer.token;

  return token->kind == WG_TOKEN_SYMBOL && !strchr (",()[]", *token->text)
             ? wg_parser_find_operator (token->text, strlen (token->text))
             : -1;
}

static WgAst *
parse_factor (WgParser *self)
{
  static const char *const signs[] = {
    [WG_UNARY_MINUS] = "-", [WG_UNARY_PLUS] = "+", [WG_UNARY_INVERT] = "~"
  };
  WgAst *node;

  for (size_t op = 0; op < G_N_ELEMENTS (signs); op++)
    if (wg_parser_at (self, signs[op]))
      {
        node = take_operator (self, WG_AST_UNARY, op, NULL);
        node->a = parse_nested (self, parse_factor);
        return node;
      }
  node = wg_parse_primary (self);
  if (wg_parser_at (self, "**"))
    {
      node = take_operator (self, WG_AST_BINARY, WG_BINARY_POW, node);
      node->b = parse_nested (self, parse_factor);
    }
  return node;
}

static WgAst *
parse_tighter_than (WgParser *self, int level)
{
  static const int levels[WG_BINARY_GE + 1] = {
    [WG_BINARY_OR] = 1,         [WG_BINARY_XOR] = 2,         [WG_BINARY_AND] = 3,
    [WG_BINARY_SHIFT_LEFT] = 4, [WG_BINARY_SHIFT_RIGHT] = 4, [WG_BINARY_ADD] = 5,
    [WG_BINARY_SUB] = 5,        [WG_BINARY_MUL] = 6,         [WG_BINARY_DIV] = 6,
    [WG_BINARY_FLOOR_DIV] = 6,  [WG_BINARY_MOD] = 6,         [WG_BINARY_MATMUL] = 6,
  };
  WgAst *node = parse_factor (self);

  for (int op; (op = current_operator (self)) >= 0 && levels[op] > level;)
    {
      node = take_operator (self, WG_AST_BINARY, op, node);
      node->b = parse_tighter_than (self, levels[op]);
    }
  return node;
}

/* Consumes a comparison's operator, or gives -1. */
static int
accept_relation (WgParser *self)
{
  int op = current_operator (self);

  if (op >= WG_BINARY_EQ)
    {
      wg_lexer_advance (&self->lexer);
      return op;
    }
  if (wg_parser_accept (self, "is"))
    return wg_parser_accept (self, "not") ? WG_RELATION_IS_NOT : WG_RELATION_IS;
  if (wg_parser_accept (self, "not"))
    {
      wg_parser_expect (self, "in");
      return WG_RELATION_NOT_IN;
    }
  return wg_parser_accept (self, "in") ? WG_RELATION_IN : -1;
}

static WgAst *
parse_comparison (WgParser *self)
{
  WgAst *left = parse_tighter_than (self, 0);
  WgAst *chain = NULL;
  int offset = self->lexer.token.offset;

  for (int op; (op = accept_relation (self)) >= 0; offset = self->lexer.token.offset)
    {
      WgAst *operand = wg_ast_new (self->lexer.program, WG_AST_OPERAND, offset);

      operand->op = op;
      operand->a = parse_tighter_than (self, 0);
      if (chain == NULL)
        chain = wg_ast_new (self->lexer.program, WG_AST_COMPARE, offset);
      wg_ast_append (chain, operand);
    }
  if (chain == NULL)
    return left;
  chain->a = left;
  if (chain->n_items == 1 && chain->items[0]->op <= WG_BINARY_GE)
    {
      chain->kind = WG_AST_BINARY;
      chain->op = chain->items[0]->op;
      chain->b = chain->items[0]->a;
      chain->n_items = 0;
    }
  return chain;
}

static WgAst *
parse_inversion (WgParser *self)
{
  if (!wg_parser_at (self, "not"))
    return parse_comparison (self);

  WgAst *node = take_operator (self, WG_AST_NOT, 0, NULL);
  node->a = parse_nested (self, parse_inversion);
  return node;
}

static WgAst *
parse_logical (WgParser *self, const char *word, WgAstKind kind,
               WgAst *(*parse_operand) (WgParser *self))
{
  WgAst *node = parse_operand (self);

  while (wg_parser_at (self, word))
    {
      node = take_operator (self, kind, 0, node);
      node->b = parse_operand (self);
    }
  return node;
}

static WgAst *
parse_conjunction (WgParser *self)
{
  return parse_logical (self, "and", WG_AST_AND, parse_inversion);
}

WgAst *
wg_parse_disjunction (WgParser *self)
{
  return parse_logical (self, "or", WG_AST_OR, parse_conjunction);
}

static WgAst *
parse_lambda (WgParser *self)
{
  WgAst *function = take_operator (self, WG_AST_FUNCTION, 0, NULL);

  function->name = "<lambda>";
  wg_parse_parameters (self, function, ":");
  function->a = wg_parser_node (self, WG_AST_RETURN);
  function->a->a = wg_parse_expression (self);
  return function;
}

static WgAst *
parse_conditional (WgParser *self)
{
  if (wg_parser_at (self, "lambda"))
    return parse_lambda (self);

  WgAst *chosen = wg_parse_disjunction (self);
  if (!wg_parser_at (self, "if"))
    return chosen;

  WgAst *node = take_operator (self, WG_AST_CONDITIONAL, 0, NULL);
  node->b = chosen;
  node->a = wg_parse_disjunction (self);
  wg_parser_expect (self, "else");
  node->c = wg_parse_expression (self);
  return node;
}

WgAst *
wg_parse_expression (WgParser *self)
{
  return parse_nested (self, parse_conditional);
}

static WgAst *
parse_maybe_starred (WgParser *self, WgAst *(*parse) (WgParser *self))
{
  if (!wg_parser_at (self, "*"))
    return parse (self);

  WgAst *star = take_operator (self, WG_AST_STAR, 0, NULL);
  star->a = parse (self);
  return star;
}

WgAst *
wg_parse_starred (WgParser *self)
{
  return parse_maybe_starred (self, wg_parse_expression);
}

static gboolean
starts_item (const WgParser *self)
{
  static const char *const openers[] = { "(",   "[",   "{",      "+",    "-",    "~",     "*",
                                         "...", "not", "lambda", "None", "True", "False", NULL };
  WgTokenKind kind = self->lexer.token.kind;

  return kind == WG_TOKEN_NAME || kind == WG_TOKEN_NUMBER || kind == WG_TOKEN_QUOTE
         || g_strv_contains (openers, self->lexer.token.text);
}

WgAst *
wg_parse_list_of (WgParser *self, WgAst *(*parse_item) (WgParser *self))
{
  int offset = self->lexer.token.offset;
  WgAst *first = parse_item (self);

  if (!wg_parser_at (self, ","))
    return first;

  WgAst *tuple = wg_ast_new (self->lexer.program, WG_AST_TUPLE, offset);
  wg_ast_append (tuple, first);
  while (wg_parser_accept (self, ",") && starts_item (self))
    wg_ast_append (tuple, parse_item (self));
  return tuple;
}

WgAst *
wg_parse_expressions (WgParser *self)
{
  return wg_parse_list_of (self, wg_parse_starred);
}

static WgAst *
parse_target (WgParser *self)
{
  return parse_maybe_starred (self, wg_parse_primary);
}

WgAst *
wg_parse_clause (WgParser *self, WgAst *(*parse_iterable) (WgParser *self))
{
  WgAst *clause = wg_parser_node (self, WG_AST_CLAUSE);

  clause->a = wg_parse_list_of (self, parse_target);
  wg_parser_check_target (self, clause->a);
  wg_parser_expect (self, "in");
  clause->offset = self->lexer.token.offset;
  clause->b = parse_iterable (self);
  return clause;
}
