/* Statements that open blocks, and the whole program. */
#include "script/syntax/wg-parser.h"

static void parse_statement (WgParser *self, WgAst *block);

/* For what a later line might still supply. */
static void
fail_unfinished (WgParser *self, int offset, const char *message)
{
  WgLexer *lexer = &self->lexer;

  if (!lexer->fault->error)
    lexer->fault->needs_more = lexer->program->source[lexer->token.offset] == '\0';
  wg_parser_fail (self, offset, message);
}

static WgAst *
parse_block (WgParser *self)
{
  WgLexer *lexer = &self->lexer;
  WgAst *block = wg_parser_node (self, WG_AST_BLOCK);

  wg_parser_expect (self, ":");
  if (lexer->token.kind != WG_TOKEN_NEWLINE)
    {
      wg_parse_simple_statements (self, block);
      return block;
    }
  wg_lexer_advance (lexer);
  if (lexer->token.kind != WG_TOKEN_INDENT)
    fail_unfinished (self, block->offset, _ ("an indented block must follow this line"));
  wg_lexer_advance (lexer);
  while (lexer->token.kind != WG_TOKEN_DEDENT && lexer->token.kind != WG_TOKEN_END)
    parse_statement (self, block);
  lexer->program->ends_in_block = lexer->program->source[lexer->token.offset] == '\0';
  wg_lexer_advance (lexer);
  return block;
}

static WgAst *
parse_block_after (WgParser *self, const char *word)
{
  return wg_parser_accept (self, word) ? parse_block (self) : NULL;
}

static WgAst *
parse_body (WgParser *self, gboolean in_loop, gboolean in_function)
{
  gboolean was_in_loop = self->in_loop;
  gboolean was_in_function = self->in_function;

  self->in_loop = in_loop;
  self->in_function = in_function;

  WgAst *block = parse_block (self);
  self->in_loop = was_in_loop;
  self->in_function = was_in_function;
  return block;
}

static WgAst *
parse_if (WgParser *self)
{
  WgAst *first = NULL;
  WgAst **link = &first;

  do
    {
      WgAst *node = *link = wg_parser_node (self, WG_AST_IF);

      node->a = wg_parse_expression (self);
      node->b = parse_block (self);
      link = &node->c;
    }
  while (wg_parser_accept (self, "elif"));
  *link = parse_block_after (self, "else");
  return first;
}

static WgAst *
parse_loop (WgParser *self, WgAstKind kind)
{
  WgAst *node = wg_parser_node (self, kind);

  node->a = kind == WG_AST_FOR ? wg_parse_clause (self, wg_parse_expressions)
                               : wg_parse_expression (self);
  node->b = parse_body (self, TRUE, self->in_function);
  node->c = parse_block_after (self, "else");
  return node;
}

static WgAst *
parse_with (WgParser *self)
{
  WgAst *first = NULL;
  WgAst **link = &first;

  do
    {
      WgAst *node = *link = wg_parser_node (self, WG_AST_WITH);

      node->a = wg_parse_expression (self);
      if (wg_parser_accept (self, "as"))
        wg_parser_check_target (self, node->b = wg_parse_primary (self));
      link = &node->c;
    }
  while (wg_parser_accept (self, ","));
  *link = parse_block (self);
  return first;
}

static WgAst *
parse_try (WgParser *self, int offset)
{
  WgAst *node = wg_parser_node (self, WG_AST_TRY);

  node->a = parse_block (self);
  for (gboolean more = TRUE; more && wg_parser_accept (self, "except");)
    {
      WgAst *handler = wg_parser_node (self, WG_AST_HANDLER);

      more = !wg_parser_at (self, ":");
      if (more)
        handler->a = wg_parse_expression (self);
      if (wg_parser_accept (self, "as"))
        handler->b = wg_parser_variable (self, wg_parser_expect_name (self));
      handler->c = parse_block (self);
      wg_ast_append (node, handler);
    }
  if (node->n_items > 0)
    node->b = parse_block_after (self, "else");
  node->c = parse_block_after (self, "finally");
  if (node->n_items == 0 && node->c == NULL)
    fail_unfinished (self, offset, _ ("'try' needs 'except' or 'finally'"));
  return node;
}

static WgAst *
parse_definition (WgParser *self)
{
  WgAst *value = NULL;
  WgAst **link = &value;

  while (wg_parser_accept (self, "@"))
    {
      WgAst *node = *link = wg_parser_node (self, WG_AST_DECORATE);

      node->a = wg_parse_expression (self);
      if (self->lexer.token.kind != WG_TOKEN_NEWLINE)
        wg_parser_fail_unexpected (self, _ ("the end of the line"));
      wg_lexer_advance (&self->lexer);
      if (self->lexer.token.kind == WG_TOKEN_END)
        fail_unfinished (self, node->offset, _ ("a function must follow this line"));
      link = &node->b;
    }
  wg_parser_expect (self, "def");

  WgAst *function = *link = wg_parser_node (self, WG_AST_FUNCTION);
  function->name = wg_parser_expect_name (self);
  wg_parser_expect (self, "(");
  wg_parse_parameters (self, function, ")");
  if (wg_parser_accept (self, "->"))
    wg_parse_expression (self); /* annotations have no effect */
  function->a = parse_body (self, FALSE, TRUE);
  return wg_parser_assignment (self, function->name, value);
}

static void
parse_statement (WgParser *self, WgAst *block)
{
  int offset = self->lexer.token.offset;

  if (wg_parser_accept (self, "if"))
    wg_ast_append (block, parse_if (self));
  else if (wg_parser_accept (self, "while"))
    wg_ast_append (block, parse_loop (self, WG_AST_WHILE));
  else if (wg_parser_accept (self, "for"))
    wg_ast_append (block, parse_loop (self, WG_AST_FOR));
  else if (wg_parser_accept (self, "with"))
    wg_ast_append (block, parse_with (self));
  else if (wg_parser_accept (self, "try"))
    wg_ast_append (block, parse_try (self, offset));
  else if (wg_parser_at (self, "def") || wg_parser_at (self, "@"))
    wg_ast_append (block, parse_definition (self));
  else
    wg_parse_simple_statements (self, block);
}

gboolean
wg_program_parse (WgProgram *self, WgSyntaxFault *fault)
{
  WgParser parser = { .lexer = { .program = self, .fault = fault, .at_line_start = TRUE } };

  self->root = wg_parser_node (&parser, WG_AST_BLOCK);
  wg_lexer_advance (&parser.lexer);
  while (parser.lexer.token.kind != WG_TOKEN_END)
    parse_statement (&parser, self->root);
  return fault->error == NULL;
}
