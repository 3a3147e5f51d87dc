/* Tensors that live in a server's memory: the console's variables, or benchmarks' results.
 *
 *   void added (WgServerTensors *, WgRow *row);  wg_server_tensors_add() has finished
 */
#pragma once

#include "app/tensors/sources/wg-tensor-collection.h"
#include "protocol/wg-console-messages.h"

#define WG_TYPE_SERVER_TENSORS (wg_server_tensors_get_type ())
G_DECLARE_FINAL_TYPE (WgServerTensors, wg_server_tensors, WG, SERVER_TENSORS, WgTensorCollection)

WgServerTensors *wg_server_tensors_new (WgHost *host, const char *title);

/* Replaces the rows by the untrusted @variables. A row whose id is the same keeps its picture. */
void wg_server_tensors_set (WgServerTensors *self, const WgConsoleVariableList *variables);

/* Asks the server for the tensor that it keeps under @key, and adds a row called @name for it. That
 * replaces any row with the same key or name. */
void wg_server_tensors_add (WgServerTensors *self, const char *key, const char *name);
