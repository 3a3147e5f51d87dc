/* Statements that open blocks, and the whole program. */
#include "script/syntax/wg-parser.h"

static void parse_statement (WgParser *self, WgAstList *block);

/* Fails, and notes whether the script ends here: a prompt then asks for another line. */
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
      wg_parse_simple_statements (self, &block->items);
      return block;
    }
  wg_lexer_advance (lexer);
  if (lexer->token.kind != WG_TOKEN_INDENT)
    fail_unfinished (self, block->offset, _ ("an indented block must follow this line"));
  wg_lexer_advance (lexer);
  while (lexer->token.kind != WG_TOKEN_DEDENT && lexer->token.kind != WG_TOKEN_END)
    parse_statement (self, &block->items);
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

/* Each `elif` becomes an IF in the `else` of the one before. */
static WgAst *
parse_if (WgParser *self)
{
  WgAst *first = NULL;
  WgAst **link = &first;

  do
    {
      WgAst *node = wg_parser_node (self, WG_AST_IF);

      node->branch.condition = wg_parse_expression (self);
      node->branch.then = parse_block (self);
      *link = node;
      link = &node->branch.otherwise;
    }
  while (wg_parser_accept (self, "elif"));
  *link = parse_block_after (self, "else");
  return first;
}

static WgAst *
parse_loop (WgParser *self, WgAstKind kind)
{
  WgAst *node = wg_parser_node (self, kind);

  if (kind == WG_AST_FOR)
    node->loop.clause = wg_parse_clause (self, wg_parse_expressions);
  else
    node->loop.condition = wg_parse_expression (self);
  node->loop.body = parse_body (self, TRUE, self->in_function);
  node->loop.otherwise = parse_block_after (self, "else");
  return node;
}

static WgAst *
parse_with (WgParser *self)
{
  WgAst *first = NULL;
  WgAst **link = &first;

  do
    {
      WgAst *node = wg_parser_node (self, WG_AST_WITH);

      node->with.context = wg_parse_expression (self);
      if (wg_parser_accept (self, "as"))
        {
          node->with.target = wg_parse_primary (self);
          wg_parser_check_target (self, node->with.target);
        }
      *link = node;
      link = &node->with.body;
    }
  while (wg_parser_accept (self, ","));
  *link = parse_block (self);
  return first;
}

static WgAst *
parse_handler (WgParser *self)
{
  WgAst *node = wg_parser_node (self, WG_AST_HANDLER);

  if (!wg_parser_at (self, ":"))
    node->handler.classes = wg_parse_expression (self);
  if (wg_parser_accept (self, "as"))
    node->handler.variable = wg_parser_variable (self, wg_parser_expect_name (self));
  node->handler.body = parse_block (self);
  return node;
}

static WgAst *
parse_try (WgParser *self, int offset)
{
  WgAst *node = wg_parser_node (self, WG_AST_TRY);

  node->try_statement.body = parse_block (self);
  while (wg_parser_accept (self, "except"))
    {
      WgAst *handler = parse_handler (self);

      wg_ast_list_append (&node->try_statement.handlers, handler);
      if (handler->handler.classes == NULL)
        break; /* a bare `except` must be the last */
    }
  if (node->try_statement.handlers.length > 0)
    node->try_statement.otherwise = parse_block_after (self, "else");
  node->try_statement.finally = parse_block_after (self, "finally");
  if (node->try_statement.handlers.length == 0 && node->try_statement.finally == NULL)
    fail_unfinished (self, offset, _ ("'try' needs 'except' or 'finally'"));
  return node;
}

static WgAst *
parse_decorator (WgParser *self)
{
  WgAst *node = wg_parser_node (self, WG_AST_DECORATED);

  node->decorated.decorator = wg_parse_expression (self);
  if (self->lexer.token.kind != WG_TOKEN_NEWLINE)
    wg_parser_fail_unexpected (self, _ ("the end of the line"));
  wg_lexer_advance (&self->lexer);
  if (self->lexer.token.kind == WG_TOKEN_END)
    fail_unfinished (self, node->offset, _ ("a function must follow this line"));
  return node;
}

static WgAst *
parse_function (WgParser *self)
{
  wg_parser_expect (self, "def");

  WgAst *node = wg_parser_node (self, WG_AST_FUNCTION);
  node->function.name = wg_parser_expect_name (self);
  wg_parser_expect (self, "(");
  wg_parse_parameters (self, &node->function.parameters, ")");
  if (wg_parser_accept (self, "->"))
    wg_parse_expression (self); /* annotations have no effect */
  node->function.body = parse_body (self, FALSE, TRUE);
  return node;
}

/* A definition is an assignment of the function, inside its decorators, to its name. */
static WgAst *
parse_definition (WgParser *self)
{
  WgAst *value = NULL;
  WgAst **link = &value;

  while (wg_parser_accept (self, "@"))
    {
      WgAst *node = parse_decorator (self);

      *link = node;
      link = &node->decorated.function;
    }

  WgAst *function = parse_function (self);
  *link = function;
  return wg_parser_assignment (self, function->function.name, value);
}

static void
parse_statement (WgParser *self, WgAstList *block)
{
  int offset = self->lexer.token.offset;

  if (wg_parser_accept (self, "if"))
    wg_ast_list_append (block, parse_if (self));
  else if (wg_parser_accept (self, "while"))
    wg_ast_list_append (block, parse_loop (self, WG_AST_WHILE));
  else if (wg_parser_accept (self, "for"))
    wg_ast_list_append (block, parse_loop (self, WG_AST_FOR));
  else if (wg_parser_accept (self, "with"))
    wg_ast_list_append (block, parse_with (self));
  else if (wg_parser_accept (self, "try"))
    wg_ast_list_append (block, parse_try (self, offset));
  else if (wg_parser_at (self, "def") || wg_parser_at (self, "@"))
    wg_ast_list_append (block, parse_definition (self));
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
    parse_statement (&parser, &self->root->items);
  return fault->error == NULL;
}
