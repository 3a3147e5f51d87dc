/* Reference counts, and a collector that finds cycles by subtracting the references inside the
 * heap. */
#include "script/wg-object.h"

#include "base/wg-format.h"
#include "base/wg-system.h"
#include "tensor/wg-growth.h"

#define LEAST_THRESHOLD (8 << 20)

/* Filling this much fresh memory takes longer than the collector needs for a value. */
#define TENSOR_BYTES_PER_VALUE 32

/* Smaller requests are not worth asking the system about. */
#define LARGE_BYTES (16 << 20)

static _Thread_local WgHeap *current_heap;

/* Objects wait here to be freed, so that a long chain of them needs no deep recursion. */
static _Thread_local WgObject *doomed;
static _Thread_local gboolean is_freeing;

void
wg_heap_init (WgHeap *self)
{
  *self = (WgHeap){ .ring = { .previous = &self->ring, .next = &self->ring },
                    .threshold = LEAST_THRESHOLD,
                    .tensor_threshold = LEAST_THRESHOLD };
}

WgHeap *
wg_heap_use (WgHeap *self)
{
  WgHeap *previous = current_heap;

  current_heap = self;
  return previous;
}

gboolean
wg_heap_check_room (int64_t count, size_t size, GError **error)
{
  double bytes = (double) count * size;
  int64_t available;
  int64_t total;

  if (bytes < LARGE_BYTES)
    return TRUE;
  wg_system_memory (&available, &total);
  if (bytes <= available)
    return TRUE;

  g_autofree char *needed = wg_format_bytes (bytes), *spare = wg_format_bytes (available);
  return wg_raise_false (error, WG_RAISE_MEMORY, _ ("out of memory: this needs %s, and %s is free"),
                         needed, spare);
}

void
wg_heap_note_growth (size_t bytes)
{
  if (current_heap)
    current_heap->allocations += bytes;
}

static void
link_after (WgObject *self, WgObject *previous)
{
  self->previous = previous;
  self->next = previous->next;
  self->next->previous = previous->next = self;
}

static void
unlink_object (WgObject *self)
{
  self->previous->next = self->next;
  self->next->previous = self->previous;
}

static void *
adopt (WgObject *self, const WgType *type, size_t size)
{
  self->type = type;
  self->refs = 1;
  self->previous = self->next = self;
  if (type->visit && current_heap)
    link_after (self, &current_heap->ring);
  wg_heap_note_growth (size);
  return self;
}

void *
wg_object_new (const WgType *type, size_t size)
{
  /* calloc() bypasses glibc's per-thread cache. */
  return adopt (memset (g_malloc (size), 0, size), type, size);
}

void *
wg_object_try_new (const WgType *type, size_t size, GError **error)
{
  if (size < LARGE_BYTES)
    return wg_object_new (type, size);
  if (!wg_heap_check_room (1, size, error))
    return NULL;

  WgObject *self = g_try_malloc0 (size);
  if (self == NULL)
    return wg_raise (error, WG_RAISE_MEMORY, _ ("out of memory")).pointer;
  return adopt (self, type, size);
}

void
wg_object_ref (void *object)
{
  ((WgObject *) object)->refs++;
}

static void
release_child (WgValue child, void *user_data)
{
  wg_value_unref (child);
}

static void
destroy (WgObject *self)
{
  if (self->type->finalize)
    self->type->finalize (self);
  g_free (self);
}

void
wg_object_unref (void *object)
{
  WgObject *self = object;

  if (--self->refs > 0)
    return;
  unlink_object (self);
  self->next = doomed;
  doomed = self;
  if (is_freeing)
    return;
  for (is_freeing = TRUE; (self = doomed); destroy (self))
    {
      doomed = self->next;
      if (self->type->visit)
        self->type->visit (self, release_child, NULL);
    }
  is_freeing = FALSE;
}

static WgObject *
get_container (WgValue value)
{
  return value.type && value.type->visit ? value.pointer : NULL;
}

static void
discount (WgValue child, void *n_visited)
{
  ++*(int64_t *) n_visited;
  if (get_container (child))
    get_container (child)->outside_refs--;
}

/* Moves a suspect that a live object refers to back to the end of the ring. */
static void
rescue (WgValue child, void *ring)
{
  WgObject *object = get_container (child);

  if (object && object->outside_refs == 0)
    {
      object->outside_refs = 1;
      unlink_object (object);
      link_after (object, ((WgObject *) ring)->previous);
    }
}

static int64_t
free_garbage (WgObject *garbage)
{
  int64_t count = 0;

  for (WgObject *at = garbage->next; at != garbage; at = at->next, count++)
    at->refs++;
  for (WgObject *at = garbage->next; at != garbage; at = at->next)
    at->type->visit (at, release_child, NULL);
  for (WgObject *at = garbage->next, *next; at != garbage; at = next)
    {
      next = at->next;
      destroy (at);
    }
  return count;
}

int64_t
wg_heap_collect (WgHeap *self)
{
  WgObject *ring = &self->ring;
  WgObject suspects = { .previous = &suspects, .next = &suspects };
  int64_t work = 0;

  for (WgObject *at = ring->next; at != ring; at = at->next, work += 4)
    at->outside_refs = at->refs;
  for (WgObject *at = ring->next; at != ring; at = at->next)
    at->type->visit (at, discount, &work);
  for (WgObject *at = ring->next, *next; at != ring; at = next)
    {
      next = at->next;
      if (at->outside_refs == 0)
        {
          unlink_object (at);
          link_after (at, &suspects);
        }
    }
  for (WgObject *at = ring->next; at != ring; at = at->next)
    at->type->visit (at, rescue, ring);
  int64_t count = free_garbage (&suspects);

  /* In proportion to what is alive, so that collecting takes a fixed share of the time. */
  self->threshold = LEAST_THRESHOLD + work * (int64_t) sizeof (WgValue);
  self->tensor_threshold = LEAST_THRESHOLD + work * TENSOR_BYTES_PER_VALUE;
  self->allocations = 0;
  wg_tensor_growth = 0;
  return count;
}
