/* Decides once, by Python's rules, whether each name is local, an outer function's or global.
 *
 * A function is walked twice. declare() finds the names that it binds, which are its locals
 * wherever they appear in it. Then resolve() gives each use of a name its slot or its global. */
#include "script/syntax/wg-tree.h"

/* The parser builds a chain such as 1 + 1 + ... in a loop, so its own limit does not bound the
 * tree's depth. This one does, for every later walk. */
#define MAX_TREE_DEPTH 3000

/* What a scope's table of names holds, besides slots, which count from 0. */
enum
{
  DECLARED_GLOBAL = -1,
  DECLARED_NONLOCAL = -2,
  UNKNOWN = -3,
};

/* A function or a comprehension that is being resolved. */
typedef struct Scope
{
  struct Scope *outer;
  WgLocals *locals;
  GHashTable *names;
} Scope;

typedef struct
{
  WgGlobal *(*find_global) (const char *name);
  WgSyntaxFault *fault;
  Scope *scope; /* NULL at the top level */
  int depth;
} Resolver;

typedef void (*Pass) (Resolver *self, WgAst *node);

/* @format may have a %s for @name. */
static void
fail (Resolver *self, const WgAst *node, const char *format, const char *name)
{
  if (self->fault->error)
    return;
  self->fault->error = g_error_new (WG_SCRIPT_ERROR, WG_RAISE_SYNTAX, format, name);
  self->fault->offset = node->offset;
}

static int
lookup (const Scope *scope, const char *name)
{
  void *found;

  if (!g_hash_table_lookup_extended (scope->names, name, NULL, &found))
    return UNKNOWN;
  return GPOINTER_TO_INT (found);
}

static void
record (Scope *scope, const char *name, int meaning)
{
  g_hash_table_insert (scope->names, (void *) name, GINT_TO_POINTER (meaning));
}

static int
add_slot (Scope *scope, const char *name)
{
  int slot = scope->locals->n_slots++;

  record (scope, name, slot);
  return slot;
}

/* Runs @pass on a child, which may be NULL, unless it is too deep. */
static void
descend (Resolver *self, Pass pass, WgAst *node)
{
  if (node == NULL || self->fault->error)
    return;
  self->depth++;
  if (self->depth > MAX_TREE_DEPTH)
    fail (self, node, _ ("the expression nests too deeply"), NULL);
  else
    pass (self, node);
  self->depth--;
}

static void
descend_list (Resolver *self, Pass pass, const WgAstList *list)
{
  for (int i = 0; i < list->length; i++)
    descend (self, pass, list->nodes[i]);
}

static void
declare_target (Resolver *self, WgAst *target)
{
  if (target->kind == WG_AST_GLOBAL && lookup (self->scope, target->variable.name) == UNKNOWN)
    add_slot (self->scope, target->variable.name);
  else if (target->kind == WG_AST_STAR)
    descend (self, declare_target, target->operand);
  else if (wg_ast_is_sequence (target))
    descend_list (self, declare_target, &target->items);
}

static void
declare_outer (Resolver *self, WgAst *node)
{
  const char *name = node->declare.name;

  if (lookup (self->scope, name) >= 0)
    fail (self, node, _ ("'%s' is assigned before it is declared"), name);
  else
    record (self->scope, name, node->declare.is_nonlocal ? DECLARED_NONLOCAL : DECLARED_GLOBAL);
}

/* Finds the names that a statement binds. Expressions bind none. */
static void
declare (Resolver *self, WgAst *node)
{
  switch (node->kind)
    {
    case WG_AST_BLOCK:
      descend_list (self, declare, &node->items);
      break;
    case WG_AST_ASSIGN:
      descend_list (self, declare_target, &node->assign.targets);
      break;
    case WG_AST_AUGMENT:
      descend (self, declare_target, node->augment.target);
      break;
    case WG_AST_DELETE:
      descend (self, declare_target, node->operand);
      break;
    case WG_AST_CLAUSE:
      descend (self, declare_target, node->clause.target);
      break;
    case WG_AST_DECLARE:
      declare_outer (self, node);
      break;
    case WG_AST_IF:
      descend (self, declare, node->branch.then);
      descend (self, declare, node->branch.otherwise);
      break;
    case WG_AST_WHILE:
    case WG_AST_FOR:
      descend (self, declare, node->loop.clause);
      descend (self, declare, node->loop.body);
      descend (self, declare, node->loop.otherwise);
      break;
    case WG_AST_WITH:
      descend (self, declare_target, node->with.target);
      descend (self, declare, node->with.body);
      break;
    case WG_AST_TRY:
      descend (self, declare, node->try_statement.body);
      descend_list (self, declare, &node->try_statement.handlers);
      descend (self, declare, node->try_statement.otherwise);
      descend (self, declare, node->try_statement.finally);
      break;
    case WG_AST_HANDLER:
      descend (self, declare_target, node->handler.variable);
      descend (self, declare, node->handler.body);
      break;
    default:
      break;
    }
}

