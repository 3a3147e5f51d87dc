/* Counted objects for values that need memory, and the collector of their cycles.
 *
 * Begin a struct with WgObject, and put WG_OBJECT_SLOTS in its type. Objects belong to one
 * interpreter, and only one thread at a time may touch them. */
#pragma once

#include "script/wg-value.h"

typedef struct WgObject
{
  const WgType *type;
  int64_t refs;
  int64_t outside_refs; /* during a collection: the references from outside the heap */

  /* Objects whose type has @visit can be in a cycle, and are linked into their heap's ring. */
  struct WgObject *previous;
  struct WgObject *next;
} WgObject;

#define WG_OBJECT_SLOTS .ref = wg_object_ref, .unref = wg_object_unref

/* Zero-filled, with one reference. */
void *wg_object_new (const WgType *type, size_t size);
void wg_object_ref (void *object);
void wg_object_unref (void *object);

/* The same for a size that a script chose: fails with MemoryError. */
void *wg_object_try_new (const WgType *type, size_t size, GError **error);

/* Takes the reference. */
static inline WgValue
wg_value_object (void *object)
{
  return wg_value_take (object ? ((WgObject *) object)->type : NULL, object);
}

/* Fails with MemoryError unless @count items of @size bytes fit in what the machine has free. */
gboolean wg_heap_check_room (int64_t count, size_t size, GError **error);

typedef struct
{
  WgObject ring;
  int64_t allocations;      /* in bytes, since the last collection */
  int64_t threshold;        /* the next collection is due when @allocations reaches this */
  int64_t tensor_threshold; /* or when wg_tensor_growth reaches this */
} WgHeap;

void wg_heap_init (WgHeap *self);

/* Makes @self, or NULL, the home of this thread's new objects. Returns the previous one. */
WgHeap *wg_heap_use (WgHeap *self);

/* Counts memory that an object took besides its own, toward the next collection. */
void wg_heap_note_growth (size_t bytes);

/* Frees the objects that only each other refer to, and counts them. */
int64_t wg_heap_collect (WgHeap *self);
