/* How to reach a warpglass-cli: on this machine, or through the system's ssh. */
#pragma once

#include "base/wg-error.h"

typedef struct
{
  char *destination; /* as ssh takes it; NULL for this machine */
  char **prefix;     /* words to put before the program there, such as srun's; never NULL */
} WgRoute;

/* @prefix, which may be NULL, is split as a shell would, but nothing in it is expanded. Fails with
 * WG_ERROR_USAGE for a destination that ssh could take for an option or a command. */
WgRoute *wg_route_new (const char *destination, const char *prefix, GError **error);
WgRoute *wg_route_ref (WgRoute *self);
void wg_route_unref (WgRoute *self);

/* The command line of `serve`, or of `serve --command`, for g_strfreev(). */
char **wg_route_build_serve (const WgRoute *self, gboolean one_command, GError **error);

/* The command line that unpacks a bundle from standard input where `serve` will find it. */
char **wg_route_build_install (const WgRoute *self);

/* Why a child failed. @status is its exit status, or minus its signal. @greeted is whether it wrote
 * the protocol's greeting, and @complaint is the end of its standard error. WG_ERROR_NOT_FOUND
 * means that the host has no warpglass-cli. */
GError *wg_route_explain (const WgRoute *self, int status, gboolean greeted, const char *complaint);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgRoute, wg_route_unref)
