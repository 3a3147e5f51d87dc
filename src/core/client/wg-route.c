/* Builds the command lines of children, and explains their failures. */
#include "client/wg-route.h"

#include <string.h>

#include "base/wg-paths.h"

/* The exit statuses of warpglass-cli when it cannot do what it was asked, of ssh when it cannot
 * connect, and of FIND_PROGRAM when there is no warpglass-cli. */
#define CANNOT_RUN 2
#define SSH_FAILED 255
#define PROGRAM_MISSING 97

/* How warpglass-cli begins a message on standard error. */
#define MESSAGE_PREFIX "warpglass-cli: "

#define BUNDLE_PARENT "\"$HOME/.local/share/warpglass\""

/* The shell that ssh starts for a command reads no profile, so its PATH may lack the usual places.
 */
#define FIND_PROGRAM                                                                               \
  "PATH=\"$PATH:$HOME/.local/bin:/usr/local/bin\":" BUNDLE_PARENT "/warpglass-cli-bundle/bin; "    \
  "cli=$(command -v warpglass-cli) || exit " G_STRINGIFY (PROGRAM_MISSING) "; "

/* The old bundle is removed only after the new one has been unpacked and has run. */
#define INSTALL_BUNDLE                                                                             \
  "set -e; mkdir -p " BUNDLE_PARENT "; cd " BUNDLE_PARENT "; rm -rf incoming; mkdir incoming; "    \
  "tar -xJf - -C incoming; incoming/warpglass-cli-bundle/bin/warpglass-cli --version; "            \
  "rm -rf warpglass-cli-bundle; mv incoming/warpglass-cli-bundle .; rm -rf incoming"

static void
clear_route (void *data)
{
  WgRoute *self = data;

  g_free (self->destination);
  g_strfreev (self->prefix);
}

/* ssh pastes the name into a ProxyCommand's shell, so quoting alone would not be enough. */
static gboolean
is_plain_destination (const char *destination)
{
  if (destination[0] == '\0' || destination[0] == '-' || strstr (destination, "@-") != NULL)
    return FALSE;
  for (const char *c = destination; *c != '\0'; c++)
    if (!g_ascii_isalnum (*c) && (guchar) *c < 0x80 && strchr ("._-@:/+%[]", *c) == NULL)
      return FALSE;
  return g_utf8_validate (destination, -1, NULL);
}

WgRoute *
wg_route_new (const char *destination, const char *prefix, GError **error)
{
  g_autoptr (WgRoute) self = g_atomic_rc_box_new0 (WgRoute);
  g_autoptr (GError) problem = NULL;

  if (destination != NULL && !is_plain_destination (destination))
    {
      g_autofree char *shown = g_utf8_make_valid (destination, -1);

      return wg_fail_null (
          error, WG_ERROR_USAGE,
          _ ("“%s” is not a host name. Give a name from your SSH configuration, or user@host."),
          shown);
    }
  self->destination = g_strdup (destination);

  if (prefix == NULL || prefix[strspn (prefix, " \t")] == '\0')
    self->prefix = g_new0 (char *, 1);
  else if (!g_shell_parse_argv (prefix, NULL, &self->prefix, &problem))
    return wg_fail_null (error, WG_ERROR_USAGE, _ ("The launch prefix cannot be read: %s"),
                         problem->message);
  return g_steal_pointer (&self);
}

WgRoute *
wg_route_ref (WgRoute *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
wg_route_unref (WgRoute *self)
{
  g_atomic_rc_box_release_full (self, clear_route);
}

/* Runs @script under sh, whatever the login shell is, with @words as its arguments. */
static char **
build_ssh (const WgRoute *self, const char *script, char **words)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GString) command = g_string_new (NULL);
  const char *ssh = g_getenv ("WARPGLASS_SSH");

  g_string_printf (command, "exec sh -c '%s' sh", script);
  for (; words != NULL && *words != NULL; words++)
    {
      g_autofree char *quoted = g_shell_quote (*words);

      g_string_append_printf (command, " %s", quoted);
    }

  /* ssh runs in batch mode, because a window has no terminal to ask on. Forwardings are off, since
   * several children would ask for the same ports. Keep-alives turn a dead network into an error.
   */
  g_strv_builder_add_many (builder, ssh != NULL ? ssh : "ssh", "-T", "-x", "-oBatchMode=yes",
                           "-oClearAllForwardings=yes", "-oRemoteCommand=none",
                           "-oConnectTimeout=20", "-oServerAliveInterval=5",
                           "-oServerAliveCountMax=4", "--", self->destination, command->str, NULL);
  return g_strv_builder_end (builder);
}