/* The slot of @name in @scope, captured from an outer scope if need be. Negative for a global. */
static int
find_slot (Scope *scope, const char *name)
{
  if (scope == NULL)
    return DECLARED_GLOBAL;

  int meaning = lookup (scope, name);
  if (meaning != UNKNOWN && meaning != DECLARED_NONLOCAL)
    return meaning;

  int outer_slot = find_slot (scope->outer, name);
  if (outer_slot < 0)
    return DECLARED_GLOBAL;

  WgLocals *locals = scope->locals;
  int inner_slot = add_slot (scope, name);
  locals->captures = g_renew (WgCapture, locals->captures, locals->n_captures + 1);
  locals->captures[locals->n_captures++] =
      (WgCapture){ .outer_slot = outer_slot, .inner_slot = inner_slot };
  return inner_slot;
}

static void resolve (Resolver *self, WgAst *node);

static void
resolve_child (Resolver *self, WgAst *node)
{
  descend (self, resolve, node);
}

/* For the items of a call, a tuple or a list. Nothing else may have a star. */
static void
resolve_maybe_starred (Resolver *self, WgAst *node)
{
  resolve (self, node->kind == WG_AST_STAR ? node->operand : node);
}

static void
enter_scope (Resolver *self, Scope *scope, WgLocals *locals)
{
  scope->outer = self->scope;
  scope->locals = locals;
  scope->names = g_hash_table_new (g_str_hash, g_str_equal);
  self->scope = scope;
}

static void
leave_scope (Resolver *self)
{
  g_hash_table_unref (self->scope->names);
  self->scope = self->scope->outer;
}

static void
resolve_function (Resolver *self, WgAst *node)
{
  const WgAstList *parameters = &node->function.parameters;
  Scope scope;

  /* Defaults are evaluated outside the function, when it is defined. */
  for (int i = 0; i < parameters->length; i++)
    resolve_child (self, parameters->nodes[i]->parameter.default_value);

  enter_scope (self, &scope, &node->function.locals);
  for (int i = 0; i < parameters->length; i++)
    {
      const char *name = parameters->nodes[i]->parameter.name;

      if (lookup (&scope, name) != UNKNOWN)
        fail (self, parameters->nodes[i], _ ("there are two parameters named '%s'"), name);
      add_slot (&scope, name);
    }
  descend (self, declare, node->function.body);
  resolve_child (self, node->function.body);
  leave_scope (self);
}

static void
resolve_comprehension (Resolver *self, WgAst *node)
{
  const WgAstList *clauses = &node->comprehension.clauses;
  Scope scope;

  /* The first iterable is evaluated outside the comprehension, and the others inside it. */
  resolve_child (self, clauses->nodes[0]->clause.iterable);

  enter_scope (self, &scope, &node->comprehension.locals);
  scope.locals->n_slots = clauses->length; /* one for each clause's iterator */
  descend_list (self, declare, clauses);
  for (int i = 0; i < clauses->length; i++)
    {
      WgAst *clause = clauses->nodes[i];

      resolve_child (self, clause->clause.target);
      if (i > 0)
        resolve_child (self, clause->clause.iterable);
      descend_list (self, resolve, &clause->clause.conditions);
    }
  resolve_child (self, node->comprehension.element);
  leave_scope (self);
}

static void
resolve_name (Resolver *self, WgAst *node)
{
  int slot = find_slot (self->scope, node->variable.name);

  if (slot < 0)
    node->variable.global = self->find_global (node->variable.name);
  else
    {
      node->kind = WG_AST_LOCAL;
      node->variable.slot = slot;
    }
}

