/* A parsed script. The evaluator walks this tree, whose names are already resolved. */
#pragma once

#include "script/wg-value.h"

/* The comments name the fields that each kind uses. */
typedef enum
{
  WG_AST_CONSTANT,      /* value */
  WG_AST_GLOBAL,        /* name, global */
  WG_AST_LOCAL,         /* name, slot */
  WG_AST_BINARY,        /* a op b */
  WG_AST_UNARY,         /* op a */
  WG_AST_NOT,           /* a */
  WG_AST_AND,           /* a, b */
  WG_AST_OR,            /* a, b */
  WG_AST_COMPARE,       /* a, then items that are OPERANDs */
  WG_AST_OPERAND,       /* op (a WgBinary or a WgRelation), a */
  WG_AST_CONDITIONAL,   /* b if a else c */
  WG_AST_ATTRIBUTE,     /* a.name */
  WG_AST_SUBSCRIPT,     /* a[b] */
  WG_AST_SLICE,         /* a:b:c */
  WG_AST_CALL,          /* a (items), with the PAIRs last */
  WG_AST_STAR,          /* *a */
  WG_AST_PAIR,          /* name=b, a: b, or **b */
  WG_AST_TUPLE,         /* items */
  WG_AST_LIST,          /* items */
  WG_AST_DICT,          /* items that are PAIRs */
  WG_AST_JOINED,        /* an f-string: items that are CONSTANTs and FIELDs */
  WG_AST_FIELD,         /* {a!op:b} */
  WG_AST_FUNCTION,      /* name, items that are PARAMETERs, the body a, scope */
  WG_AST_PARAMETER,     /* name=a; op is a WgParameterKind */
  WG_AST_COMPREHENSION, /* the element a, items that are CLAUSEs, scope; op is LIST, DICT or 0 */
  WG_AST_CLAUSE,        /* for a in b, if each of items */

  WG_AST_BLOCK,      /* items */
  WG_AST_EXPRESSION, /* a; op says whether to print it */
  WG_AST_ASSIGN,     /* each of items = a */
  WG_AST_AUGMENT,    /* a op= b */
  WG_AST_DELETE,     /* a */
  WG_AST_IF,         /* if a: b, else: c */
  WG_AST_WHILE,      /* while a: b, else: c */
  WG_AST_FOR,        /* the CLAUSE a: b, else: c */
  WG_AST_WITH,       /* with a as b: c */
  WG_AST_TRY,        /* try: a, items that are HANDLERs, else: b, finally: c */
  WG_AST_HANDLER,    /* except a as b: c */
  WG_AST_RAISE,      /* a */
  WG_AST_ASSERT,     /* a, b */
  WG_AST_RETURN,     /* a */
  WG_AST_BREAK,
  WG_AST_CONTINUE,
  WG_AST_DECLARE,  /* global name, or if op, nonlocal name */
  WG_AST_IMPORT,   /* an expression: the module whose dotted name is name, or if op, its root */
  WG_AST_DECORATE, /* an expression: the decorator a applied to b */
} WgAstKind;

typedef enum
{
  WG_RELATION_IS = WG_BINARY_GE + 1,
  WG_RELATION_IS_NOT,
  WG_RELATION_IN,
  WG_RELATION_NOT_IN,
} WgRelation;

typedef enum
{
  WG_PARAMETER_POSITIONAL,
  WG_PARAMETER_EITHER,
  WG_PARAMETER_REST,
  WG_PARAMETER_KEYWORD,
  WG_PARAMETER_KEYWORDS,
} WgParameterKind;

/* A top-level name. It outlives every program, so that nodes can point at it. */
typedef struct
{
  WgValue value;   /* WG_NO_VALUE while unset */
  WgValue builtin; /* what the name means while unset, or WG_NO_VALUE */
  char name[];
} WgGlobal;

typedef struct
{
  int outer_slot;
  int inner_slot;
} WgCapture;

/* The locals of a function or a comprehension. Parameters take the first slots. */
typedef struct
{
  int n_slots;
  int n_captures;
  WgCapture *captures;
} WgLocals;

typedef struct WgAst WgAst;

struct WgAst
{
  WgAstKind kind;
  int op;
  int offset; /* in the source, for errors */
  int n_items;
  WgAst *a;
  WgAst *b;
  WgAst *c;
  WgAst **items;
  const char *name;
  union
  {
    WgValue value;
    WgGlobal *global;
    int slot;
    WgLocals scope;
    struct
    {
      const void *owner; /* the type or module that the attribute was last found in */
      const WgFunction *method;
      const WgNativeProperty *property;
    } cache;
  };
};

typedef struct
{
  char *source;
  WgAst *root;
  gboolean ends_in_block; /* whether an indented line could be added */
  GPtrArray *nodes;
  GStringChunk *names;
} WgProgram;

/* Takes @source. */
WgProgram *wg_program_new (char *source);
WgProgram *wg_program_ref (WgProgram *self);
void wg_program_unref (WgProgram *self);

/* The node belongs to the program. */
WgAst *wg_ast_new (WgProgram *program, WgAstKind kind, int offset);
void wg_ast_append (WgAst *self, WgAst *item);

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
