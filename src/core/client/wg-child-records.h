/* Turns the JSON that a command writes into the records that its WgChild emits. */
#pragma once

#include "client/wg-child.h"

/* Creates a signal of WgChild for each kind of record. */
void wg_child_records_add_signals (void);

/* Emits the record that @json holds, if it holds one that a handler is connected for. */
gboolean wg_child_records_emit (WgChild *child, const json_t *json, GError **error);
