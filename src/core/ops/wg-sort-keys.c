/* A merge sort for few keys, and a radix sort for many. Both are stable. Keys that lie close
 * together are grouped without either. */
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
  int64_t half = length / 2;
  int64_t left = 0;
  int64_t right = half;
  int64_t next = 0;

  if (length <= INSERTION_RUN)
    {
      for (int64_t i = 1; i < length; i++)
        {
          int64_t moving = order[i];
          int64_t at = i;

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
    if (right < length && keys[order[right]] < keys[scratch[left]])
      order[next++] = order[right++];
    else
      order[next++] = scratch[left++];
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

      /* Each digit has its own stream of writes, more than a processor prefetches by itself. */
      __builtin_prefetch (to + place + 8);
      to[place] = from[i];
    }
}

typedef struct
{
  int64_t least;
  int64_t greatest;
  uint64_t width; /* from one to the other */
} Range;

static Range
find_range (const int64_t *keys, int64_t length)
{
  int64_t least = keys[0];
  int64_t greatest = keys[0];

  for (int64_t i = 1; i < length; i++)
    {
      least = MIN (least, keys[i]);
      greatest = MAX (greatest, keys[i]);
    }
  return (Range){ .least = least,
                  .greatest = greatest,
                  .width = (uint64_t) greatest - (uint64_t) least };
}

/* It sorts the distances from the least key, so keys that lie close together take few passes. */
static void
radix_sort (const int64_t *keys, int64_t *order, int64_t length, int64_t *scratch)
{
  Range range = find_range (keys, length);
  int64_t *from = order;
  int64_t *to = scratch;

  for (int shift = 0; shift < 64 && range.width >> shift != 0; shift += DIGIT_BITS)
    {
      int64_t *sorted = to;

      sort_by_digit (keys, length, range.least, shift, from, to);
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

static int64_t
group_by_sorting (const int64_t *keys, int64_t length, const WgKeyGroups *groups)
{
  int64_t *positions = groups->firsts;
  int64_t n_groups = 0;
  int64_t previous = 0;

  /* The first position of each group replaces those that the walk has passed. */
  wg_sort_keys (keys, length, positions, groups->group_at);
  for (int64_t i = 0; i < length; i++)
    {
      int64_t position = positions[i];
      int64_t key = keys[position];

      if (i == 0 || key != previous || (groups->has_nan_key && key == groups->nan_key))
        {
          positions[n_groups] = position;
          groups->sizes[n_groups++] = 0;
        }
      groups->sizes[n_groups - 1]++;
      if (groups->wants_group_at)
        groups->group_at[position] = n_groups - 1;
      previous = key;
    }
  return n_groups;
}

/* Every value in @range gets a slot, and then the slots that were used close up. */
static int64_t
group_by_counting (const int64_t *keys, int64_t length, Range range, const WgKeyGroups *groups)
{
  int64_t *firsts = groups->firsts;
  int64_t *sizes = groups->sizes;
  int64_t *group_at = groups->group_at;
  int64_t n_slots = (int64_t) range.width + 1;
  int64_t n_groups = 0;

  memset (sizes, 0, n_slots * sizeof *sizes);
  for (int64_t i = length - 1; i >= 0; i--)
    {
      sizes[keys[i] - range.least]++;
      firsts[keys[i] - range.least] = i;
    }

  if (groups->wants_group_at)
    {
      int64_t group = 0;

      for (int64_t slot = 0; slot < n_slots; slot++)
        if (sizes[slot] > 0)
          group_at[firsts[slot]] = group++;
      for (int64_t i = 0; i < length; i++)
        group_at[i] = group_at[firsts[keys[i] - range.least]];
    }

  for (int64_t slot = 0; slot < n_slots; slot++)
    if (sizes[slot] > 0)
      {
        firsts[n_groups] = firsts[slot];
        sizes[n_groups++] = sizes[slot];
      }
  return n_groups;
}

int64_t
wg_group_keys (const int64_t *keys, int64_t length, const WgKeyGroups *groups)
{
  Range range = find_range (keys, length);
  bool has_nan = groups->has_nan_key && range.greatest == groups->nan_key;

  if (range.width < (uint64_t) length && !has_nan)
    return group_by_counting (keys, length, range, groups);
  return group_by_sorting (keys, length, groups);
}
