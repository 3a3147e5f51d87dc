/* The module random. */
#include <float.h>
#include <math.h>

#include "backend/wg-philox.h"
#include "script/types/wg-types.h"
#include "script/wg-module.h"

static _Thread_local uint64_t seed;
static _Thread_local uint64_t position; /* how many numbers have been drawn */

static uint64_t
draw_bits (void)
{
  return wg_philox_bits (wg_philox_pair (seed, WG_GENERATE_UNIFORM, position++), false);
}

/* From 0 up to 1. */
static double
draw_fraction (void)
{
  return wg_philox_fraction (draw_bits (), DBL_MANT_DIG);
}

/* From 0 to @most, each as likely. */
static uint64_t
draw_up_to (uint64_t most)
{
  uint64_t mask = most > 0 ? UINT64_MAX >> __builtin_clzll (most) : 0;
  uint64_t bits;

  /* A draw that is too large is thrown away, since a remainder would favour small numbers. */
  do
    bits = draw_bits () & mask;
  while (bits > most);
  return bits;
}

static WgValue
random_seed (const WgCall *call, GError **error)
{
  int64_t wanted = g_random_int ();

  if (!wg_call_parse (call, error, "| i:a", &wanted))
    return WG_NO_VALUE;

  /* The seed is changed, so that these numbers differ from those that torch draws from it. */
  seed = (uint64_t) wanted ^ UINT64_C (1) << 62;
  position = 0;
  return WG_NONE;
}

static WgValue
random_fraction (const WgCall *call, GError **error)
{
  if (!wg_call_parse (call, error, ""))
    return WG_NO_VALUE;
  return wg_value_float (draw_fraction ());
}

static WgValue
random_uniform (const WgCall *call, GError **error)
{
  double low;
  double high;

  if (!wg_call_parse (call, error, "f:a f:b", &low, &high))
    return WG_NO_VALUE;
  return wg_value_float (low + (high - low) * draw_fraction ());
}

static WgValue
random_gauss (const WgCall *call, GError **error)
{
  double mean = 0;
  double deviation = 1;

  if (!wg_call_parse (call, error, "| f:mu f:sigma", &mean, &deviation))
    return WG_NO_VALUE;

  /* The Box-Muller transform. */
  double radius = sqrt (-2 * log1p (-draw_fraction ()));
  return wg_value_float (mean + deviation * radius * cos (2 * G_PI * draw_fraction ()));
}

static WgValue
fail_empty (const WgCall *call, WgRaise kind, GError **error)
{
  return wg_raise (error, kind, _ ("%s() of an empty sequence"), call->function->name);
}

static WgValue
random_integer (const WgCall *call, GError **error)
{
  int64_t low;
  int64_t high;

  if (!wg_call_parse (call, error, "i:a i:b", &low, &high))
    return WG_NO_VALUE;
  if (low > high)
    return fail_empty (call, WG_RAISE_VALUE, error);

  /* Unsigned, since the distance may not fit in an int64_t. */
  uint64_t offset = draw_up_to ((uint64_t) high - (uint64_t) low);
  return wg_value_int ((int64_t) ((uint64_t) low + offset));
}

static WgValue
choose (const WgCall *call, WgValue items, WgRaise if_empty, GError **error)
{
  int64_t length = wg_value_length (items, error);

  if (length < 0)
    return WG_NO_VALUE;
  if (length == 0)
    return fail_empty (call, if_empty, error);
  return wg_value_get_item (items, wg_value_int ((int64_t) draw_up_to (length - 1)), error);
}

static WgValue
random_choice (const WgCall *call, GError **error)
{
  WgValue items;

  if (!wg_call_parse (call, error, "v:seq", &items))
    return WG_NO_VALUE;
  return choose (call, items, WG_RAISE_INDEX, error);
}

static WgValue
random_in_range (const WgCall *call, GError **error)
{
  g_auto (WgValue) range = wg_range_type.construct.run (call, error);

  if (range.type == NULL)
    return WG_NO_VALUE;
  return choose (call, range, WG_RAISE_VALUE, error);
}

static WgValue
random_shuffle (const WgCall *call, GError **error)
{
  WgValue list;

  if (!wg_call_parse (call, error, "v:x", &list))
    return WG_NO_VALUE;
  if (list.type != &wg_list_type)
    return wg_raise (error, WG_RAISE_MISSING, _ ("must be %s, not %s"), "list",
                     wg_value_type_name (list));

  WgSequence *self = list.pointer;
  for (int64_t last = self->length - 1; last > 0; last--)
    {
      WgValue *other = &self->items[draw_up_to (last)];
      WgValue item = *other;

      *other = self->items[last];
      self->items[last] = item;
    }
  return WG_NONE;
}

void
wg_random_fill (WgModule *module)
{
  static const WgFunction functions[] = {
    { "choice", random_choice },   { "gauss", random_gauss },        { "randint", random_integer },
    { "random", random_fraction }, { "randrange", random_in_range }, { "seed", random_seed },
    { "shuffle", random_shuffle }, { "uniform", random_uniform },    { NULL },
  };

  seed = g_random_int ();
  wg_module_add_functions (module, functions);
}
