/* Orders and groups integer keys. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Fills @order with the positions of @keys from the least to the greatest, and equal ones in the
 * order that they have. @scratch has room for @length too. */
void wg_sort_keys (const int64_t *keys, int64_t length, int64_t *order, int64_t *scratch);

/* Each array has room for as many numbers as there are keys. */
typedef struct
{
  bool has_nan_key; /* then each @nan_key is a group of its own */
  int64_t nan_key;
  bool wants_group_at; /* otherwise that array is only scratch space */

  int64_t *firsts;   /* for each group, the position of its first key */
  int64_t *sizes;    /* for each group */
  int64_t *group_at; /* for each key */
} WgKeyGroups;

/* Finds the groups of equal keys, from the least to the greatest, and returns their number. There
 * must be a key. */
int64_t wg_group_keys (const int64_t *keys, int64_t length, const WgKeyGroups *groups);
