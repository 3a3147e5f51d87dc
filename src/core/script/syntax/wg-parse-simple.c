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

  node->assign.value = value;
  wg_ast_list_append (&node->assign.targets, wg_parser_variable (self, name));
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
  node->import.name = g_string_chunk_insert_const (self->lexer.program->names, name->str);
  return node;
}

static void
parse_import (WgParser *self, WgAstList *block)
{
  do
    {
      const char *name = self->lexer.token.text;
      WgAst *module = parse_module_name (self);

      module->import.gives_root = !wg_parser_accept (self, "as");
      if (!module->import.gives_root)
        name = wg_parser_expect_name (self);
      wg_ast_list_append (block, wg_parser_assignment (self, name, module));
    }
  while (wg_parser_accept (self, ","));
}

static void
parse_from (WgParser *self, WgAstList *block)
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
      const char *name = wg_parser_expect_name (self);

      member->attribute.owner = module;
      member->attribute.name = name;
      if (wg_parser_accept (self, "as"))
        name = wg_parser_expect_name (self);
      /* These imports ask for behaviour that the notation always has. */
      if (!g_str_equal (module->import.name, "__future__"))
        wg_ast_list_append (block, wg_parser_assignment (self, name, member));
    }
  while (bracketed ? wg_parser_has_item (self, ")", FALSE) : wg_parser_accept (self, ","));
}

static void
parse_declaration (WgParser *self, WgAstList *block, gboolean nonlocal)
{
  do
    {
      WgAst *node = wg_parser_node (self, WG_AST_DECLARE);

      node->declare.is_nonlocal = nonlocal;
      node->declare.name = wg_parser_expect_name (self);
      wg_ast_list_append (block, node);
    }
  while (wg_parser_accept (self, ","));
}

/* The WgBinary of the current token if that is such as +=. Otherwise WG_NO_OPERATOR. */
static int
current_augmentation (const WgParser *self)
{
  const char *text = self->lexer.token.text;
  size_t length = strlen (text);

  if (length < 2 || text[length - 1] != '=')
    return WG_NO_OPERATOR;

  /* <= and >= end the same way, but they are comparisons. */
  int op = wg_parser_find_operator (text, length - 1);
  return op < WG_BINARY_EQ ? op : WG_NO_OPERATOR;
}

static void
check_single_target (WgParser *self, const WgAst *target)
{
  if (wg_ast_is_sequence (target))
    wg_parser_fail (self, target->offset, _ ("only one target is allowed here"));
  wg_parser_check_target (self, target);
}

static WgAst *
parse_augmentation (WgParser *self, WgAst *target)
{
  WgAst *node = wg_parser_node (self, WG_AST_AUGMENT);

  node->augment.op = current_augmentation (self);
  node->augment.target = target;
  check_single_target (self, target);
  wg_lexer_advance (&self->lexer);
  node->augment.value = wg_parse_expressions (self);
  return node;
}

/* In a = b = c, each expression turns out to be a target when another `=` follows it. */
static WgAst *
parse_assigned_values (WgParser *self, WgAst *first, int offset)
{
  WgAst *node = wg_ast_new (self->lexer.program, WG_AST_ASSIGN, offset);
  WgAst *last = first;

  while (wg_parser_accept (self, "="))
    {
      wg_parser_check_target (self, last);
      wg_ast_list_append (&node->assign.targets, last);
      last = wg_parse_expressions (self);
    }
  node->assign.value = last;
  return node;
}

/* An expression, or an assignment of any kind. */
static WgAst *
parse_assignment (WgParser *self)
{
  int offset = self->lexer.token.offset;
  gboolean starts_with_match = g_str_equal (self->lexer.token.text, "match");
  WgAst *first = wg_parse_expressions (self);

  if (current_augmentation (self) != WG_NO_OPERATOR)
    return parse_augmentation (self, first);

  /* `match` is a keyword only where it cannot be a variable. */
  if (starts_with_match && !at_statement_end (self) && !wg_parser_at (self, "="))
    wg_lexer_fail (&self->lexer, WG_RAISE_MISSING, offset, _ ("the notation has no '%s'"), "match");
  if (wg_parser_accept (self, ":"))
    {
      /* Annotations have no effect, so one without a value is an empty block. */
      check_single_target (self, first);
      wg_parse_expression (self);
      if (!wg_parser_at (self, "="))
        return wg_parser_node (self, WG_AST_BLOCK);
    }
  if (wg_parser_at (self, "="))
    return parse_assigned_values (self, first, offset);

  WgAst *node = wg_ast_new (self->lexer.program, WG_AST_EXPRESSION, offset);
  node->expression.value = first;
  return node;
}

/* These read what follows a statement's keyword into @node. */

static void
parse_jump (WgParser *self, WgAst *node)
{
  if (!self->in_loop)
    wg_parser_fail (self, node->offset, _ ("this belongs inside a loop"));
}

static void
parse_return (WgParser *self, WgAst *node)
{
  if (!at_statement_end (self))
    node->operand = wg_parse_expressions (self);
  if (!self->in_function)
    wg_parser_fail (self, node->offset, _ ("'return' belongs inside a function"));
}

static void
parse_raise (WgParser *self, WgAst *node)
{
  if (at_statement_end (self))
    return;
  node->operand = wg_parse_expression (self);
  if (wg_parser_accept (self, "from"))
    wg_parse_expression (self); /* the cause is not reported */
}

static void
parse_assert (WgParser *self, WgAst *node)
{
  node->assertion.condition = wg_parse_expression (self);
  if (wg_parser_accept (self, ","))
    node->assertion.message = wg_parse_expression (self);
}

static void
parse_delete (WgParser *self, WgAst *node)
{
  node->operand = wg_parse_list_of (self, wg_parse_primary);
  wg_parser_check_target (self, node->operand);
}

/* A statement that makes exactly one node. */
static WgAst *
parse_single (WgParser *self)
{
  static const struct
  {
    const char *keyword;
    WgAstKind kind;
    void (*parse) (WgParser *self, WgAst *node);
  } statements[] = {
    { "assert", WG_AST_ASSERT, parse_assert },   { "break", WG_AST_BREAK, parse_jump },
    { "continue", WG_AST_CONTINUE, parse_jump }, { "del", WG_AST_DELETE, parse_delete },
    { "raise", WG_AST_RAISE, parse_raise },      { "return", WG_AST_RETURN, parse_return },
  };
  int offset = self->lexer.token.offset;

  for (size_t i = 0; i < G_N_ELEMENTS (statements); i++)
    if (wg_parser_accept (self, statements[i].keyword))
      {
        WgAst *node = wg_ast_new (self->lexer.program, statements[i].kind, offset);

        statements[i].parse (self, node);
        return node;
      }
  return parse_assignment (self);
}

void
wg_parse_simple_statements (WgParser *self, WgAstList *block)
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
      wg_ast_list_append (block, parse_single (self));
  while (wg_parser_accept (self, ";") && self->lexer.token.kind != WG_TOKEN_NEWLINE);

  if (self->lexer.token.kind != WG_TOKEN_NEWLINE)
    wg_parser_fail_unexpected (self, _ ("the end of the line"));
  wg_lexer_advance (&self->lexer);
}
