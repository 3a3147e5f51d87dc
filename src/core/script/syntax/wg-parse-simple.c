/* Statements that open no block. */
#include "script/syntax/wg-parser.h"

static gboolean
at_statement_end (const WgParser *self)
{
  WgTokenKind kind = self->lexer.token.kind;

  return kind == WG_TOKEN_NEWLINE || kind == WG_TOKEN_END || wg_parser_at (self, ";");
}

WgAst *
wg_parser_assignment (WgParser *self, const char *name, WgAst *value)
{
  WgAst *node = wg_ast_new (self->lexer.program, WG_AST_ASSIGN, value->offset);

  node->a = value;
  wg_ast_append (node, wg_parser_variable (self, name));
  return node;
}

static WgAst *
parse_module_name (WgParser *self)
{
  WgAst *node = wg_parser_node (self, WG_AST_IMPORT);

  if (wg_parser_at (self, "."))
    wg_lexer_fail (&self->lexer, WG_RAISE_MISSING, node->offset,
                   _ ("the notation has no relative imports"));

  g_autoptr (GString) name = g_string_new (wg_parser_expect_name (self));
  while (wg_parser_accept (self, "."))
    g_string_append_printf (name, ".%s", wg_parser_expect_name (self));
  node->name = g_string_chunk_insert_const (self->lexer.program->names, name->str);
  return node;
}

static void
parse_import (WgParser *self, WgAst *block)
{
  do
    {
      const char *name = self->lexer.token.text;
      WgAst *module = parse_module_name (self);

      module->op = !wg_parser_accept (self, "as");
      if (!module->op)
        name = wg_parser_expect_name (self);
      wg_ast_append (block, wg_parser_assignment (self, name, module));
    }
  while (wg_parser_accept (self, ","));
}

static void
parse_from (WgParser *self, WgAst *block)
{
  WgAst *module = parse_module_name (self);

  wg_parser_expect (self, "import");
  if (wg_parser_at (self, "*"))
    wg_lexer_fail (&self->lexer, WG_RAISE_MISSING, self->lexer.token.offset,
                   _ ("the notation has no '%s'"), "import *");

  gboolean bracketed = wg_parser_accept (self, "(");
  do
    {
      WgAst *member = wg_parser_node (self, WG_AST_ATTRIBUTE);
      const char *name = member->name = wg_parser_expect_name (self);

      member->a = module;
      if (wg_parser_accept (self, "as"))
        name = wg_parser_expect_name (self);
      if (!g_str_equal (module->name, "__future__"))
        wg_ast_append (block, wg_parser_assignment (self, name, member));
    }
  while (bracketed ? wg_parser_has_item (self, ")", FALSE) : wg_parser_accept (self, ","));
}

static void
parse_declaration (WgParser *self, WgAst *block, gboolean nonlocal)
{
  do
    {
      WgAst *node = wg_parser_node (self, WG_AST_DECLARE);

      node->op = nonlocal;
      node->name = wg_parser_expect_name (self);
      wg_ast_append (block, node);
    }
  while (wg_parser_accept (self, ","));
}

static int
current_augmentation (const WgParser *self)
{
  const char *text = self->lexer.token.text;
  size_t length = strlen (text);
  int op = length > 1 && text[length - 1] == '=' ? wg_parser_find_operator (text, length - 1) : -1;

  return op < WG_BINARY_EQ ? op : -1;
}

static void
check_single_target (WgParser *self, const WgAst *target)
{
  if (target->kind == WG_AST_TUPLE || target->kind == WG_AST_LIST)
    wg_parser_fail (self, target->offset, _ ("only one target is allowed here"));
  wg_parser_check_target (self, target);
}