/* Every kind has a case, so that the compiler warns of a new one that has none. */
static void
resolve (Resolver *self, WgAst *node)
{
  switch (node->kind)
    {
    case WG_AST_GLOBAL:
      resolve_name (self, node);
      break;
    case WG_AST_FUNCTION:
      resolve_function (self, node);
      break;
    case WG_AST_COMPREHENSION:
      resolve_comprehension (self, node);
      break;
    case WG_AST_STAR:
      fail (self, node, _ ("'*' cannot be used here"), NULL);
      break;
    case WG_AST_DECLARE:
      if (node->declare.is_nonlocal && find_slot (self->scope, node->declare.name) < 0)
        fail (self, node, _ ("no outer function has a variable '%s'"), node->declare.name);
      break;

    case WG_AST_CONSTANT:
    case WG_AST_LOCAL:
    case WG_AST_IMPORT:
    case WG_AST_PARAMETER:
    case WG_AST_BREAK:
    case WG_AST_CONTINUE:
      break;
    case WG_AST_NOT:
    case WG_AST_DOUBLE_STAR:
    case WG_AST_DELETE:
    case WG_AST_RAISE:
    case WG_AST_RETURN:
      resolve_child (self, node->operand);
      break;
    case WG_AST_TUPLE:
    case WG_AST_LIST:
      descend_list (self, resolve_maybe_starred, &node->items);
      break;
    case WG_AST_DICT:
    case WG_AST_F_STRING:
    case WG_AST_BLOCK:
      descend_list (self, resolve, &node->items);
      break;
    case WG_AST_BINARY:
      resolve_child (self, node->binary.left);
      resolve_child (self, node->binary.right);
      break;
    case WG_AST_UNARY:
      resolve_child (self, node->unary.operand);
      break;
    case WG_AST_AND:
    case WG_AST_OR:
      resolve_child (self, node->logical.left);
      resolve_child (self, node->logical.right);
      break;
    case WG_AST_COMPARISON:
      resolve_child (self, node->comparison.first);
      descend_list (self, resolve, &node->comparison.relations);
      break;
    case WG_AST_RELATION:
      resolve_child (self, node->relation.right);
      break;
    case WG_AST_CONDITIONAL:
    case WG_AST_IF:
      resolve_child (self, node->branch.condition);
      resolve_child (self, node->branch.then);
      resolve_child (self, node->branch.otherwise);
      break;
    case WG_AST_ATTRIBUTE:
      resolve_child (self, node->attribute.owner);
      break;
    case WG_AST_SUBSCRIPT:
      resolve_child (self, node->subscript.owner);
      resolve_child (self, node->subscript.key);
      break;
    case WG_AST_SLICE:
      resolve_child (self, node->slice.start);
      resolve_child (self, node->slice.stop);
      resolve_child (self, node->slice.step);
      break;
    case WG_AST_CALL:
      resolve_child (self, node->call.callee);
      descend_list (self, resolve_maybe_starred, &node->call.arguments);
      break;
    case WG_AST_KEYWORD:
      resolve_child (self, node->keyword.value);
      break;
    case WG_AST_ENTRY:
      resolve_child (self, node->entry.key);
      resolve_child (self, node->entry.value);
      break;
    case WG_AST_FIELD:
      resolve_child (self, node->field.value);
      resolve_child (self, node->field.spec);
      break;
    case WG_AST_CLAUSE:
      resolve_child (self, node->clause.target);
      resolve_child (self, node->clause.iterable);
      break;
    case WG_AST_DECORATED:
      resolve_child (self, node->decorated.decorator);
      resolve_child (self, node->decorated.function);
      break;
    case WG_AST_EXPRESSION:
      resolve_child (self, node->expression.value);
      break;
    case WG_AST_ASSIGN:
      resolve_child (self, node->assign.value);
      descend_list (self, resolve, &node->assign.targets);
      break;
    case WG_AST_AUGMENT:
      resolve_child (self, node->augment.target);
      resolve_child (self, node->augment.value);
      break;
    case WG_AST_WHILE:
    case WG_AST_FOR:
      resolve_child (self, node->loop.condition);
      resolve_child (self, node->loop.clause);
      resolve_child (self, node->loop.body);
      resolve_child (self, node->loop.otherwise);
      break;
    case WG_AST_WITH:
      resolve_child (self, node->with.context);
      resolve_child (self, node->with.target);
      resolve_child (self, node->with.body);
      break;
    case WG_AST_TRY:
      resolve_child (self, node->try_statement.body);
      descend_list (self, resolve, &node->try_statement.handlers);
      resolve_child (self, node->try_statement.otherwise);
      resolve_child (self, node->try_statement.finally);
      break;
    case WG_AST_HANDLER:
      resolve_child (self, node->handler.classes);
      resolve_child (self, node->handler.variable);
      resolve_child (self, node->handler.body);
      break;
    case WG_AST_ASSERT:
      resolve_child (self, node->assertion.condition);
      resolve_child (self, node->assertion.message);
      break;
    }
}

gboolean
wg_program_resolve (WgProgram *self, WgGlobal *(*find_global) (const char *name),
                    WgSyntaxFault *fault)
{
  Resolver resolver = { .find_global = find_global, .fault = fault };

  resolve_child (&resolver, self->root);
  return fault->error == NULL;
}
