/* The files that were opened last, with their hosts and how raw dumps were read. */
#pragma once

#include <gtk/gtk.h>

#include "app/tensors/sources/wg-open-file.h"

/* What "tensors.open-recent" takes: host (empty for this machine), path, raw type, offset. */
#define WG_RECENT_TYPE "(saysx)"

void wg_recent_add (WgOpenFile *file);
void wg_recent_clear (void);

/* Keeps @menu and @list, which is hidden while it is empty, filled with the files. */
void wg_recent_bind (GMenu *menu, GtkListBox *list);