/* An expression, or an assignment of any kind. */
static void
parse_assignment (WgParser *self, WgAst *node)
{
  const char *first_word = self->lexer.token.text;

  node->a = wg_parse_expressions (self);
  if (g_str_equal (first_word, "match") && !at_statement_end (self) && !wg_parser_at (self, "=")
      && current_augmentation (self) < 0)
    wg_lexer_fail (&self->lexer, WG_RAISE_MISSING, node->offset, _ ("the notation has no '%s'"),
                   "match");
  if (current_augmentation (self) >= 0)
    {
      *node = (WgAst){ .kind = WG_AST_AUGMENT,
                       .op = current_augmentation (self),
                       .offset = self->lexer.token.offset,
                       .a = node->a };
      check_single_target (self, node->a);
      wg_lexer_advance (&self->lexer);
      node->b = wg_parse_expressions (self);
      return;
    }
  if (wg_parser_accept (self, ":"))
    {
      check_single_target (self, node->a);
      wg_parse_expression (self); /* annotations have no effect */
      if (!wg_parser_at (self, "="))
        *node = (WgAst){ .kind = WG_AST_BLOCK };
    }
  while (wg_parser_accept (self, "="))
    {
      node->kind = WG_AST_ASSIGN;
      wg_parser_check_target (self, node->a);
      wg_ast_append (node, node->a);
      node->a = wg_parse_expressions (self);
    }
}

static WgAst *
parse_single (WgParser *self)
{
  WgAst *node = wg_parser_node (self, WG_AST_EXPRESSION);

  if (wg_parser_at (self, "break") || wg_parser_at (self, "continue"))
    {
      node->kind = wg_parser_at (self, "break") ? WG_AST_BREAK : WG_AST_CONTINUE;
      if (!self->in_loop)
        wg_parser_fail (self, node->offset, _ ("this belongs inside a loop"));
      wg_lexer_advance (&self->lexer);
    }
  else if (wg_parser_accept (self, "return"))
    {
      node->kind = WG_AST_RETURN;
      node->a = at_statement_end (self) ? NULL : wg_parse_expressions (self);
      if (!self->in_function)
        wg_parser_fail (self, node->offset, _ ("'return' belongs inside a function"));
    }
  else if (wg_parser_accept (self, "raise"))
    {
      node->kind = WG_AST_RAISE;
      node->a = at_statement_end (self) ? NULL : wg_parse_expression (self);
      if (node->a && wg_parser_accept (self, "from"))
        wg_parse_expression (self); /* the cause is not reported */
    }
  else if (wg_parser_accept (self, "assert"))
    {
      node->kind = WG_AST_ASSERT;
      node->a = wg_parse_expression (self);
      node->b = wg_parser_accept (self, ",") ? wg_parse_expression (self) : NULL;
    }
  else if (wg_parser_accept (self, "del"))
    {
      node->kind = WG_AST_DELETE;
      node->a = wg_parse_list_of (self, wg_parse_primary);
      wg_parser_check_target (self, node->a);
    }
  else
    parse_assignment (self, node);
  return node;
}

void
wg_parse_simple_statements (WgParser *self, WgAst *block)
{
  if (wg_parser_at (self, "%") || wg_parser_at (self, "!"))
    wg_lexer_fail (&self->lexer, WG_RAISE_MISSING, self->lexer.token.offset,
                   _ ("the notation has no notebook commands; remove this line"));
  do
    if (wg_parser_accept (self, "import"))
      parse_import (self, block);
    else if (wg_parser_accept (self, "from"))
      parse_from (self, block);
    else if (wg_parser_accept (self, "global"))
      parse_declaration (self, block, FALSE);
    else if (wg_parser_accept (self, "nonlocal"))
      parse_declaration (self, block, TRUE);
    else if (!wg_parser_accept (self, "pass"))
      wg_ast_append (block, parse_single (self));
  while (wg_parser_accept (self, ";") && self->lexer.token.kind != WG_TOKEN_NEWLINE);

  if (self->lexer.token.kind != WG_TOKEN_NEWLINE)
    wg_parser_fail_unexpected (self, _ ("the end of the line"));
  wg_lexer_advance (&self->lexer);
}
