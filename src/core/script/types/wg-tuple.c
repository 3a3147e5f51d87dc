/* The types tuple and torch.Size, and how any sequence prints. */
#include "script/types/wg-types.h"

#define MAX_REPR_DEPTH 1000

/* The containers whose text is being made, innermost first. */
typedef struct Printing
{
  const struct Printing *outer;
  const void *container;
} Printing;

gboolean
wg_container_repr_items (WgValue self, GString *out,
                         gboolean (*append) (WgValue self, GString *out, GError **error),
                         GError **error)
{
  static _Thread_local const Printing *innermost;
  Printing printing = { .outer = innermost, .container = self.pointer };
  int depth = 0;

  for (const Printing *at = innermost; at; at = at->outer, depth++)
    if (at->container == self.pointer)
      {
        g_string_append (out, "...");
        return TRUE;
      }
  if (depth > MAX_REPR_DEPTH)
    return wg_raise_false (error, WG_RAISE_RECURSION, _ ("maximum recursion depth exceeded"));
  innermost = &printing;

  gboolean ok = wg_runtime_check_stack (error) && wg_runtime_check_cancel (error)
                && append (self, out, error);
  innermost = printing.outer;
  return ok;
}

static gboolean
append_items (WgValue value, GString *out, GError **error)
{
  const WgSequence *self = value.pointer;
  const char *const *fields = value.type->fields;

  for (int64_t i = 0; i < self->length; i++)
    {
      if (fields)
        g_string_append_printf (out, "%s\n%s=", i > 0 ? "," : "", fields[i]);
      else if (i > 0)
        g_string_append (out, ", ");
      if (!wg_value_repr (self->items[i], out, error))
        return FALSE;
    }
  if (value.type == &wg_tuple_type && self->length == 1)
    g_string_append_c (out, ',');
  return TRUE;
}

gboolean
wg_sequence_repr (WgValue self, GString *out, GError **error)
{
  const char *opener = "(";
  const char *closer = ")";

  if (self.type == &wg_list_type)
    {
      opener = "[";
      closer = "]";
    }
  else if (self.type == &wg_size_type)
    {
      opener = "([";
      closer = "])";
    }

  /* A subtype of tuple prints its name, as in torch.Size([2, 3]). */
  if (self.type->base)
    g_string_append (out, self.type->name);
  g_string_append (out, opener);
  if (!wg_container_repr_items (self, out, append_items, error))
    return FALSE;
  g_string_append (out, closer);
  return TRUE;
}

static WgValue
sequence_count (const WgCall *call, GError **error)
{
  WgValue self;
  WgValue item;
  int64_t count = 0;

  if (!wg_call_parse (call, error, "v v", &self, &item))
    return WG_NO_VALUE;
  for (int64_t i = 0; i < wg_sequence_length (self, NULL); i++)
    {
      int equal = wg_value_matches (wg_value_get_sequence (self)->items[i], item, error);

      if (equal < 0)
        return WG_NO_VALUE;
      count += equal;
    }
  return wg_value_int (count);
}

WgValue
wg_sequence_index (const WgCall *call, GError **error)
{
  const WgSequence *self = wg_call_self (call).pointer;
  int64_t start = 0;
  int64_t end = self->length;
  WgValue sequence;
  WgValue item;

  if (!wg_call_parse (call, error, "v v | i i", &sequence, &item, &start, &end))
    return WG_NO_VALUE;
  end = wg_index_clamp (end, self->length);
  for (int64_t i = wg_index_clamp (start, self->length); i < end; i++)
    {
      int equal = wg_value_matches (self->items[i], item, error);

      if (equal != 0)
        return equal > 0 ? wg_value_int (i) : WG_NO_VALUE;
    }
  return wg_raise (error, WG_RAISE_VALUE, _ ("the item is not in the %s"),
                   wg_value_type_name (sequence));
}

const WgFunction wg_sequence_methods[] = { { "count", sequence_count },
                                           { "index", wg_sequence_index },
                                           { NULL } };

WgValue
wg_sequence_construct (const WgType *type, const WgCall *call, GError **error)
{
  WgValue iterable = WG_NO_VALUE;

  if (!wg_call_parse (call, error, "| v", &iterable))
    return WG_NO_VALUE;
  if (iterable.type == NULL)
    return wg_sequence_take (type, NULL, 0);
  return wg_sequence_collect (type, iterable, error);
}

static WgValue
tuple_construct (const WgCall *call, GError **error)
{
  return wg_sequence_construct (&wg_tuple_type, call, error);
}

const WgType wg_tuple_type = {
  .name = "tuple",
  WG_SEQUENCE_SLOTS,
  .repr = wg_sequence_repr,
  .methods = (const WgFunction *const[]){ wg_sequence_methods, NULL },
  .construct = { .name = "tuple", .run = tuple_construct },
};

static WgValue
size_construct (const WgCall *call, GError **error)
{
  g_auto (WgValue) tuple = tuple_construct (call, error);
  WgIntegers sizes;

  if (tuple.type == NULL || !wg_value_to_integers (tuple, &sizes, error))
    return WG_NO_VALUE;
  return wg_sequence_of_integers (&wg_size_type, sizes.values, sizes.count);
}

static WgValue
size_numel (const WgCall *call, GError **error)
{
  WgValue product = wg_value_int (1);
  WgIntegers sizes;

  if (!wg_call_parse (call, error, "I", &sizes))
    return WG_NO_VALUE;
  for (int i = 0; product.type && i < sizes.count; i++)
    product = wg_number_binary (WG_BINARY_MUL, product, wg_value_int (sizes.values[i]), error);
  return product;
}

static const WgFunction size_methods[] = { { "numel", size_numel }, { NULL } };

const WgType wg_size_type = {
  .name = "torch.Size",
  WG_TUPLE_SLOTS,
  .methods = (const WgFunction *const[]){ size_methods, NULL },
  .construct = { .name = "Size", .run = size_construct },
};
