/* What the notation lacks of Python and PyTorch, and what to do instead. */
#pragma once

#include "script/wg-value.h"

/* A sentence for a dotted name such as "torch.optim.SGD", or NULL. */
const char *wg_missing_get_advice (const char *name);

/* Whether Python has a built-in of that name which the notation lacks. */
gboolean wg_missing_is_builtin (const char *name);

/* Fails with NotSupported, and with the advice if there is some. */
WgValue wg_fail_missing (const char *name, GError **error);

/* Tutorials import much that their first part never uses. So importing a name that has advice gives
 * a placeholder, which fails when it is used. */
extern const WgType wg_placeholder_type;
WgValue wg_placeholder_new (const char *name);
const char *wg_placeholder_get_name (WgValue self);
