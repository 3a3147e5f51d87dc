/* Splits a script into tokens, one at a time.
 *
 * Only the first fault is kept, and every token after it is WG_TOKEN_END. So the parser needs no
 * error paths: its loops end by themselves. */
#pragma once

#include "script/syntax/wg-tree.h"

#define WG_SYNTAX_MAX_NESTING 100

typedef enum
{
  WG_TOKEN_END,
  WG_TOKEN_NEWLINE,
  WG_TOKEN_INDENT,
  WG_TOKEN_DEDENT,
  WG_TOKEN_NAME,
  WG_TOKEN_NUMBER,
  WG_TOKEN_QUOTE,  /* a string's prefix and opening quote; the parser asks for the rest */
  WG_TOKEN_SYMBOL, /* an operator or a keyword */
} WgTokenKind;

typedef struct
{
  char mark; /* ' or " */
  int width; /* how many marks open and close the string: 1 or 3 */
  gboolean raw;
  gboolean formatted;
  int offset;
} WgQuote;

typedef struct
{
  WgTokenKind kind;
  int offset;
  const char *text; /* of a name or a symbol; else "" */
  WgValue number;
  WgQuote quote;
} WgToken;

typedef struct
{
  int columns;    /* with tab stops every eight */
  int characters; /* with tabs as one, to catch mixtures that depend on the tab width */
} WgIndent;

typedef struct
{
  WgProgram *program;
  WgSyntaxFault *fault;
  WgToken token;
  int position;
  gboolean at_line_start;
  int n_brackets;
  int brackets[WG_SYNTAX_MAX_NESTING]; /* the offsets of the open ones */
  int n_indents;
  int pending_dedents;
  WgIndent indents[WG_SYNTAX_MAX_NESTING + 1];
} WgLexer;

/* Python's keywords; ends with NULL. */
extern const char *const wg_lexer_keywords[];

void wg_lexer_advance (WgLexer *self);
void wg_lexer_fail (WgLexer *self, WgRaise kind, int offset, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
void wg_lexer_open_bracket (WgLexer *self, int offset);

/* Appends a string's text to @out up to its closing quote or, in an f-string, a single brace.
 * Consumes that, and returns the brace or else 0. In a format spec, braces are never doubled. */
char wg_lexer_read_text (WgLexer *self, const WgQuote *quote, gboolean in_spec, GString *out);

gboolean wg_lexer_is_name_character (gunichar character, gboolean first);

/* 16, 8 or 2 if @numeral begins with 0x, 0o or 0b. Otherwise 10. */
int wg_lexer_find_base (const char *numeral);
