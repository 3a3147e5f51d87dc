/* A report on a machine: its listing, with a sample per device, as JSON or Markdown. Wherever
 * @samples appears it is an array of WgSample, or NULL. Serial numbers and process names are left
 * out unless @identifying. */
#pragma once

#include "machine/wg-listing.h"
#include "machine/wg-sample.h"

/* The sample of the device @id, or NULL. */
const WgSample *wg_samples_find (const GArray *samples, const char *id);

json_t *wg_device_report_to_json (const WgListing *listing, const GArray *samples,
                                  gboolean identifying);

/* Free with g_free(). */
char *wg_device_report_to_markdown (const WgListing *listing, const GArray *samples,
                                    gboolean identifying);

/* Fails with WG_ERROR_USAGE unless @path ends in .md or .json. */
gboolean wg_device_report_check_path (const char *path, GError **error);
gboolean wg_device_report_save (const WgListing *listing, const GArray *samples,
                                gboolean identifying, const char *path, GError **error);

/* Reads a JSON report, or the saved output of `devices --json` with or without --watch, of which
 * the last samples count. Free *@samples with g_array_unref(). Errors from a file name it. */
WgListing *wg_device_report_parse (const char *data, size_t length, GArray **samples,
                                   GError **error);
WgListing *wg_device_report_load (const char *path, GArray **samples, GError **error);
