/* A machine, this one or a remote one: its devices, its server and its children.
 *
 * Its read-only properties are "listing", "error" and "busy". */
#pragma once

#include "client/wg-connection.h"
#include "machine/wg-listing.h"

#define WG_TYPE_HOST (wg_host_get_type ())
G_DECLARE_FINAL_TYPE (WgHost, wg_host, WG, HOST, GObject)

/* Starts listing its devices. */
WgHost *wg_host_new (WgRoute *route);

/* As given to ssh; NULL for this machine. */
const char *wg_host_get_name (WgHost *self);

gboolean wg_host_is_local (WgHost *self);

/* For wg_child_new_command(). */
WgRoute *wg_host_get_route (WgHost *self);

/* Always the same object, which belongs to the host. */
WgConnection *wg_host_get_connection (WgHost *self);

/* The last listing that arrived, or NULL before the first. */
WgListing *wg_host_get_listing (WgHost *self);

/* Why the last attempt to list the devices failed, or NULL. */
const GError *wg_host_get_error (WgHost *self);

/* Whether it is listing its devices or installing a bundle. */
gboolean wg_host_is_busy (WgHost *self);

/* Lists the devices again, as after a GPU has gone. */
void wg_host_refresh (WgHost *self);

/* Unpacks the bundle at @path in the remote user's home, and then refreshes. */
void wg_host_install_bundle (WgHost *self, const char *path);
