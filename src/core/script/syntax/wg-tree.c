/* The memory of a parsed script. */
#include "script/syntax/wg-tree.h"

/* Frees what a node alone owns. Its children belong to the program. */
static void
node_free (void *data)
{
  WgAst *node = data;

  switch (node->kind)
    {
    case WG_AST_CONSTANT:
      wg_value_unref (node->constant);
      break;
    case WG_AST_TUPLE:
    case WG_AST_LIST:
    case WG_AST_DICT:
    case WG_AST_F_STRING:
    case WG_AST_BLOCK:
      g_free (node->items.nodes);
      break;
    case WG_AST_COMPARISON:
      g_free (node->comparison.relations.nodes);
      break;
    case WG_AST_CALL:
      g_free (node->call.arguments.nodes);
      break;
    case WG_AST_FUNCTION:
      g_free (node->function.parameters.nodes);
      g_free (node->function.locals.captures);
      break;
    case WG_AST_COMPREHENSION:
      g_free (node->comprehension.clauses.nodes);
      g_free (node->comprehension.locals.captures);
      break;
    case WG_AST_CLAUSE:
      g_free (node->clause.conditions.nodes);
      break;
    case WG_AST_ASSIGN:
      g_free (node->assign.targets.nodes);
      break;
    case WG_AST_TRY:
      g_free (node->try_statement.handlers.nodes);
      break;
    default:
      break;
    }
  g_free (node);
}

WgProgram *
wg_program_new (char *source)
{
  WgProgram *self = g_rc_box_new0 (WgProgram);

  self->source = source;
  self->nodes = g_ptr_array_new_with_free_func (node_free);
  self->names = g_string_chunk_new (512);
  return self;
}

WgProgram *
wg_program_ref (WgProgram *self)
{
  return g_rc_box_acquire (self);
}

static void
program_clear (void *data)
{
  WgProgram *self = data;

  g_free (self->source);
  g_ptr_array_unref (self->nodes);
  g_string_chunk_free (self->names);
}

void
wg_program_unref (WgProgram *self)
{
  g_rc_box_release_full (self, program_clear);
}

WgAst *
wg_ast_new (WgProgram *program, WgAstKind kind, int offset)
{
  WgAst *node = g_new0 (WgAst, 1);

  node->kind = kind;
  node->offset = offset;
  g_ptr_array_add (program->nodes, node);
  return node;
}

void
wg_ast_list_append (WgAstList *self, WgAst *node)
{
  /* The capacity is not stored: it is the length, rounded up to a power of two. */
  gboolean is_full = (self->length & (self->length - 1)) == 0;

  if (is_full)
    self->nodes = g_renew (WgAst *, self->nodes, MAX (1, 2 * self->length));
  self->nodes[self->length++] = node;
}
