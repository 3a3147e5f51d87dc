/* Jansson with GLib's ownership and errors. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/wg-error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (json_t, json_decref)

json_t *wg_json_parse (const char *text, size_t length, GError **error);

/* For a file that other tools may have passed on: 2.0 reads as 2. A tree takes a hundred times the
 * size of its text, so more than WG_JSON_MAX_PARTS values and brackets are refused unparsed. */
#define WG_JSON_MAX_PARTS 500000
json_t *wg_json_parse_saved (const char *text, size_t length, GError **error);

/* No trailing newline. Numbers take their shortest exact form in any locale. Free with g_free(). */
char *wg_json_to_line (const json_t *value);
char *wg_json_to_indented (const json_t *value);

/* Constructors that cannot fail: null for NaN, an infinity or NULL; invalid UTF-8 is repaired. */
json_t *wg_json_number (double value);
json_t *wg_json_text (const char *text);
json_t *wg_json_integers (const int64_t *values, int count);

/* A file name, percent-encoded so that any bytes survive. */
json_t *wg_json_path (const char *path);

/* Members of untrusted objects: a missing or mistyped one, or a NULL @object, gives @fallback. */
const char *wg_json_get_text (const json_t *object, const char *key, const char *fallback);
int64_t wg_json_get_int (const json_t *object, const char *key, int64_t fallback);
double wg_json_get_number (const json_t *object, const char *key, double fallback);
gboolean wg_json_get_bool (const json_t *object, const char *key, gboolean fallback);

/* The number of values read, or -1 unless the member is an array of at most @capacity integers. */
int wg_json_get_integers (const json_t *object, const char *key, int64_t *values, int capacity);
