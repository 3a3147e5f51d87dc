/* The files that are open, and the sources that tensors' ids stand for. Any lane may use these. */
#pragma once

#include "formats/wg-file.h"
#include "inspect/wg-grids.h"
#include "protocol/wg-tensor-id.h"
#include "server/wg-server.h"

/* Keeps a reference to @file under a @number of the client's choosing. */
void wg_sources_add_file (WgServer *server, int number, WgFile *file);
void wg_sources_remove_file (WgServer *server, int number);

/* A new reference. Fails with WG_ERROR_NOT_FOUND. */
WgFile *wg_sources_find_file (WgServer *server, int number, GError **error);

/* Lets requests name @source by @key, in place of whatever had that key. NULL withdraws the key. */
void wg_sources_publish (WgServer *server, const char *key, WgSource *source);

/* The source that @id stands for, as a new reference. */
WgSource *wg_sources_resolve (WgServer *server, const WgTensorId *id, GError **error);

/* Fails if writing to @path would replace the file that the tensor @id is read from. */
gboolean wg_sources_check_output (WgServer *server, const WgTensorId *id, const char *path,
                                  GError **error);

WgOverviews *wg_sources_get_overviews (WgServer *server);

/* Drops the cached overviews and error sources, which keep files and tensors alive. */
void wg_sources_drop_caches (WgServer *server);
