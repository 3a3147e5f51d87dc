/* Atoms and brackets, and the calls, attributes and subscripts that follow them. */
#include "script/syntax/wg-parser.h"

static WgAst *
parse_comprehension (WgParser *self, WgAst *element, WgComprehensionKind kind)
{
  WgAst *node = wg_parser_node (self, WG_AST_COMPREHENSION);

  node->comprehension.kind = kind;
  node->comprehension.element = element;
  while (wg_parser_accept (self, "for"))
    {
      WgAst *clause = wg_parse_clause (self, wg_parse_disjunction);

      while (wg_parser_accept (self, "if"))
        wg_ast_list_append (&clause->clause.conditions, wg_parse_disjunction (self));
      wg_ast_list_append (&node->comprehension.clauses, clause);
    }
  return node;
}

static WgAst *
parse_double_star (WgParser *self)
{
  WgAst *node = wg_parser_node (self, WG_AST_DOUBLE_STAR);

  wg_parser_expect (self, "**");
  node->operand = wg_parse_expression (self);
  return node;
}

static WgAst *
parse_dict_item (WgParser *self)
{
  if (wg_parser_at (self, "**"))
    return parse_double_star (self);

  WgAst *node = wg_parser_node (self, WG_AST_ENTRY);
  node->entry.key = wg_parse_starred (self);
  if (wg_parser_at (self, ",") || wg_parser_at (self, "}") || wg_parser_at (self, "for"))
    wg_lexer_fail (&self->lexer, WG_RAISE_MISSING, node->offset, _ ("the notation has no sets"));
  wg_parser_expect (self, ":");
  node->entry.value = wg_parse_expression (self);
  return node;
}

typedef struct
{
  const char *opener;
  const char *closer;
  WgAst *(*parse_item) (WgParser *self);
  WgAstKind kind;                    /* if it holds items */
  WgComprehensionKind comprehension; /* if it holds a `for` */
} Brackets;

static const Brackets all_brackets[] = {
  { "(", ")", wg_parse_starred, WG_AST_TUPLE, WG_COMPREHENSION_GENERATOR },
  { "[", "]", wg_parse_starred, WG_AST_LIST, WG_COMPREHENSION_LIST },
  { "{", "}", parse_dict_item, WG_AST_DICT, WG_COMPREHENSION_DICT },
};

/* A tuple, a list, a dict, a comprehension, or an expression in parentheses. */
static WgAst *
parse_display (WgParser *self, const Brackets *brackets)
{
  WgAst *node = wg_parser_node (self, brackets->kind);

  wg_parser_expect (self, brackets->opener);
  if (!wg_parser_has_item (self, brackets->closer, TRUE))
    return node;

  WgAst *first = brackets->parse_item (self);
  if (wg_parser_at (self, "for") && first->kind != WG_AST_DOUBLE_STAR)
    {
      WgAst *comprehension = parse_comprehension (self, first, brackets->comprehension);

      wg_parser_expect (self, brackets->closer);
      return comprehension;
    }
  if (brackets->kind == WG_AST_TUPLE && !wg_parser_at (self, ","))
    {
      /* Without a comma, parentheses only group. */
      wg_parser_expect (self, brackets->closer);
      return first;
    }

  wg_ast_list_append (&node->items, first);
  while (wg_parser_has_item (self, brackets->closer, FALSE))
    wg_ast_list_append (&node->items, brackets->parse_item (self));
  return node;
}

static WgAst *
parse_atom (WgParser *self)
{
  const WgToken *token = &self->lexer.token;
  WgAst *node;

  if (token->kind == WG_TOKEN_QUOTE)
    return wg_parse_strings (self);
  for (size_t i = 0; i < G_N_ELEMENTS (all_brackets); i++)
    if (wg_parser_at (self, all_brackets[i].opener))
      return parse_display (self, &all_brackets[i]);

  if (token->kind == WG_TOKEN_NAME)
    node = wg_parser_variable (self, token->text);
  else if (token->kind == WG_TOKEN_NUMBER)
    node = wg_parser_constant (self, token->number);
  else if (wg_parser_at (self, "True") || wg_parser_at (self, "False"))
    node = wg_parser_constant (self, wg_value_bool (wg_parser_at (self, "True")));
  else if (wg_parser_at (self, "..."))
    node = wg_parser_constant (self, WG_ELLIPSIS);
  else
    {
      if (!wg_parser_at (self, "None"))
        wg_parser_fail_unexpected (self, _ ("an expression"));
      node = wg_parser_constant (self, WG_NONE);
    }
  wg_lexer_advance (&self->lexer);
  return node;
}

