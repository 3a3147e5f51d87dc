/* The shelf of what a server has published by key: the console's variables, or benchmarks' results.
 */
#pragma once

#include "app/tensors/sources/wg-shelf.h"
#include "protocol/wg-console-messages.h"

#define WG_TYPE_PUBLISHED (wg_published_get_type ())
G_DECLARE_FINAL_TYPE (WgPublished, wg_published, WG, PUBLISHED, WgShelf)

WgPublished *wg_published_new (WgHost *host, const char *title);

/* Replaces the rows by the untrusted @variables. A row whose id is the same keeps its picture. */
void wg_published_set (WgPublished *self, const WgConsoleVariableList *variables);

/* Asks what is under @key, and adds it in place of whatever was. Then "added" is emitted:
 *
 *   void added (WgPublished *, WgRow *row);
 */
void wg_published_add (WgPublished *self, const char *key, const char *name);
