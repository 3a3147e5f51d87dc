/* Reference counts, and a collector of cycles.
 *
 * The collector takes from each object's count the references that other objects hold. An object
 * with some left is held from outside, and so is alive, as is all that it leads to. The rest is
 * garbage. */
#include "script/wg-object.h"

#include "base/wg-format.h"
#include "base/wg-system.h"
#include "tensor/wg-growth.h"

/* At least this many bytes are allocated between two collections. */
#define LEAST_THRESHOLD (8 << 20)

/* Filling this much fresh memory takes longer than the collector needs for a value. */
#define TENSOR_BYTES_PER_VALUE 32

/* Collecting an object takes about as long as visiting this many values. */
#define WORK_PER_OBJECT 4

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

  g_autofree char *needed = wg_format_bytes (bytes);
  g_autofree char *spare = wg_format_bytes (available);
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
  self->next->previous = self;
  previous->next = self;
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
  self->previous = self;
  self->next = self;
  if (type->visit && current_heap)
    link_after (self, &current_heap->ring);
  wg_heap_note_growth (size);
  return self;
}

void *
wg_object_new (const WgType *type, size_t size)
{
  /* g_malloc0() would be slower, since calloc() bypasses glibc's per-thread cache. */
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
    {
      g_set_error (error, WG_SCRIPT_ERROR, WG_RAISE_MEMORY, _ ("out of memory"));
      return NULL;
    }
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
  is_freeing = TRUE;
  while (doomed)
    {
      WgObject *first = doomed;

      doomed = first->next;
      if (first->type->visit)
        first->type->visit (first, release_child, NULL);
      destroy (first);
    }
  is_freeing = FALSE;
}

static WgObject *
get_container (WgValue value)
{
  return value.type && value.type->visit ? value.pointer : NULL;
}

/* Takes a reference that an object of the heap holds off the child's count. */
static void
discount (WgValue child, void *user_data)
{
  WgObject *object = get_container (child);
  int64_t *n_visited = user_data;

  (*n_visited)++;
  if (object)
    object->outside_refs--;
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

/* Frees every object of the ring @garbage, and counts them. */
static int64_t
free_garbage (WgObject *garbage)
{
  int64_t count = 0;
  WgObject *next;

  /* An extra reference keeps each from being freed while they release one another. */
  for (WgObject *at = garbage->next; at != garbage; at = at->next)
    at->refs++;
  for (WgObject *at = garbage->next; at != garbage; at = at->next)
    at->type->visit (at, release_child, NULL);
  for (WgObject *at = garbage->next; at != garbage; at = next)
    {
      next = at->next;
      destroy (at);
      count++;
    }
  return count;
}

/* Sets each object's @outside_refs. Returns the work that it took, in values visited. */
static int64_t
count_outside_refs (WgObject *ring)
{
  int64_t work = 0;

  for (WgObject *at = ring->next; at != ring; at = at->next)
    {
      at->outside_refs = at->refs;
      work += WORK_PER_OBJECT;
    }
  for (WgObject *at = ring->next; at != ring; at = at->next)
    at->type->visit (at, discount, &work);
  return work;
}

/* Moves the objects that nothing outside the heap leads to from @ring to @suspects. */
static void
separate_garbage (WgObject *ring, WgObject *suspects)
{
  WgObject *next;

  for (WgObject *at = ring->next; at != ring; at = next)
    {
      next = at->next;
      if (at->outside_refs == 0)
        {
          unlink_object (at);
          link_after (at, suspects);
        }
    }

  /* What is rescued goes to the end of the ring, so this loop visits it too. */
  for (WgObject *at = ring->next; at != ring; at = at->next)
    at->type->visit (at, rescue, ring);
}

int64_t
wg_heap_collect (WgHeap *self)
{
  WgObject garbage = { .previous = &garbage, .next = &garbage };
  int64_t work = count_outside_refs (&self->ring);

  separate_garbage (&self->ring, &garbage);
  int64_t count = free_garbage (&garbage);

  /* The thresholds grow with the heap, so that collecting takes a fixed share of the time. */
  self->threshold = LEAST_THRESHOLD + work * (int64_t) sizeof (WgValue);
  self->tensor_threshold = LEAST_THRESHOLD + work * TENSOR_BYTES_PER_VALUE;
  self->allocations = 0;
  wg_tensor_growth = 0;
  return count;
}
