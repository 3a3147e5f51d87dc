/* The machine that runs a pickle's opcodes, for wg-pickle.c and wg-pickle-literals.c. */
#pragma once

#include "formats/pickle/wg-pickle-opcodes.h"
#include "formats/pickle/wg-pickle.h"

/* The longest line that protocol 0 may have for a number or a name. */
#define WG_PICKLE_LONGEST_LINE 1024

/* Integers below this are common, so each is allocated once. */
#define WG_PICKLE_SHARED_INTEGERS 256

typedef struct
{
  WgPickleHeap *heap;
  WgStoreCursor cursor;
  GPtrArray *stack; /* of WgPickled; NULL stands for a mark */
  guint depth;      /* of the stack, whose array never shrinks */
  GPtrArray *memo;
  GPtrArray *ids;
  int level; /* how many pickles this one lies inside */
  WgPickled *integers[WG_PICKLE_SHARED_INTEGERS];
  GError *error;
} WgUnpickler;

/* A function that fails sets the machine's error, unless the pickle is simply malformed. */

gboolean wg_unpickler_push (WgUnpickler *self, WgPickled *value);
gboolean wg_unpickler_push_global (WgUnpickler *self, const char *module, const char *name);

/* Reads an operand that is a line of text into @line, which has WG_PICKLE_LONGEST_LINE bytes. */
gboolean wg_unpickler_read_line (WgUnpickler *self, char *line);

/* Runs an opcode that pushes one plain value. Fails for any other opcode. */
gboolean wg_unpickler_push_literal (WgUnpickler *self, Opcode opcode, uint64_t operand);
