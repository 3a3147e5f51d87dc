/* Appends to a pickle of protocol 2, in the opcodes that torch.load allows with weights_only. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The opcodes without an argument. Append one with wg_pickler_add(). */
typedef enum
{
  WG_PICKLER_MARK = '(',
  WG_PICKLER_STOP = '.',
  WG_PICKLER_NONE = 'N',
  WG_PICKLER_TRUE = 0x88,
  WG_PICKLER_FALSE = 0x89,
  WG_PICKLER_TUPLE = 't', /* of everything since the mark */
  WG_PICKLER_EMPTY_LIST = ']',
  WG_PICKLER_APPENDS = 'e', /* adds everything since the mark to the list before it */
  WG_PICKLER_EMPTY_DICT = '}',
  WG_PICKLER_SET_ITEMS = 'u', /* the same, for keys and values */
  WG_PICKLER_REDUCE = 'R',    /* calls a global with a tuple of arguments */
  WG_PICKLER_PERSISTENT_ID = 'Q',
} WgPicklerOpcode;

typedef struct
{
  GString *bytes;
  GHashTable *memo; /* from an object's address to its place in the pickle's memo */
} WgPickler;

void wg_pickler_init (WgPickler *self);
void wg_pickler_clear (WgPickler *self);

void wg_pickler_add (WgPickler *self, WgPicklerOpcode opcode);
void wg_pickler_add_bool (WgPickler *self, gboolean value);
void wg_pickler_add_int (WgPickler *self, int64_t value);
void wg_pickler_add_float (WgPickler *self, double value);
void wg_pickler_add_text (WgPickler *self, const char *text);
void wg_pickler_add_int_tuple (WgPickler *self, const int64_t *values, int count);
void wg_pickler_add_global (WgPickler *self, const char *module, const char *name);

/* What is added between these two becomes the arguments of a call of that global. */
void wg_pickler_begin_call (WgPickler *self, const char *module, const char *name);
void wg_pickler_end_call (WgPickler *self);

/* Notes that the value just added stands for @object, unless one does already. */
void wg_pickler_remember (WgPickler *self, const void *object);

/* Adds @object again if it was remembered, and tells whether it was. */
gboolean wg_pickler_recall (WgPickler *self, const void *object);
