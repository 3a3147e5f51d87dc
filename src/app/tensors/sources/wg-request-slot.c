/* Keeps only the latest request of one kind alive. */
#include "app/tensors/sources/wg-request-slot.h"

void
wg_request_slot_clear (GCancellable **slot)
{
  g_autoptr (GCancellable) cancellable = g_steal_pointer (slot);

  g_cancellable_cancel (cancellable);
}

GCancellable *
wg_request_slot_renew (GCancellable **slot)
{
  wg_request_slot_clear (slot);
  *slot = g_cancellable_new ();
  return *slot;
}
