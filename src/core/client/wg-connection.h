/* Requests to one `warpglass-cli serve`. The server starts with the first request, and again with
 * the first one after it has ended. The signal comes from the main loop:
 *
 *   void lost (WgConnection *, GError *error);  its variables and open files are gone; @error is
 *                                               NULL after wg_connection_restart()
 */
#pragma once

#include <gio/gio.h>

#include "client/wg-child.h"
#include "protocol/wg-request-type.h"

#define WG_TYPE_CONNECTION (wg_connection_get_type ())
G_DECLARE_FINAL_TYPE (WgConnection, wg_connection, WG, CONNECTION, GObject)

/* A request's callbacks. The structs that they get have the right form, but their values are
 * untrusted. They are freed afterwards, so steal a member to keep it. */

/* Called any number of times. @part is NULL when only the @fraction is news. */
typedef void (*WgProgressFunc) (void *part, double fraction, void *user_data);

/* Called once, at the end, with either a @reply or an @error. */
typedef void (*WgReplyFunc) (void *reply, const GError *error, void *user_data);

WgConnection *wg_connection_new (WgRoute *route);

/* Sends a request of @type, such as wg_file_open_request. It only reads @body. The compiler checks
 * that the body and the callbacks, which may be NULL, use the structs that @type declares.
 *
 * No callback is called from within this call, nor once @cancellable has been cancelled, which
 * also stops the server's work. So cancel it in dispose, and when a newer request replaces it. */
#define wg_connection_request(self, type, body, cancellable, on_progress, on_reply, user_data)     \
  wg_connection_send (                                                                             \
      (self), &(type), (const type##_body *){ body }, (cancellable),                               \
      (WgProgressFunc) (void (*) (type##_part *, double, void *)){ on_progress },                  \
      (WgReplyFunc) (void (*) (type##_reply *, const GError *, void *)){ on_reply }, (user_data))

/* The same without the compiler's check, for a @type that is chosen at run time. */
void wg_connection_send (WgConnection *self, const WgRequestType *type, const void *body,
                         GCancellable *cancellable, WgProgressFunc on_progress,
                         WgReplyFunc on_reply, void *user_data);

/* Asks the server to stop the requests made with @cancellable, but still delivers their replies:
 * what a script printed before Stop, for instance. */
void wg_connection_interrupt (WgConnection *self, GCancellable *cancellable);

/* Ends the server now; waiting requests fail with WG_ERROR_CANCELLED. */
void wg_connection_restart (WgConnection *self);

gboolean wg_connection_is_running (WgConnection *self);

/* The number of requests that are waiting for their result. */
guint wg_connection_count_pending (WgConnection *self);

/* 0 unless the server is running. */
GPid wg_connection_get_pid (WgConnection *self);
