/* What the parts of the recursive-descent parser share.
 *
 * No function here returns NULL for a fault. The lexer keeps the first fault, and the parser goes
 * on making nodes that are never run. */
#pragma once

#include "script/syntax/wg-lexer.h"

typedef struct
{
  WgLexer lexer;
  int depth; /* of the expression being parsed */
  gboolean in_loop;
  gboolean in_function;
} WgParser;

static inline gboolean
wg_parser_at (const WgParser *self, const char *symbol)
{
  return self->lexer.token.kind == WG_TOKEN_SYMBOL && strcmp (self->lexer.token.text, symbol) == 0;
}

gboolean wg_parser_accept (WgParser *self, const char *symbol);
void wg_parser_expect (WgParser *self, const char *symbol);
const char *wg_parser_expect_name (WgParser *self);

/* In a bracketed list: consumes the comma or the closing bracket, and says if an item follows. */
gboolean wg_parser_has_item (WgParser *self, const char *closer, gboolean first);

/* Fails at the current token, naming what the notation lacks if the token tells. */
void wg_parser_fail_unexpected (WgParser *self, const char *expected);
void wg_parser_fail (WgParser *self, int offset, const char *message);

/* A node at the current token. */
WgAst *wg_parser_node (WgParser *self, WgAstKind kind);
WgAst *wg_parser_constant (WgParser *self, WgValue value);
WgAst *wg_parser_variable (WgParser *self, const char *name);

#define WG_NO_OPERATOR (-1)

/* The WgBinary that the first @length bytes of @symbol spell, or WG_NO_OPERATOR. */
int wg_parser_find_operator (const char *symbol, size_t length);

/* These are named as in Python's grammar, from the loosest to the tightest. */
WgAst *wg_parse_expressions (WgParser *self); /* a, *b */
WgAst *wg_parse_starred (WgParser *self);     /* *a */
WgAst *wg_parse_expression (WgParser *self);  /* a if b else c, or a lambda */
WgAst *wg_parse_disjunction (WgParser *self); /* a or b */
WgAst *wg_parse_primary (WgParser *self);     /* a.b[c](d) */
WgAst *wg_parse_strings (WgParser *self);     /* 'a' f'{b}' */

/* One item, or a tuple without brackets. */
WgAst *wg_parse_list_of (WgParser *self, WgAst *(*parse_item) (WgParser *self));

/* What follows `for`, up to the end of the iterable, which @parse_iterable reads. */
WgAst *wg_parse_clause (WgParser *self, WgAst *(*parse_iterable) (WgParser *self));

/* Reads a function's parameters, up to and including @closer. */
void wg_parse_parameters (WgParser *self, WgAstList *parameters, const char *closer);

/* Fails unless @node can be assigned to. */
void wg_parser_check_target (WgParser *self, const WgAst *node);

/* One line of statements that open no block, appended to @block. */
void wg_parse_simple_statements (WgParser *self, WgAstList *block);

/* Makes the statement `name = value`. */
WgAst *wg_parser_assignment (WgParser *self, const char *name, WgAst *value);
