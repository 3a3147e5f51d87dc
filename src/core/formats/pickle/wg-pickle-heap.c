/* Allocates and inspects the values of pickles. */
#include "formats/pickle/wg-pickle.h"
#include "formats/wg-limits.h"

/* Values are cut from blocks of this size, and are freed all at once. */
#define BLOCK ((int64_t) 32 << 10)

/* Attribute dicts are short. A long dict that many objects share would be scanned for each. */
#define MAX_SEARCHED_KEYS 64

struct WgPickleHeap
{
  GPtrArray *blocks;
  char *next;
  int64_t room;
  int64_t used;
  int64_t *steps;
};

WgPickleHeap *
wg_pickle_heap_new (int64_t *steps)
{
  WgPickleHeap *self = g_new0 (WgPickleHeap, 1);

  self->steps = steps;
  self->blocks = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
wg_pickle_heap_free (WgPickleHeap *self)
{
  g_ptr_array_unref (self->blocks);
  g_free (self);
}

void *
wg_pickle_heap_alloc (WgPickleHeap *self, int64_t size)
{
  const int64_t alignment = 8;

  size = (size + alignment - 1) / alignment * alignment;
  if (size > self->room)
    {
      self->room = size > BLOCK / 4 ? size : BLOCK;
      self->next = g_malloc0 (self->room);
      self->used += self->room;
      g_ptr_array_add (self->blocks, self->next);
    }
  self->room -= size;
  self->next += size;
  return self->next - size;
}

WgPickled *
wg_pickle_heap_new_value (WgPickleHeap *self, WgPickledKind kind)
{
  WgPickled *value = wg_pickle_heap_alloc (self, sizeof *value);

  value->kind = kind;
  return value;
}

void
wg_pickle_heap_append (WgPickleHeap *self, WgPickled *container, WgPickled *const *values,
                       guint32 count)
{
  if (count == 0)
    return;
  if (container->count + count > container->length)
    {
      WgPickled **old = container->children;

      container->length = 2 * (int64_t) container->count + count;
      container->children =
          wg_pickle_heap_alloc (self, container->length * (int64_t) sizeof *values);
      if (old != NULL)
        memcpy (container->children, old, container->count * sizeof *values);
    }
  memcpy (container->children + container->count, values, count * sizeof *values);
  container->count += count;
}

gboolean
wg_pickle_heap_step (WgPickleHeap *self, GError **error)
{
  if (self->used > WG_MAX_PICKLE_MEMORY)
    return wg_fail (error, WG_ERROR_LIMIT,
                    _ ("The pickle's structure needs more than the limit of %d MiB."),
                    (int) (WG_MAX_PICKLE_MEMORY / WG_MIB));
  ++*self->steps;
  if (*self->steps > WG_MAX_PICKLE_STEPS)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("The pickle takes more than the limit of %d steps."),
                    WG_MAX_PICKLE_STEPS);
  return TRUE;
}

WgPickled *
wg_pickled_lookup (const WgPickled *self, const char *key)
{
  if (!wg_pickled_is (self, WG_PICKLED_DICT))
    return NULL;
  for (guint32 i = 0; i + 1 < MIN (self->count, 2 * MAX_SEARCHED_KEYS); i += 2)
    if (g_strcmp0 (wg_pickled_get_text (self->children[i]), key) == 0)
      return self->children[i + 1];
  return NULL;
}

WgPickled *
wg_pickled_get_attribute (const WgPickled *self, const char *name)
{
  return wg_pickled_lookup (wg_pickled_get_state (self), name);
}

const char *
wg_pickled_get_callee (const WgPickled *self)
{
  const WgPickled *callable =
      wg_pickled_is (self, WG_PICKLED_OBJECT) ? self->children[WG_OBJECT_CALLABLE] : NULL;

  if (!wg_pickled_is (callable, WG_PICKLED_GLOBAL))
    return "";

  const char *name = wg_pickled_get_global (callable);
  const char *class = wg_pickled_get_global (wg_pickled_get_argument (self, 0));
  if (class != NULL && g_str_equal (name, "_reconstructor")
      && wg_pickled_is (wg_pickled_get_argument (self, 2), WG_PICKLED_NONE))
    return class;
  return name;
}

WgPickled *
wg_pickled_get_argument (const WgPickled *self, guint32 index)
{
  return wg_pickled_is (self, WG_PICKLED_OBJECT)
             ? wg_pickled_get (self->children[WG_OBJECT_ARGUMENTS], index)
             : NULL;
}

int
wg_pickled_get_integers (const WgPickled *self, int64_t *values, int capacity)
{
  if (g_str_equal (wg_pickled_get_callee (self), "Size"))
    self = wg_pickled_get_argument (self, 0);
  if (!wg_pickled_is_sequence (self) || self->count > (guint32) capacity)
    return -1;
  for (guint32 i = 0; i < self->count; i++)
    {
      if (!wg_pickled_is (self->children[i], WG_PICKLED_INT))
        return -1;
      values[i] = self->children[i]->integer;
    }
  return (int) self->count;
}
