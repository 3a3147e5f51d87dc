/* A parsed script. The evaluator walks this tree, whose names are already resolved. */
#pragma once

#include "script/wg-value.h"

/* Each comment names the member of WgAst that holds the node's parts. */
typedef enum
{
  /* Expressions. */
  WG_AST_CONSTANT,    /* constant */
  WG_AST_GLOBAL,      /* variable. Every name is parsed as this, and may be resolved to a local. */
  WG_AST_LOCAL,       /* variable */
  WG_AST_BINARY,      /* binary: a + b, a < b */
  WG_AST_UNARY,       /* unary: -a */
  WG_AST_NOT,         /* operand: not a */
  WG_AST_AND,         /* logical */
  WG_AST_OR,          /* logical */
  WG_AST_COMPARISON,  /* comparison: a < b <= c, a in b */
  WG_AST_CONDITIONAL, /* branch: a if condition else b */
  WG_AST_ATTRIBUTE,   /* attribute: a.name */
  WG_AST_SUBSCRIPT,   /* subscript: a[key] */
  WG_AST_SLICE,       /* slice */
  WG_AST_CALL,        /* call */
  WG_AST_TUPLE,       /* items */
  WG_AST_LIST,        /* items */
  WG_AST_DICT,        /* items, each an ENTRY or a DOUBLE_STAR */
  WG_AST_F_STRING,    /* items, each a CONSTANT or a FIELD */
  WG_AST_FUNCTION,    /* function: a lambda, or the value that `def` assigns */
  WG_AST_COMPREHENSION, /* comprehension */
  WG_AST_IMPORT,        /* import: the module that `import` assigns */
  WG_AST_DECORATED,     /* decorated */

  /* Parts of other nodes, which are not evaluated on their own. */
  WG_AST_RELATION,    /* relation */
  WG_AST_STAR,        /* operand: *a */
  WG_AST_DOUBLE_STAR, /* operand: **a */
  WG_AST_KEYWORD,     /* keyword: name=value in a call */
  WG_AST_ENTRY,       /* entry: key: value in a dict */
  WG_AST_FIELD,       /* field: {value!r:spec} in an f-string */
  WG_AST_PARAMETER,   /* parameter */
  WG_AST_CLAUSE,      /* clause */
  WG_AST_HANDLER,     /* handler */

  /* Statements. */
  WG_AST_BLOCK,      /* items */
  WG_AST_EXPRESSION, /* expression */
  WG_AST_ASSIGN,     /* assign: a = b = value */
  WG_AST_AUGMENT,    /* augment: a += value */
  WG_AST_DELETE,     /* operand */
  WG_AST_IF,         /* branch */
  WG_AST_WHILE,      /* loop */
  WG_AST_FOR,        /* loop */
  WG_AST_WITH,       /* with */
  WG_AST_TRY,        /* try_statement */
  WG_AST_RAISE,      /* operand, which may be NULL */
  WG_AST_ASSERT,     /* assertion */
  WG_AST_RETURN,     /* operand, which may be NULL */
  WG_AST_BREAK,
  WG_AST_CONTINUE,
  WG_AST_DECLARE, /* declare: `global name` or `nonlocal name` */
} WgAstKind;

/* The comparisons that are not a WgBinary. The numbers continue WgBinary's, so an int holds either.
 */
typedef enum
{
  WG_RELATION_IS = WG_BINARY_GE + 1,
  WG_RELATION_IS_NOT,
  WG_RELATION_IN,
  WG_RELATION_NOT_IN,
} WgRelation;

typedef enum
{
  WG_PARAMETER_POSITIONAL, /* before a `/` */
  WG_PARAMETER_EITHER,     /* given by position or by name */
  WG_PARAMETER_REST,       /* *args */
  WG_PARAMETER_KEYWORD,    /* after a `*` */
  WG_PARAMETER_KEYWORDS,   /* **kwargs */
} WgParameterKind;

typedef enum
{
  WG_COMPREHENSION_GENERATOR,
  WG_COMPREHENSION_LIST,
  WG_COMPREHENSION_DICT,
} WgComprehensionKind;

/* A top-level name. It outlives every program, so that nodes can point at it. */
typedef struct
{
  WgValue value;   /* WG_NO_VALUE while unset */
  WgValue builtin; /* what the name means while unset, or WG_NO_VALUE */
  char name[];
} WgGlobal;

/* A variable of an outer function that an inner one uses, and its slot in each. */
typedef struct
{
  int outer_slot;
  int inner_slot;
} WgCapture;

/* The locals of a function or a comprehension. The first slots hold a function's parameters, or
 * a comprehension's iterators. */
typedef struct
{
  int n_slots;
  int n_captures;
  WgCapture *captures;
} WgLocals;

typedef struct WgAst WgAst;

typedef struct
{
  int length;
  WgAst **nodes;
} WgAstList;

/* What an attribute's name meant for the last type that it was looked up in. */
typedef struct
{
  const WgType *type;
  const WgFunction *method;         /* or NULL */
  const WgNativeProperty *property; /* or NULL */
} WgAttributeCache;

struct WgAst
{
  WgAstKind kind;
  int offset; /* in the source, for errors */
  union
  {
    WgValue constant;
    WgAst *operand;
    WgAstList items;

