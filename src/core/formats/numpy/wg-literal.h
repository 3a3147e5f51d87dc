/* Python literals, as .npy headers use them: dicts, lists, tuples, strings, integers, constants. */
#pragma once

#include "base/wg-error.h"
#include "formats/wg-item.h"

/* Parses the value at the start of UTF-8 @text. */
WgItem *wg_literal_parse (const char *text, GError **error);
