/* A merge sort for few keys, and a radix sort for many. Both are stable. */
#include "ops/wg-sort-keys.h"

#include <glib.h>
#include <string.h>

#define INSERTION_RUN 12
#define LEAST_FOR_RADIX 512
#define DIGIT_BITS 11
#define N_DIGIT_VALUES (1 << DIGIT_BITS)

static void
merge_sort (const int64_t *keys, int64_t *order, int64_t length, int64_t *scratch)
{
  int64_t half = length / 2, left = 0, right = half, next = 0;

  if (length <= INSERTION_RUN)
    {
      for (int64_t i = 1; i < length; i++)
        {
          int64_t moving = order[i], at = i;

          for (; at > 0 && keys[order[at - 1]] > keys[moving]; at--)
            order[at] = order[at - 1];
          order[at] = moving;
        }
      return;
    }
  merge_sort (keys, order, half, scratch);
  merge_sort (keys, order + half, length - half, scratch);
  memcpy (scratch, order, half * sizeof *order);
  while (left < half)
    order[next++] = right < length && keys[order[right]] < keys[scratch[left]] ? order[right++]
                                                                               : scratch[left++];
}

static inline int
digit_of (int64_t key, int64_t least, int shift)
{
  return (int) (((uint64_t) key - (uint64_t) least) >> shift & (N_DIGIT_VALUES - 1));
}

static void
sort_by_digit (const int64_t *keys, int64_t length, int64_t least, int shift, const int64_t *from,
               int64_t *to)
{
  int64_t places[N_DIGIT_VALUES] = { 0 };
  int64_t total = 0;

  for (int64_t i = 0; i < length; i++)
    places[digit_of (keys[i], least, shift)]++;
  for (int digit = 0; digit < N_DIGIT_VALUES; digit++)
    {
      int64_t count = places[digit];

      places[digit] = total;
      total += count;
    }
  for (int64_t i = 0; i < length; i++)
    {
      int64_t place = places[digit_of (keys[from[i]], least, shift)]++;

      /* These are more streams of writes than a processor follows by itself. */
      __builtin_prefetch (to + place + 8);
      to[place] = from[i];
    }
}

/* It sorts the distances from the least key, so keys that lie close together take few passes. */
static void
radix_sort (const int64_t *keys, int64_t *order, int64_t length, int64_t *scratch)
{
  int64_t least = keys[0], greatest = keys[0];
  int64_t *from = order, *to = scratch;

  for (int64_t i = 1; i < length; i++)
    {
      least = MIN (least, keys[i]);
      greatest = MAX (greatest, keys[i]);
    }

  uint64_t range = (uint64_t) greatest - (uint64_t) least;

  for (int shift = 0; shift < 64 && range >> shift != 0; shift += DIGIT_BITS)
    {
      int64_t *sorted = to;

      sort_by_digit (keys, length, least, shift, from, to);
      to = from;
      from = sorted;
    }
  if (from != order)
    memcpy (order, from, length * sizeof *order);
}

void
wg_sort_keys (const int64_t *keys, int64_t length, int64_t *order, int64_t *scratch)
{
  for (int64_t i = 0; i < length; i++)
    order[i] = i;
  if (length < LEAST_FOR_RADIX)
    merge_sort (keys, order, length, scratch);
  else
    radix_sort (keys, order, length, scratch);
}
