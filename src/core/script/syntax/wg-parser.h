/* What the parts of the recursive-descent parser share. After a fault they return placeholders. */
#pragma once

#include "script/syntax/wg-lexer.h"

typedef struct
{
  WgLexer lexer;
  int depth;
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

/* The WgBinary of @length characters of an operator, or -1. */
int wg_parser_find_operator (const char *symbol, size_t length);

WgAst *wg_parse_expression (WgParser *self);
WgAst *wg_parse_starred (WgParser *self);
WgAst *wg_parse_disjunction (WgParser *self);
WgAst *wg_parse_primary (WgParser *self);
WgAst *wg_parse_strings (WgParser *self);

/* One item, or a tuple without brackets. */
WgAst *wg_parse_list_of (WgParser *self, WgAst *(*parse_item) (WgParser *self));

/* What follows `for`, up to the end of the iterable, which @parse_iterable reads. */
WgAst *wg_parse_clause (WgParser *self, WgAst *(*parse_iterable) (WgParser *self));

/* Up to and including @closer. */
void wg_parse_parameters (WgParser *self, WgAst *function, const char *closer);

/* Fails unless @node can be assigned to. */
void wg_parser_check_target (WgParser *self, const WgAst *node);

/* One line of statements that open no block, appended to @block. */
void wg_parse_simple_statements (WgParser *self, WgAst *block);
WgAst *wg_parse_expressions (WgParser *self);
WgAst *wg_parser_assignment (WgParser *self, const char *name, WgAst *value);