char **
wg_route_build_serve (const WgRoute *self, gboolean one_command, GError **error)
{
  g_autofree char *cli = NULL;

  if (self->destination != NULL)
    return build_ssh (self,
                      one_command ? FIND_PROGRAM "exec \"$@\" \"$cli\" serve --command"
                                  : FIND_PROGRAM "exec \"$@\" \"$cli\" serve",
                      self->prefix);

  cli = wg_paths_find_cli ();
  if (cli == NULL)
    return wg_fail_null (error, WG_ERROR_CONNECTION,
                         _ ("warpglass-cli is missing. It must be installed beside warpglass."));

  const char *argv[] = { cli, "serve", one_command ? "--command" : NULL, NULL };

  return g_strdupv ((char **) argv);
}

char **
wg_route_build_install (const WgRoute *self)
{
  return build_ssh (self, INSTALL_BUNDLE, NULL);
}

static char *
explain_ssh (const char *host, const char *complaint)
{
  static const struct
  {
    const char *symptom;
    const char *format;
  } causes[] = {
    { "Could not resolve hostname",
      N_ ("There is no host named “%s”. Check the spelling and your SSH configuration.") },
    { "HAS CHANGED",
      N_ ("The host key of %s has changed, so ssh refuses to connect. Ask its administrator before you accept the new one.") },
    { "Host key verification failed",
      N_ ("The host key of %s is not known yet. Connect once with ssh in a terminal to check and accept it.") },
    { "Permission denied",
      N_ ("%s refused your key. Warpglass asks for no password: load a key with ssh-add, or install one with ssh-copy-id.") },
    { "Connection refused",
      N_ ("%s refused the connection. Check that its SSH server is running, and the port.") },
    { "timed out", N_ ("%s does not answer. Check the network, and any VPN or jump host.") },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (causes); i++)
    if (strstr (complaint, causes[i].symptom) != NULL)
      return g_strdup_printf (_ (causes[i].format), host);
  return NULL;
}

static char *
explain_remote (const char *host, int status, gboolean greeted, const char *complaint)
{
  if (greeted)
    return g_strdup_printf (_ ("The connection to %s was lost."), host);
  if (status != SSH_FAILED)
    return g_strchomp (
        g_strdup_printf (_ ("Cannot start warpglass-cli on %s. %s"), host, complaint));

  char *known_cause = explain_ssh (host, complaint);

  if (known_cause != NULL)
    return known_cause;
  return g_strchomp (g_strdup_printf (_ ("Cannot connect to %s. %s"), host, complaint));
}

/* The command's own last message, without what a login or a launcher printed before it; or NULL. */
static const char *
find_refusal (const char *complaint)
{
  const char *refusal = g_strrstr (complaint, MESSAGE_PREFIX);

  return refusal != NULL ? refusal + strlen (MESSAGE_PREFIX) : NULL;
}

GError *
wg_route_explain (const WgRoute *self, int status, gboolean greeted, const char *complaint)
{
  g_autofree char *text = NULL;

  if (greeted && status == CANNOT_RUN && find_refusal (complaint) != NULL)
    return g_error_new_literal (WG_ERROR, WG_ERROR_FAILED, find_refusal (complaint));
  if (self->destination != NULL && !greeted && status == PROGRAM_MISSING)
    return g_error_new (
        WG_ERROR, WG_ERROR_NOT_FOUND,
        _ ("%s has no warpglass-cli. Install its package there, or copy the bundle, which needs no administrator."),
        self->destination);

  if (self->destination != NULL)
    text = explain_remote (self->destination, status, greeted, complaint);
  else if (status < 0)
    text = g_strdup_printf (_ ("warpglass-cli ended unexpectedly (%s)."), g_strsignal (-status));
  else
    text = g_strchomp (g_strdup_printf (_ ("warpglass-cli ended unexpectedly (status %d). %s"),
                                        status, complaint));
  return g_error_new_literal (WG_ERROR, WG_ERROR_CONNECTION, text);
}