static WgAst *
parse_argument (WgParser *self)
{
  if (wg_parser_at (self, "**"))
    return parse_double_star (self);

  WgAst *first = wg_parse_starred (self);
  if (wg_parser_at (self, "for"))
    return parse_comprehension (self, first, WG_COMPREHENSION_GENERATOR);
  if (first->kind != WG_AST_GLOBAL || !wg_parser_at (self, "="))
    return first;

  WgAst *node = wg_parser_node (self, WG_AST_KEYWORD);
  wg_parser_expect (self, "=");
  node->keyword.name = first->variable.name;
  node->keyword.value = wg_parse_expression (self);
  return node;
}

/* Puts the keywords last, since f(a=1, *b) passes b's items before a. */
static void
parse_arguments (WgParser *self, WgAstList *arguments)
{
  g_autoptr (GPtrArray) keywords = g_ptr_array_new ();

  for (gboolean first = TRUE; wg_parser_has_item (self, ")", first); first = FALSE)
    {
      WgAst *argument = parse_argument (self);

      if (argument->kind == WG_AST_KEYWORD || argument->kind == WG_AST_DOUBLE_STAR)
        g_ptr_array_add (keywords, argument);
      else if (keywords->len > 0 && argument->kind != WG_AST_STAR)
        wg_parser_fail (self, argument->offset,
                        _ ("a positional argument follows a keyword argument"));
      else
        wg_ast_list_append (arguments, argument);
    }
  for (guint i = 0; i < keywords->len; i++)
    wg_ast_list_append (arguments, keywords->pdata[i]);
}

static WgAst *
parse_slice_bound (WgParser *self)
{
  gboolean absent =
      wg_parser_at (self, ":") || wg_parser_at (self, ",") || wg_parser_at (self, "]");

  return absent ? NULL : wg_parse_expression (self);
}

static WgAst *
parse_index (WgParser *self)
{
  WgAst *start = wg_parser_at (self, ":") ? NULL : wg_parse_starred (self);

  if (start && !wg_parser_at (self, ":"))
    return start;

  WgAst *node = wg_parser_node (self, WG_AST_SLICE);
  wg_parser_expect (self, ":");
  node->slice.start = start;
  node->slice.stop = parse_slice_bound (self);
  if (wg_parser_accept (self, ":"))
    node->slice.step = parse_slice_bound (self);
  return node;
}

static WgAst *
parse_subscript (WgParser *self)
{
  WgAst *first = parse_index (self);

  if (first->kind != WG_AST_STAR && wg_parser_accept (self, "]"))
    return first;

  WgAst *tuple = wg_parser_node (self, WG_AST_TUPLE);
  wg_ast_list_append (&tuple->items, first);
  while (wg_parser_has_item (self, "]", FALSE))
    wg_ast_list_append (&tuple->items, parse_index (self));
  return tuple;
}

/* Reads one `.name`, `(arguments)` or `[key]` after @owner. NULL if none follows. */
static WgAst *
parse_trailer (WgParser *self, WgAst *owner)
{
  int offset = self->lexer.token.offset;
  WgAst *node = NULL;

  if (wg_parser_accept (self, "."))
    {
      node = wg_parser_node (self, WG_AST_ATTRIBUTE);
      node->attribute.owner = owner;
      node->attribute.name = wg_parser_expect_name (self);
    }
  else if (wg_parser_accept (self, "("))
    {
      node = wg_ast_new (self->lexer.program, WG_AST_CALL, owner->offset);
      node->call.callee = owner;
      parse_arguments (self, &node->call.arguments);
    }
  else if (wg_parser_accept (self, "["))
    {
      node = wg_ast_new (self->lexer.program, WG_AST_SUBSCRIPT, offset);
      node->subscript.owner = owner;
      node->subscript.key = parse_subscript (self);
    }
  return node;
}

WgAst *
wg_parse_primary (WgParser *self)
{
  WgAst *node = parse_atom (self);
  WgAst *longer;

  while ((longer = parse_trailer (self, node)))
    node = longer;
  return node;
}