    struct
    {
      WgGlobal *global; /* of a GLOBAL */
      int slot;         /* of a LOCAL */
      const char *name;
    } variable;

    struct
    {
      WgBinary op;
      WgAst *left;
      WgAst *right;
    } binary;

    struct
    {
      WgUnary op;
      WgAst *operand;
    } unary;

    struct
    {
      WgAst *left;
      WgAst *right;
    } logical;

    struct
    {
      WgAst *first;
      WgAstList relations;
    } comparison;

    struct
    {
      int op; /* a WgBinary or a WgRelation */
      WgAst *right;
    } relation;

    struct
    {
      WgAst *condition;
      WgAst *then;
      WgAst *otherwise; /* NULL without `else`; an `elif` is another IF */
    } branch;

    struct
    {
      WgAst *owner;
      const char *name;
      WgAttributeCache cache;
    } attribute;

    struct
    {
      WgAst *owner;
      WgAst *key;
    } subscript;

    struct
    {
      WgAst *start; /* each is NULL where it is left out */
      WgAst *stop;
      WgAst *step;
    } slice;

    struct
    {
      WgAst *callee;
      WgAstList arguments; /* the KEYWORDs and DOUBLE_STARs come last */
    } call;

    struct
    {
      const char *name;
      WgAst *value;
    } keyword;

    struct
    {
      WgAst *key;
      WgAst *value;
    } entry;

    struct
    {
      WgAst *value;
      char conversion; /* 'r', 's' or 0 */
      WgAst *spec;     /* an F_STRING, or NULL */
    } field;

    struct
    {
      const char *name;
      WgAstList parameters;
      WgAst *body; /* a BLOCK, or a lambda's RETURN */
      WgLocals locals;
    } function;

    struct
    {
      WgParameterKind kind;
      const char *name;
      WgAst *default_value; /* or NULL */
    } parameter;

    struct
    {
      WgComprehensionKind kind;
      WgAst *element; /* an ENTRY for a dict */
      WgAstList clauses;
      WgLocals locals;
    } comprehension;

    /* for target in iterable if condition. Only a comprehension has conditions. */
    struct
    {
      WgAst *target;
      WgAst *iterable;
      WgAstList conditions;
    } clause;

    struct
    {
      const char *name;    /* with its dots */
      gboolean gives_root; /* `import a.b` binds a, but `import a.b as c` binds a.b */
    } import;

    struct
    {
      WgAst *decorator;
      WgAst *function; /* a FUNCTION, or another DECORATED */
    } decorated;

    struct
    {
      WgAst *value;
      gboolean echoes; /* whether to print the value, as a prompt does */
    } expression;

    struct
    {
      WgAstList targets;
      WgAst *value;
    } assign;

    struct
    {
      WgBinary op;
      WgAst *target;
      WgAst *value;
    } augment;

    struct
    {
      WgAst *condition; /* of a WHILE */
      WgAst *clause;    /* of a FOR */
      WgAst *body;
      WgAst *otherwise; /* the `else` block, or NULL */
    } loop;

    struct
    {
      WgAst *context;
      WgAst *target; /* what follows `as`, or NULL */
      WgAst *body;   /* a BLOCK; `with a, b` nests another WITH here */
    } with;

    struct
    {
      WgAst *body;
      WgAstList handlers;
      WgAst *otherwise; /* the `else` block, or NULL */
      WgAst *finally;   /* or NULL */
    } try_statement;

    struct
    {
      WgAst *classes;  /* NULL for a bare `except` */
      WgAst *variable; /* what follows `as`, or NULL */
      WgAst *body;
    } handler;

    struct
    {
      WgAst *condition;
      WgAst *message; /* or NULL */
    } assertion;

    struct
    {
      const char *name;
      gboolean is_nonlocal;
    } declare;
  };
};

static inline gboolean
wg_ast_is_variable (const WgAst *node)
{
  return node->kind == WG_AST_GLOBAL || node->kind == WG_AST_LOCAL;
}

static inline gboolean
wg_ast_is_sequence (const WgAst *node)
{
  return node->kind == WG_AST_TUPLE || node->kind == WG_AST_LIST;
}

typedef struct
{
  char *source;
  WgAst *root;
  gboolean ends_in_block; /* whether an indented line could be added */
  GPtrArray *nodes;       /* every node, so that freeing needs no recursion */
  GStringChunk *names;
} WgProgram;

/* Takes @source. */
WgProgram *wg_program_new (char *source);
WgProgram *wg_program_ref (WgProgram *self);
void wg_program_unref (WgProgram *self);

/* The node belongs to the program. */
WgAst *wg_ast_new (WgProgram *program, WgAstKind kind, int offset);
void wg_ast_list_append (WgAstList *self, WgAst *node);

typedef struct
{
  GError *error;
  int offset;
  gboolean needs_more; /* whether further lines could mend it */
} WgSyntaxFault;

/* Sets the program's root, or else @fault. */
gboolean wg_program_parse (WgProgram *self, WgSyntaxFault *fault);

/* Gives each name its slot or its global. */
gboolean wg_program_resolve (WgProgram *self, WgGlobal *(*find_global) (const char *name),
                             WgSyntaxFault *fault);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgProgram, wg_program_unref)
