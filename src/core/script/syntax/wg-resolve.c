/* Decides once, by Python's rules, whether each name is local, an outer function's or global. */
#include "script/syntax/wg-tree.h"

#define MAX_HEIGHT 3000

/* What a function's table of names holds, besides slots, which count from 0. */
enum
{
  DECLARED_GLOBAL = -1,
  DECLARED_NONLOCAL = -2,
  UNKNOWN = -3,
};

typedef struct Function
{
  struct Function *outer;
  WgLocals *scope;
  GHashTable *names;
} Function;

typedef struct
{
  WgGlobal *(*find_global) (const char *name);
  WgSyntaxFault *fault;
  Function *function; /* NULL at the top level */
  int height;
} Resolver;

typedef void (*Pass) (Resolver *self, WgAst *node);

static void
fail (Resolver *self, const WgAst *node, const char *format)
{
  if (self->fault->error)
    return;
  self->fault->error = g_error_new (WG_SCRIPT_ERROR, WG_RAISE_SYNTAX, format, node->name);
  self->fault->offset = node->offset;
}

static int
lookup (const Function *function, const char *name)
{
  void *found;

  return g_hash_table_lookup_extended (function->names, name, NULL, &found)
             ? GPOINTER_TO_INT (found)
             : UNKNOWN;
}

static int
record (Function *function, const char *name, int meaning)
{
  g_hash_table_insert (function->names, (void *) name, GINT_TO_POINTER (meaning));
  return meaning;
}

static void
descend (Resolver *self, Pass pass, WgAst *node)
{
  if (node == NULL || self->fault->error)
    return;
  if (++self->height > MAX_HEIGHT)
    fail (self, node, _ ("the expression nests too deeply"));
  else
    pass (self, node);
  self->height--;
}

static void
declare_target (Resolver *self, WgAst *target)
{
  if (target->kind == WG_AST_GLOBAL && lookup (self->function, target->name) == UNKNOWN)
    record (self->function, target->name, self->function->scope->n_slots++);
  else if (target->kind == WG_AST_STAR)
    declare_target (self, target->a);
  else if (target->kind == WG_AST_TUPLE || target->kind == WG_AST_LIST)
    for (int i = 0; i < target->n_items; i++)
      declare_target (self, target->items[i]);
}

/* Finds the names that a function's statements bind. */
static void
declare (Resolver *self, WgAst *node)
{
  if (node->kind == WG_AST_CLAUSE || node->kind == WG_AST_AUGMENT || node->kind == WG_AST_DELETE)
    descend (self, declare_target, node->a);
  else if (node->kind == WG_AST_ASSIGN)
    for (int i = 0; i < node->n_items; i++)
      declare_target (self, node->items[i]);
  else if (node->kind == WG_AST_DECLARE && lookup (self->function, node->name) >= 0)
    fail (self, node, _ ("'%s' is assigned before it is declared"));
  else if (node->kind == WG_AST_DECLARE)
    record (self->function, node->name, node->op ? DECLARED_NONLOCAL : DECLARED_GLOBAL);
  else if (node->kind >= WG_AST_BLOCK)
    {
      gboolean binds = node->kind == WG_AST_WITH || node->kind == WG_AST_HANDLER;

      descend (self, declare, node->a);
      descend (self, binds ? declare_target : declare, node->b);
      for (int i = 0; i < node->n_items; i++)
        descend (self, declare, node->items[i]);
      descend (self, declare, node->c);
    }
}

/* The slot of @name in @function, captured from outer ones if need be; negative for a global. */
static int
find_slot (Function *function, const char *name)
{
  int slot = function ? lookup (function, name) : DECLARED_GLOBAL;

  if (slot >= DECLARED_GLOBAL || (slot = find_slot (function->outer, name)) < 0)
    return slot;

  WgLocals *scope = function->scope;
  scope->captures = g_renew (WgCapture, scope->captures, scope->n_captures + 1);
  scope->captures[scope->n_captures++] =
      (WgCapture){ .outer_slot = slot, .inner_slot = scope->n_slots };
  return record (function, name, scope->n_slots++);
}

static void resolve (Resolver *self, WgAst *node);

/* For the items of a call or a display, which alone may have a star. */
static void
resolve_item (Resolver *self, WgAst *node)
{
  resolve (self, node->kind == WG_AST_STAR ? node->a : node);
}

static void
resolve_function_body (Resolver *self, WgAst *node)
{
  for (int i = 0; i < node->n_items; i++)
    {
      if (lookup (self->function, node->items[i]->name) != UNKNOWN)
        fail (self, node->items[i], _ ("there are two parameters named '%s'"));
      record (self->function, node->items[i]->name, i);
    }
  descend (self, declare, node->a);
  descend (self, resolve, node->a);
}

static void
resolve_comprehension_body (Resolver *self, WgAst *node)
{
  for (int i = 0; i < node->n_items; i++)
    declare (self, node->items[i]);
  for (int i = 0; i < node->n_items; i++)
    {
      WgAst *clause = node->items[i];

      descend (self, resolve, clause->a);
      descend (self, resolve, i > 0 ? clause->b : NULL);
      for (int k = 0; k < clause->n_items; k++)
        descend (self, resolve, clause->items[k]);
    }
  descend (self, resolve, node->a);
}

/* The first slots hold a function's parameters, or a comprehension's iterators. */
static void
resolve_scope (Resolver *self, WgAst *node, Pass resolve_body)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  Function function = { .outer = self->function, .scope = &node->scope, .names = names };

  node->scope.n_slots = node->n_items;
  self->function = &function;
  resolve_body (self, node);
  self->function = function.outer;
}

static void
resolve_name (Resolver *self, WgAst *node)
{
  int slot = find_slot (self->function, node->name);

  if (slot < 0)
    node->global = self->find_global (node->name);
  else
    {
      node->kind = WG_AST_LOCAL;
      node->slot = slot;
    }
}

static void
resolve (Resolver *self, WgAst *node)
{
  switch (node->kind)
    {
    case WG_AST_GLOBAL:
      resolve_name (self, node);
      break;
    case WG_AST_STAR:
      fail (self, node, _ ("'*' cannot be used here"));
      break;
    case WG_AST_DECLARE:
      if (node->op && find_slot (self->function, node->name) < 0)
        fail (self, node, _ ("no outer function has a variable '%s'"));
      break;
    case WG_AST_FUNCTION:
      for (int i = 0; i < node->n_items; i++)
        descend (self, resolve, node->items[i]->a);
      resolve_scope (self, node, resolve_function_body);
      break;
    case WG_AST_COMPREHENSION:
      descend (self, resolve, node->items[0]->b);
      resolve_scope (self, node, resolve_comprehension_body);
      break;
    default:
      descend (self, resolve, node->a);
      descend (self, resolve, node->b);
      descend (self, resolve, node->c);
      for (int i = 0; i < node->n_items; i++)
        descend (self, node->kind == WG_AST_CLAUSE ? resolve : resolve_item, node->items[i]);
    }
}

gboolean
wg_program_resolve (WgProgram *self, WgGlobal *(*find_global) (const char *name),
                    WgSyntaxFault *fault)
{
  Resolver resolver = { .find_global = find_global, .fault = fault };

  descend (&resolver, resolve, self->root);
  return fault->error == NULL;
}
