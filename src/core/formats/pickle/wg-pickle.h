/* Python's pickles as inert data. A call is recorded, never made. */
#pragma once

#include "formats/store/wg-store-cursor.h"

typedef enum
{
  WG_PICKLED_NONE,
  WG_PICKLED_BOOL,
  WG_PICKLED_INT,
  WG_PICKLED_FLOAT,
  WG_PICKLED_TEXT,
  WG_PICKLED_BYTES,  /* also Python 2's str */
  WG_PICKLED_GLOBAL, /* "module.name" of a class or a function */
  WG_PICKLED_OTHER,  /* "int" for a huge one, and such */
  WG_PICKLED_TUPLE,
  WG_PICKLED_LIST,       /* also sets */
  WG_PICKLED_DICT,       /* keys and values in turn */
  WG_PICKLED_OBJECT,     /* the result of a call, with the parts below */
  WG_PICKLED_PERSISTENT, /* a reference to something outside the pickle, by one id */
  WG_PICKLED_ARRAY,      /* never in a pickle: a WgPickledArray, such as a record's field */
} WgPickledKind;

/* The children of an object; the last three may be NULL. */
enum
{
  WG_OBJECT_CALLABLE,
  WG_OBJECT_ARGUMENTS,
  WG_OBJECT_STATE,
  WG_OBJECT_ELEMENTS, /* a list of what was appended */
  WG_OBJECT_PAIRS,    /* a dict of what was assigned */
  WG_OBJECT_PARTS,
};

typedef struct WgPickled WgPickled;

/* Values may be shared, and may contain themselves. */
struct WgPickled
{
  guint8 kind;
  guint8 escaped; /* a string of protocol 0 */

  /* These three belong to the walk in wg-walk.h. */
  guint8 entered;      /* the walk is inside this value */
  guint8 finished : 1; /* an object that is not to be entered again */
  guint8 examined : 1; /* bytes that have been looked at */

  guint32 count; /* of children */
  union
  {
    int64_t integer;
    double real;
    WgPickled **children;
    void *array;
    const char *text; /* ends in a zero; NULL for a long string, which is left in the store */
  };
  int64_t offset; /* where a string or a huge integer lies in the store */
  int64_t length; /* its bytes there; for a container, how many children it has room for */
};

/* Owns the values of any number of pickles, within one budget. */
typedef struct WgPickleHeap WgPickleHeap;

/* Counts its steps in @steps, which several heaps may share. */
WgPickleHeap *wg_pickle_heap_new (int64_t *steps);
void wg_pickle_heap_free (WgPickleHeap *self);

/* Zeroed memory that lasts as long as the heap. */
void *wg_pickle_heap_alloc (WgPickleHeap *self, int64_t size);
WgPickled *wg_pickle_heap_new_value (WgPickleHeap *self, WgPickledKind kind);
void wg_pickle_heap_append (WgPickleHeap *self, WgPickled *container, WgPickled *const *values,
                            guint32 count);

/* Counts one step, and fails once the steps or the memory are past their limit. Shared values can
 * make a small pickle unfold to any size, so every loop over values calls this. */
gboolean wg_pickle_heap_step (WgPickleHeap *self, GError **error);

/* What a caller keeps of a pickle besides its value. Either field may be NULL. */
typedef struct
{
  GPtrArray *ids;  /* gets the id of each persistent reference */
  GPtrArray *memo; /* the shared values, which one Pickler keeps from dump to dump */
} WgPickleContext;

/* Reads the pickle at @offset, and moves that past it. @context may be NULL. */
WgPickled *wg_pickle_load (WgPickleHeap *heap, WgStore *store, int64_t *offset,
                           WgPickleContext *context, GError **error);

/* Reads the next character of the escaped @string, in which @cursor stands. */
gboolean wg_pickle_read_character (WgStoreCursor *cursor, const WgPickled *string, gunichar *code,
                                   GError **error);

/* The bytes of the array that the @state of joblib's wrapper describes; -1 if it holds objects. */
gboolean wg_joblib_measure (const WgPickled *state, int64_t *bytes);

/* These accept NULL and values of any kind, and give NULL or FALSE for what does not fit. */

static inline WgPickled *
wg_pickled_get (const WgPickled *self, guint32 index)
{
  return self != NULL && index < self->count ? self->children[index] : NULL;
}

static inline gboolean
wg_pickled_is (const WgPickled *self, WgPickledKind kind)
{
  return self != NULL && self->kind == kind;
}

/* Whether @self has no children: it is None, a number, a string or a name. */
static inline gboolean
wg_pickled_is_plain (const WgPickled *self)
{
  return self != NULL && self->kind < WG_PICKLED_TUPLE;
}

static inline const char *
wg_pickled_get_text (const WgPickled *self)
{
  return self != NULL && self->kind >= WG_PICKLED_TEXT && self->kind <= WG_PICKLED_OTHER
             ? self->text
             : NULL;
}

static inline gboolean
wg_pickled_is_sequence (const WgPickled *self)
{
  return wg_pickled_is (self, WG_PICKLED_TUPLE) || wg_pickled_is (self, WG_PICKLED_LIST);
}

/* The name of a class or a function, without its module. */
static inline const char *
wg_pickled_get_global (const WgPickled *self)
{
  return wg_pickled_is (self, WG_PICKLED_GLOBAL) ? strrchr (self->text, '.') + 1 : NULL;
}

static inline int64_t
wg_pickled_get_integer (const WgPickled *self, int64_t otherwise)
{
  return wg_pickled_is (self, WG_PICKLED_INT) || wg_pickled_is (self, WG_PICKLED_BOOL)
             ? self->integer
             : otherwise;
}

static inline WgPickled *
wg_pickled_get_state (const WgPickled *self)
{
  return wg_pickled_is (self, WG_PICKLED_OBJECT) ? self->children[WG_OBJECT_STATE] : NULL;
}

/* The value of a dict's text key. */
WgPickled *wg_pickled_lookup (const WgPickled *self, const char *key);

/* The same in the state of an object. */
WgPickled *wg_pickled_get_attribute (const WgPickled *self, const char *name);

/* The name of the class or function that was called to make an object, without its module, or ""
 * for any other value. Protocols 0 and 1 make most objects through copyreg's _reconstructor, and
 * for those this gives the class. */
const char *wg_pickled_get_callee (const WgPickled *self);
WgPickled *wg_pickled_get_argument (const WgPickled *self, guint32 index);

/* The number of integers in a tuple, a list or a torch.Size, or -1 if it is anything else or has
 * more than @capacity. */
int wg_pickled_get_integers (const WgPickled *self, int64_t *values, int capacity);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgPickleHeap, wg_pickle_heap_free)
