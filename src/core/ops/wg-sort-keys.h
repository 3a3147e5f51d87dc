/* Orders integer keys. */
#pragma once

#include <stdint.h>

/* Fills @order with the positions of @keys from the least to the greatest, and equal ones in the
 * order that they have. @scratch has room for @length too. */
void wg_sort_keys (const int64_t *keys, int64_t length, int64_t *order, int64_t *scratch);
