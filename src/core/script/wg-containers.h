/* Strings, tuples, lists, dicts, slices and ranges, as native code makes and reads them. */
#pragma once

#include "script/wg-object.h"

typedef struct
{
  WgObject object;
  int64_t bytes;
  int64_t length; /* in characters */
  char text[];    /* UTF-8 without a NUL inside, and terminated by one */
} WgStr;

/* @text is valid UTF-8. */
WgValue wg_str_new (const char *text);
WgValue wg_str_new_sized (const char *text, int64_t bytes);

/* Frees @text; gives WG_NO_VALUE unless @ok. */
WgValue wg_str_take (GString *text, gboolean ok);

static inline const char *
wg_str_text (WgValue value)
{
  return ((WgStr *) value.pointer)->text;
}

/* A tuple or a list. */
typedef struct
{
  WgObject object;
  int64_t length;
  int64_t capacity;
  WgValue *items;
} WgSequence;

/* NULL unless @value is a tuple (a torch.Size or a named tuple too) or a list. */
static inline WgSequence *
wg_value_get_sequence (WgValue value)
{
  return value.type == &wg_list_type || wg_value_is_a (value, &wg_tuple_type) ? value.pointer
                                                                              : NULL;
}

/* A tuple, a list or a tuple's subtype of @length Nones: fill its items with owned values. */
WgValue wg_sequence_new (const WgType *type, int64_t length, GError **error);

/* Takes the items. If one is WG_NO_VALUE, releases the rest and gives WG_NO_VALUE. */
WgValue wg_sequence_take (const WgType *type, const WgValue *items, int64_t length);
#define wg_tuple_of(...)                                                                           \
  wg_sequence_take (&wg_tuple_type, (const WgValue[]){ __VA_ARGS__ },                              \
                    sizeof ((const WgValue[]){ __VA_ARGS__ }) / sizeof (WgValue))

/* Refers to the items. */
WgValue wg_sequence_copy (const WgType *type, const WgValue *items, int64_t length, GError **error);

WgValue wg_sequence_of_integers (const WgType *type, const int64_t *values, int count);

/* tuple(iterable) or list(iterable). */
WgValue wg_sequence_collect (const WgType *type, WgValue iterable, GError **error);

/* Takes @item; fails at once if that is WG_NO_VALUE. */
gboolean wg_list_append (WgValue list, WgValue item, GError **error);
gboolean wg_list_extend (WgValue list, WgValue iterable, GError **error);

/* torch.Size. */
extern const WgType wg_size_type;

/* A named tuple prints as PyTorch's do:
 *   static const WgType max_type = { .name = "torch.return_types.max", WG_TUPLE_SLOTS, .fields =
 * ... }; */
#define WG_TUPLE_SLOTS .base = &wg_tuple_type, WG_SEQUENCE_SLOTS, .repr = wg_sequence_repr
#define WG_SEQUENCE_SLOTS                                                                          \
  WG_OBJECT_SLOTS, .binary = wg_sequence_binary, .length = wg_sequence_length,                     \
                   .get_item = wg_sequence_get_item, .hash = wg_sequence_hash,                     \
                   .visit = wg_sequence_visit, .finalize = wg_sequence_finalize
WgValue wg_sequence_binary (WgBinary op, WgValue left, WgValue right, GError **error);
int64_t wg_sequence_length (WgValue self, GError **error);
WgValue wg_sequence_get_item (WgValue value, WgValue key, GError **error);
gboolean wg_sequence_repr (WgValue self, GString *out, GError **error);
gboolean wg_sequence_hash (WgValue value, guint *hash, GError **error);
void wg_sequence_visit (void *object, WgVisit visit, void *user_data);
void wg_sequence_finalize (void *object);

WgValue wg_dict_new (void);

/* Takes @value; fails at once if that is WG_NO_VALUE. */
gboolean wg_dict_set (WgValue dict, WgValue key, WgValue value, GError **error);

/* Lends the value, or gives WG_DECLINED if there is no such key. */
WgValue wg_dict_lookup (WgValue dict, WgValue key, GError **error);

/* Lends each entry in order. Start with *@position at 0. */
gboolean wg_dict_next (WgValue dict, int64_t *position, WgValue *key, WgValue *value);

typedef struct
{
  WgObject object;
  WgValue start;
  WgValue stop;
  WgValue step; /* None where left out */
} WgSliceObject;

WgValue wg_slice_new (WgValue start, WgValue stop, WgValue step);

/* The positions that a slice or a range names. */
typedef struct
{
  int64_t start;
  int64_t step;
  int64_t count;
} WgSpan;

/* Clamps to @length as Python does. The step may be negative; a zero step fails. */
gboolean wg_slice_resolve (WgValue slice, int64_t length, WgSpan *span, GError **error);

typedef struct
{
  WgObject object;
  WgSpan span;
  int64_t stop;
} WgRangeObject;
