/* A script's text, from the bytes that were saved or pasted. */
#pragma once

#include <glib.h>

#define WG_SCRIPT_MAX_BYTES (64 << 20)

/* UTF-8 with \n line ends. If @error is set, the text stops where the fault is. */
GString *wg_script_text_decode (const char *bytes, size_t length, GError **error);

/* Removes a paste's prompts, the output between them and its common indentation, keeping the line
 * numbers. Returns whether there were prompts. */
gboolean wg_script_text_clean_paste (GString *text);

/* The line and the column, in characters, of a byte; both count from 1. */
void wg_script_text_locate (const char *text, int offset, int *line, int *column);

/* The line around a byte, for g_free(). */
char *wg_script_text_dup_line (const char *text, int offset);
