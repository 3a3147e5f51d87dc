/* Answers the window's requests, each on its lane, and holds what they share. */
#pragma once

#include <gio/gio.h>

#include "formats/wg-source.h"
#include "protocol/wg-message.h"

typedef struct WgServer WgServer;

/* Lanes run beside one another, so a script or a scan never holds up a picture. */
typedef enum
{
  WG_LANE_CONSOLE, /* in order, always on the same thread */
  WG_LANE_QUICK,   /* in order: what takes no time, such as one value */
  WG_LANE_VIEW,    /* a few at once: what the user is waiting to see */
  WG_LANE_SCAN,    /* a few at once: long work in the background */
} WgLane;

#define WG_N_LANES (WG_LANE_SCAN + 1)

/* Valid until its handler returns. */
typedef struct
{
  WgServer *server;
  int64_t id;
  json_t *body;              /* untrusted; always an object */
  GCancellable *cancellable; /* fires, on another thread, when the client cancels or leaves */
  GBytes *reply_payload;     /* a handler may set this; the server releases it */
} WgRequest;

/* A handler gives the result's body (a new object), or NULL with @error set. */
typedef struct
{
  const char *name;
  WgLane lane;
  json_t *(*handle) (WgRequest *request, GError **error);
} WgRequestType;

/* Each ends with a NULL name. */
#define WG_REQUEST_TABLES(X) X (memory) X (console) X (file) X (view) X (compare) X (bench)
#define WG_DECLARE_REQUESTS(area) extern const WgRequestType wg_##area##_requests[];
WG_REQUEST_TABLES (WG_DECLARE_REQUESTS)

/* Serves the requests that arrive on @input until it ends. Fails if they break the protocol. */
WgServer *wg_server_new (int output);
gboolean wg_server_run (WgServer *self, int input, GError **error);

/* Cancels the requests and waits for their handlers. */
void wg_server_free (WgServer *self);

/* The rest may be called from any thread. This one takes over @body; @payload may be NULL. */
void wg_request_send_progress (WgRequest *self, json_t *body, GBytes *payload);

/* FALSE, with WG_ERROR_CANCELLED, once the request is no longer wanted. */
gboolean wg_request_check (WgRequest *self, GError **error);

/* What one group of handlers keeps between requests. It is made on first use and freed with the
 * server, after the last handler; guard it yourself if several lanes use it. */
typedef struct
{
  void *(*create) (WgServer *server);
  GDestroyNotify destroy;
} WgStateType;

void *wg_server_get_state (WgServer *self, const WgStateType *type);

/* The sources that can be looked at, by key. Publishing replaces; a NULL @source withdraws. */
void wg_server_publish (WgServer *self, const char *key, WgSource *source);

/* A new reference. Fails with WG_ERROR_NOT_FOUND. */
WgSource *wg_server_find_source (WgServer *self, const char *key, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgServer, wg_server_free)
