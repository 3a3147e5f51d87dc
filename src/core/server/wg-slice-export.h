/* Takes a view's elements out of the server. Axes that the view holds at one index are dropped. */
#pragma once

#include "formats/source/wg-source.h"
#include "server/wg-reporter.h"
#include "view/wg-view.h"

#define WG_SLICE_MOST_TEXT_ELEMENTS 65536

/* Exact values, with tabs between the columns as they are drawn. Free with g_free(). */
char *wg_slice_to_text (WgSource *source, const WgView *view, GError **error);

/* As .npy or .csv, by @path's extension. */
gboolean wg_slice_save (WgSource *source, const WgView *view, const char *path,
                        const WgProgress *progress, GError **error);

/* Sends such a file's bytes to the client, piece by piece. */
gboolean wg_slice_send (WgSource *source, const WgView *view, gboolean as_csv, WgReporter *reporter,
                        GError **error);
