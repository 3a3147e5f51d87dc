/* Answers the window's requests, each on its lane, and holds what they share. */
#pragma once

#include <gio/gio.h>

#include "protocol/wg-request-type.h"

typedef struct WgServer WgServer;

/* A request that is being handled. It is valid until its handler returns. */
typedef struct
{
  WgServer *server;
  const WgRequestType *type;
  int64_t id;
  GCancellable *cancellable; /* fires, on another thread, when the client cancels or leaves */
} WgRequest;

/* A server that writes its answers to the file descriptor @output. */
WgServer *wg_server_new (int output);

/* Serves the requests that arrive on @input until it ends. Fails if they break the protocol. */
gboolean wg_server_run (WgServer *self, int input, GError **error);

/* Cancels the requests and waits for their handlers. */
void wg_server_free (WgServer *self);

/* Any thread may call the functions below. */

/* Tells the client what @fraction of the work is done. @part is a piece of the answer, of the
 * struct that the request's type declares, or NULL. It is only read. */
void wg_request_send_progress (WgRequest *self, double fraction, const void *part);

/* FALSE, with WG_ERROR_CANCELLED, once the request is no longer wanted. */
gboolean wg_request_check (WgRequest *self, GError **error);

/* What one group of handlers keeps between requests. It is made on first use and freed with the
 * server, after the last handler. If several lanes use it, it needs a lock of its own. */
typedef struct
{
  void *(*create) (WgServer *server);
  GDestroyNotify destroy;
} WgStateType;

void *wg_server_get_state (WgServer *self, const WgStateType *type);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgServer, wg_server_free)
