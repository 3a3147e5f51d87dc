/* What the built-in types share with each other and with the built-in functions. */
#pragma once

#include "script/wg-call.h"
#include "script/wg-containers.h"
#include "script/wg-runtime.h"

#define WG_STR_MAX_BYTES (128 << 20)

/* 1 if they are the same object or equal, else 0; -1 on failure. */
int wg_value_matches (WgValue a, WgValue b, GError **error);

/* A comparison's result, given @order as strcmp() would. */
WgValue wg_order_answer (WgBinary op, int order);

gboolean wg_value_refuse_hash (WgValue self, guint *hash, GError **error);
gboolean wg_value_is_instance (WgValue value, WgValue classes, gboolean *result, GError **error);
void wg_value_list_attributes (WgValue value, GPtrArray *names);

WgValue wg_number_binary (WgBinary op, WgValue left, WgValue right, GError **error);
WgValue wg_number_fail_overflow (GError **error);

/* @real has no fraction. Fails for NaN, infinities and what 64 bits cannot hold. */
WgValue wg_int_from_double (double real, GError **error);

/* round(number, digits). */
WgValue wg_number_round (WgValue number, int64_t digits, GError **error);

/* int(text, base) and float(text). */
WgValue wg_int_parse (const char *text, int64_t base, GError **error);
WgValue wg_float_parse (const char *text, GError **error);

/* The `format` slots. */
gboolean wg_number_format (WgValue self, const char *text, GString *out, GError **error);
gboolean wg_str_format (WgValue self, const char *text, GString *out, GError **error);

/* One {value!conversion:spec}; @conversion is 'r', 's' or 0. */
gboolean wg_format_field (WgValue value, int conversion, const char *spec, GString *out,
                          GError **error);

/* text % values, and text.format(...). */
WgValue wg_format_percent (const char *text, WgValue values, GError **error);
WgValue wg_format_braces (const WgCall *call, GError **error);

/* Fails with MemoryError if no string may be that long. */
gboolean wg_str_check_size (double bytes, GError **error);
gboolean wg_str_is_space (gunichar character);
extern const WgFunction wg_str_search_methods[];
extern const WgFunction wg_str_change_methods[];

/* Appends a container's items as repr() shows them, or "..." if it is inside itself. */
gboolean wg_container_repr_items (WgValue self, GString *out,
                                  gboolean (*append) (WgValue self, GString *out, GError **error),
                                  GError **error);

/* Turns an index, which may be negative, into a position within @owner. */
gboolean wg_index_resolve (WgValue owner, WgValue key, int64_t length, int64_t *position,
                           GError **error);

/* Counts a negative index from the end, and keeps the result from 0 to @length, as slices do. */
static inline int64_t
wg_index_clamp (int64_t index, int64_t length)
{
  return index < 0 ? MAX (index + length, 0) : MIN (index, length);
}

/* Makes room for @length items in all. */
gboolean wg_sequence_reserve (WgSequence *self, int64_t length, GError **error);
WgValue wg_sequence_index (const WgCall *call, GError **error);
WgValue wg_sequence_construct (const WgType *type, const WgCall *call, GError **error);
extern const WgFunction wg_sequence_methods[];

void wg_list_reverse (WgValue list);

/* Sorts stably by `<` on what @key, unless it is None, gives. */
gboolean wg_list_sort (WgValue list, WgValue key, gboolean reverse, GError **error);

/* From a dict, or an iterable of pairs. */
gboolean wg_dict_update (WgValue dict, WgValue from, GError **error);
int64_t wg_dict_length (WgValue self, GError **error);
WgValue wg_dict_iterate (WgValue self, GError **error);
gboolean wg_dict_remove (WgValue dict, WgValue key, GError **error);
void wg_dict_clear (WgValue dict);
WgValue wg_dict_fail_key (WgValue key, GError **error);
WgValue wg_dict_construct (const WgCall *call, GError **error);
extern const WgFunction wg_dict_methods[];

/* The state of any built-in iterator. Each kind uses the fields that it needs. */
typedef struct
{
  WgObject object;
  WgValue source;   /* what it goes through */
  WgValue function; /* of map() and filter() */
  int64_t position; /* of the next item */
  int64_t step;     /* how far @position moves */
  int64_t count;    /* the items left in a range, given by enumerate(), or in a dict at the start */
  gboolean is_strict; /* of zip() */
} WgIterator;

#define WG_ITERATOR_SLOTS WG_OBJECT_SLOTS, .visit = wg_iterator_visit
void wg_iterator_visit (void *object, WgVisit visit, void *user_data);

/* Takes the source of @state, and refers to its function. Fails at once if the source is
 * WG_NO_VALUE. */
WgValue wg_iterator_new (const WgType *type, WgIterator state);

extern const WgType wg_enumerate_type;
extern const WgType wg_zip_type;
extern const WgType wg_map_type;
extern const WgType wg_filter_type;
extern const WgType wg_reversed_type;

/* `in`, by looking at every item. */
WgValue wg_iterable_contains (WgValue iterable, WgValue item, GError **error);

/* Calls owner.name(*args). */
WgValue wg_value_call_method (WgValue owner, const char *name, const WgValue *args, int n_args,
                              GError **error);

/* The method's receiver. */
#define wg_call_self(call) ((call)->args[0])
