/* sum, min, max, any, all, sorted and next. */
#include "script/modules/wg-builtins.h"
#include "script/types/wg-types.h"

WgValue
wg_builtin_fold (WgBinary op, WgValue iterable, WgValue start, GError **error)
{
  g_auto (WgValue) iterator = wg_value_iterate (iterable, error);
  WgValue total = iterator.type ? wg_value_ref (start) : WG_NO_VALUE;

  while (total.type)
    {
      g_auto (WgValue) item = wg_value_next (iterator, error);

      if (item.type == &wg_declined_type)
        break;
      wg_value_store (&total, item.type ? wg_value_binary (op, total, item, error) : WG_NO_VALUE);
    }
  return total;
}

static WgValue
builtin_sum (const WgCall *call, GError **error)
{
  WgValue iterable;
  WgValue start = wg_value_int (0);

  if (!wg_call_parse (call, error, "v | v:start", &iterable, &start))
    return WG_NO_VALUE;
  if (start.type == &wg_str_type)
    return wg_raise (error, WG_RAISE_TYPE, _ ("sum() cannot add strings; use ''.join()"));
  return wg_builtin_fold (WG_BINARY_ADD, iterable, start, error);
}

/* Gives WG_DECLINED if there are no items. */
static WgValue
find_extreme (WgBinary op, WgValue iterable, WgValue key, GError **error)
{
  g_auto (WgValue) iterator = wg_value_iterate (iterable, error);
  g_auto (WgValue) best = WG_DECLINED;
  g_auto (WgValue) best_rank = WG_NO_VALUE;

  while (iterator.type)
    {
      g_auto (WgValue) item = wg_value_next (iterator, error);
      gboolean better = TRUE;

      if (item.type == &wg_declined_type)
        return wg_value_steal (&best);

      if (item.type == NULL)
        break;

      g_auto (WgValue) rank =
          wg_value_is_none (key) ? wg_value_ref (item) : wg_value_call_with (key, &item, 1, error);
      if (rank.type == NULL
          || (best_rank.type && !wg_value_compare (op, rank, best_rank, &better, error)))
        break;
      if (better)
        {
          wg_value_store (&best, wg_value_steal (&item));
          wg_value_store (&best_rank, wg_value_steal (&rank));
        }
    }
  return WG_NO_VALUE;
}

/* min() and max(), of one iterable or of several arguments. The data is the comparison. */
static WgValue
builtin_extreme (const WgCall *call, GError **error)
{
  WgValue first;
  WgValue key = WG_NONE;
  WgValue fallback = WG_NO_VALUE;
  WgRest others;

  if (!wg_call_parse (call, error, call->n_args > 1 ? "v R * v:key" : "v R * v:key v:default",
                      &first, &others, &key, &fallback))
    return WG_NO_VALUE;

  g_auto (WgValue) candidates =
      others.count ? wg_sequence_copy (&wg_tuple_type, call->args, call->n_args, error)
                   : wg_value_ref (first);
  if (candidates.type == NULL)
    return WG_NO_VALUE;

  WgValue best = find_extreme (call->function->data, candidates, key, error);
  if (best.type != &wg_declined_type)
    return best;
  if (!fallback.type)
    return wg_raise (error, WG_RAISE_VALUE, _ ("%s() of an empty sequence"), call->function->name);
  return wg_value_ref (fallback);
}

/* any() and all(). The data is the truth that ends the search: TRUE for any(), FALSE for all(). */
static WgValue
builtin_quantify (const WgCall *call, GError **error)
{
  WgValue iterable;
  if (!wg_call_parse (call, error, "v", &iterable))
    return WG_NO_VALUE;

  g_auto (WgValue) iterator = wg_value_iterate (iterable, error);

  while (iterator.type)
    {
      g_auto (WgValue) item = wg_value_next (iterator, error);
      gboolean truth;

      if (item.type == &wg_declined_type)
        return wg_value_bool (!call->function->data);
      if (item.type == NULL || !wg_value_to_bool (item, &truth, error))
        break;
      if (truth == call->function->data)
        return wg_value_bool (truth);
    }
  return WG_NO_VALUE;
}

static WgValue
builtin_sorted (const WgCall *call, GError **error)
{
  WgValue iterable;
  WgValue key = WG_NONE;
  gboolean reverse = FALSE;

  if (!wg_call_parse (call, error, "v * v:key b:reverse", &iterable, &key, &reverse))
    return WG_NO_VALUE;

  g_auto (WgValue) list = wg_sequence_collect (&wg_list_type, iterable, error);
  if (list.type == NULL || !wg_list_sort (list, key, reverse, error))
    return WG_NO_VALUE;
  return wg_value_steal (&list);
}

static WgValue
builtin_iter (const WgCall *call, GError **error)
{
  WgValue iterable;

  if (!wg_call_parse (call, error, "v", &iterable))
    return WG_NO_VALUE;
  return wg_value_iterate (iterable, error);
}

static WgValue
builtin_next (const WgCall *call, GError **error)
{
  WgValue iterator;
  WgValue fallback = WG_NO_VALUE;

  if (!wg_call_parse (call, error, "v | v", &iterator, &fallback))
    return WG_NO_VALUE;
  if (iterator.type->next == NULL)
    return wg_raise (error, WG_RAISE_TYPE, _ ("'%s' object is not an iterator"),
                     wg_value_type_name (iterator));

  WgValue item = wg_value_next (iterator, error);
  if (item.type != &wg_declined_type)
    return item;
  if (!fallback.type)
    return wg_raise (error, WG_RAISE_STOP_ITERATION, "%s", "");
  return wg_value_ref (fallback);
}

const WgFunction wg_builtin_folds[] = {
  { "all", builtin_quantify, FALSE },
  { "any", builtin_quantify, TRUE },
  { "iter", builtin_iter },
  { "max", builtin_extreme, WG_BINARY_GT },
  { "min", builtin_extreme, WG_BINARY_LT },
  { "next", builtin_next },
  { "sorted", builtin_sorted },
  { "sum", builtin_sum },
  { NULL },
};
