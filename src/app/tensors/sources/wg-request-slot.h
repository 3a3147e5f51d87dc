/* A request slot is a member that holds the GCancellable of the latest request of one kind. Sending
 * a new request through the slot cancels the one before, so a stale reply never arrives. */
#pragma once

#include <gio/gio.h>

/* Cancels the request in *@slot, if there is one, and empties the slot. */
void wg_request_slot_clear (GCancellable **slot);

/* Clears the slot, and returns the new cancellable that it then owns. */
GCancellable *wg_request_slot_renew (GCancellable **slot);
