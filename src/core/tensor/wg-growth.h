/* How far the memory of this thread's tensors has risen. A script's objects are tiny beside the
 * tensors that they hold, so this tells its interpreter when to look for cycles. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Bytes on every device, above the lowest level since it was last set to 0. A loop that frees what
 * it makes leaves it where it was. */
extern _Thread_local int64_t wg_tensor_growth;

static inline void
wg_growth_add (int64_t bytes)
{
  wg_tensor_growth += bytes;
}

static inline void
wg_growth_remove (int64_t bytes)
{
  wg_tensor_growth = MAX (wg_tensor_growth - bytes, 0);
}
