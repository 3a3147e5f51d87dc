/* A binding's signature, parsed, and the matching of a call to it. */
#pragma once

#include "script/torch/wg-binding.h"

typedef struct WgSignature WgSignature;

/* Free it with g_free(). */
WgSignature *wg_signature_parse (const char *text);

/* The name of the parameter at @position, or NULL past the last. */
const char *wg_signature_get_name (const WgSignature *self, int position);

/* Whether @call fits, leaving aside its keyword number @skipped (or -1). If not, and @why is not
 * NULL, appends the reason to it. */
gboolean wg_signature_match (const WgSignature *self, const WgCall *call, int skipped, WgArg *args,
                             GString *why);

/* Converts what was matched, and fills in the defaults. Returns the number of arguments, whose
 * arrays the caller frees with g_free() even after a failure. */
int wg_signature_convert (const WgSignature *self, const WgCall *call, WgScope *s,
                          gboolean takes_sparse, WgArg *args);
