/* Expressions, from the loosest operator down to the tightest. */
#include "script/syntax/wg-parser.h"

/* The limit on the parser's recursion. It leaves room for signs and `not` inside the deepest
 * brackets that the lexer allows. */
#define MAX_DEPTH (3 * WG_SYNTAX_MAX_NESTING)

static WgAst *
parse_nested (WgParser *self, WgAst *(*parse) (WgParser *self))
{
  self->depth++;
  if (self->depth > MAX_DEPTH)
    wg_parser_fail (self, self->lexer.token.offset, _ ("the expression nests too deeply"));

  WgAst *node = parse (self);
  self->depth--;
  return node;
}

/* Makes a node at the current token, and consumes that token. */
static WgAst *
take_operator (WgParser *self, WgAstKind kind)
{
  WgAst *node = wg_parser_node (self, kind);

  wg_lexer_advance (&self->lexer);
  return node;
}

/* The WgBinary that the current token spells, or WG_NO_OPERATOR. */
static int
current_operator (const WgParser *self)
{
  const WgToken *token = &self->lexer.token;

  /* The commonest symbols are ruled out first, to save the search. */
  if (token->kind != WG_TOKEN_SYMBOL || strchr (",()[]", *token->text))
    return WG_NO_OPERATOR;
  return wg_parser_find_operator (token->text, strlen (token->text));
}

/* A primary with any signs before it, and any power after it. */
static WgAst *
parse_factor (WgParser *self)
{
  static const char *const signs[] = {
    [WG_UNARY_MINUS] = "-", [WG_UNARY_PLUS] = "+", [WG_UNARY_INVERT] = "~"
  };

  for (size_t op = 0; op < G_N_ELEMENTS (signs); op++)
    if (wg_parser_at (self, signs[op]))
      {
        WgAst *node = take_operator (self, WG_AST_UNARY);

        node->unary.op = op;
        node->unary.operand = parse_nested (self, parse_factor);
        return node;
      }

  WgAst *base = wg_parse_primary (self);
  if (!wg_parser_at (self, "**"))
    return base;

  WgAst *power = take_operator (self, WG_AST_BINARY);
  power->binary.op = WG_BINARY_POW;
  power->binary.left = base;
  power->binary.right = parse_nested (self, parse_factor);
  return power;
}

/* Reads factors, joined by the arithmetic operators whose precedence is above @precedence. */
static WgAst *
parse_tighter_than (WgParser *self, int precedence)
{
  static const int precedences[WG_BINARY_GE + 1] = {
    [WG_BINARY_OR] = 1,         [WG_BINARY_XOR] = 2,         [WG_BINARY_AND] = 3,
    [WG_BINARY_SHIFT_LEFT] = 4, [WG_BINARY_SHIFT_RIGHT] = 4, [WG_BINARY_ADD] = 5,
    [WG_BINARY_SUB] = 5,        [WG_BINARY_MUL] = 6,         [WG_BINARY_DIV] = 6,
    [WG_BINARY_FLOOR_DIV] = 6,  [WG_BINARY_MOD] = 6,         [WG_BINARY_MATMUL] = 6,
  };
  WgAst *left = parse_factor (self);

  for (;;)
    {
      int op = current_operator (self);

      if (op == WG_NO_OPERATOR || precedences[op] <= precedence)
        return left;

      WgAst *node = take_operator (self, WG_AST_BINARY);
      node->binary.op = op;
      node->binary.left = left;
      node->binary.right = parse_tighter_than (self, precedences[op]);
      left = node;
    }
}

/* Consumes a comparison's operator. Gives a WgBinary, a WgRelation or WG_NO_OPERATOR. */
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
  return wg_parser_accept (self, "in") ? WG_RELATION_IN : WG_NO_OPERATOR;
}

/* Reads `< b` or `not in b`. NULL if no comparison follows. */
static WgAst *
parse_relation (WgParser *self)
{
  int offset = self->lexer.token.offset;
  int op = accept_relation (self);

  if (op == WG_NO_OPERATOR)
    return NULL;

  WgAst *node = wg_ast_new (self->lexer.program, WG_AST_RELATION, offset);
  node->relation.op = op;
  node->relation.right = parse_tighter_than (self, 0);
  return node;
}

static WgAst *
parse_comparison (WgParser *self)
{
  WgAst *left = parse_tighter_than (self, 0);
  WgAst *first = parse_relation (self);

  if (first == NULL)
    return left;

  WgAst *next = parse_relation (self);

  /* A lone a < b needs no chain, and is evaluated faster as a plain operator. */
  if (next == NULL && first->relation.op <= WG_BINARY_GE)
    {
      WgAst *node = wg_ast_new (self->lexer.program, WG_AST_BINARY, first->offset);

      node->binary.op = first->relation.op;
      node->binary.left = left;
      node->binary.right = first->relation.right;
      return node;
    }

  WgAst *chain = wg_ast_new (self->lexer.program, WG_AST_COMPARISON, first->offset);
  chain->comparison.first = left;
  wg_ast_list_append (&chain->comparison.relations, first);
  for (; next; next = parse_relation (self))
    wg_ast_list_append (&chain->comparison.relations, next);
  return chain;
}

static WgAst *
parse_inversion (WgParser *self)
{
  if (!wg_parser_at (self, "not"))
    return parse_comparison (self);

  WgAst *node = take_operator (self, WG_AST_NOT);
  node->operand = parse_nested (self, parse_inversion);
  return node;
}

static WgAst *
parse_logical (WgParser *self, const char *word, WgAstKind kind,
               WgAst *(*parse_operand) (WgParser *self))
{
  WgAst *left = parse_operand (self);

  while (wg_parser_at (self, word))
    {
      WgAst *node = take_operator (self, kind);

      node->logical.left = left;
      node->logical.right = parse_operand (self);
      left = node;
    }
  return left;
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
  WgAst *node = take_operator (self, WG_AST_FUNCTION);

  node->function.name = "<lambda>";
  wg_parse_parameters (self, &node->function.parameters, ":");
  node->function.body = wg_parser_node (self, WG_AST_RETURN);
  node->function.body->operand = wg_parse_expression (self);
  return node;
}

static WgAst *
parse_conditional (WgParser *self)
{
  if (wg_parser_at (self, "lambda"))
    return parse_lambda (self);

  WgAst *first = wg_parse_disjunction (self);
  if (!wg_parser_at (self, "if"))
    return first;

  WgAst *node = take_operator (self, WG_AST_CONDITIONAL);
  node->branch.then = first;
  node->branch.condition = wg_parse_disjunction (self);
  wg_parser_expect (self, "else");
  node->branch.otherwise = wg_parse_expression (self);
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

  WgAst *star = take_operator (self, WG_AST_STAR);
  star->operand = parse (self);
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
  wg_ast_list_append (&tuple->items, first);
  while (wg_parser_accept (self, ",") && starts_item (self))
    wg_ast_list_append (&tuple->items, parse_item (self));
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
  WgAst *target = wg_parse_list_of (self, parse_target);

  wg_parser_check_target (self, target);
  wg_parser_expect (self, "in");

  /* The node is placed at the iterable, since that is what can fail. */
  WgAst *node = wg_parser_node (self, WG_AST_CLAUSE);
  node->clause.target = target;
  node->clause.iterable = parse_iterable (self);
  return node;
}
