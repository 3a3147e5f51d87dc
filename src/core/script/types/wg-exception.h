/* Errors as the values that scripts raise and catch. */
#pragma once

#include "script/wg-value.h"

/* A class per WgRaise. */
extern const WgType wg_exception_types[];

/* The class that a script sees for an error of any domain. */
WgRaise wg_exception_classify (const GError *error);
gboolean wg_exception_can_be_caught (const GError *error);

/* The error as a value for `except`, or WG_NO_VALUE if scripts may not catch it. */
WgValue wg_exception_catch (const GError *error);

/* Sets @error from an exception or its class. */
void wg_exception_raise (WgValue raised, GError **error);
