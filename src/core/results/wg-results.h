/* One run of a benchmark: a header, then its measurements. docs/results-format.md is the format. */
#pragma once

#include "results/wg-measurement.h"
#include "results/wg-preset.h"

#define WG_RESULTS_FORMAT "warpglass-results"
#define WG_RESULTS_VERSION 1
#define WG_RESULTS_MAX_BYTES (64 << 20)
#define WG_RESULTS_MAX_LINE (4 << 20)
#define WG_RESULTS_MAX_POINTS 20000
#define WG_RESULTS_MAX_RANKS 100000

/* Under the user's data folder. */
#define WG_HISTORY_FOLDER "warpglass/history"

/* A counted reference. Its texts are printable, and empty where they are not known. */
typedef struct
{
  json_t *header;
  char *host;
  char *via;     /* the ssh destination that reached it */
  char *name;    /* the user's */
  char *target;  /* the preset or workloads that were asked for */
  char *started; /* ISO 8601 */
  int rank;      /* -1 outside a parallel job */
  int world_size;
  guint planned; /* the measurements of a finished run; 0 if unknown */
  GPtrArray *measurements;
  guint final_lines;  /* the measurement lines that have been read */
  guint replacements; /* how often a measurement has given way to a newer one */

  char *path; /* where it was read from, in the file system's bytes; or NULL */

  gboolean cut_line; /* the file ended inside a line */
} WgResults;

/* A header with only its type, format and version. */
json_t *wg_results_create_header (void);

/* @header is untrusted, and gains a reference. A newer version is WG_ERROR_UNSUPPORTED. */
WgResults *wg_results_new (json_t *header, GError **error);
WgResults *wg_results_ref (WgResults *self);
void wg_results_unref (WgResults *self);

/* Fails with WG_ERROR_LIMIT if a run cannot have @count measurements. */
gboolean wg_results_check_count (guint count, GError **error);

/* Takes @measurement, in place of the one at @position or as the next. */
void wg_results_put (WgResults *self, guint position, WgMeasurement *measurement);

/* The line that tells a stream's reader how a point stands so far. */
json_t *wg_results_create_update (const WgMeasurement *measurement, guint position);

/* Puts in the measurement or the update that an untrusted line holds, and ignores other lines. */
gboolean wg_results_add_json (WgResults *self, const json_t *line, GError **error);

static inline WgMeasurement *
wg_results_get (const WgResults *self, guint position)
{
  return g_ptr_array_index (self->measurements, position);
}

void wg_results_set_name (WgResults *self, const char *name);
gboolean wg_results_is_cut_short (const WgResults *self);

/* Whether some variant was run with several numbers of threads. */
gboolean wg_results_sweeps_threads (const WgResults *self);

/* The header's record of a device, or NULL; and its model, or else @id. Both are untrusted. */
const json_t *wg_results_find_device (const WgResults *self, const char *id);
const char *wg_results_get_model (const WgResults *self, const char *id);

/* The translated line on what the measurement's variant adds, or NULL. */
const char *wg_results_get_idea (const WgResults *self, const WgMeasurement *measurement);

/* Its host, as the user knows it. */
const char *wg_results_get_place (const WgResults *self);

/* When it started, in local time; empty if unknown. Free with g_free(). */
char *wg_results_format_time (const WgResults *self);

/* Its name, or else its file's, or for a run of the history, its host and time. Free with g_free().
 */
char *wg_results_get_label (const WgResults *self);

/* JSON Lines, or a table of a user's own timings. Errors do not name the file. */
WgResults *wg_results_parse (const char *data, size_t length, GError **error);

/* The same from a file, or only its header. Errors name the file. */
WgResults *wg_results_load (const char *path, GError **error);
WgResults *wg_results_load_header (const char *path, GError **error);

/* Reads many files at once, a folder standing for the .jsonl files in it. Gives WgResults in order.
 * Among more than two, a file that ends before its header does is a run that was cut short. */
GPtrArray *wg_results_load_many (const char *const *paths, GError **error);

/* The same, taking a user's table of rates to be of @workload if it names none. */
GPtrArray *wg_results_load_many_of (const char *const *paths, const char *workload, GError **error);

/* Whether @path ends in .jsonl or .csv. */
gboolean wg_results_can_save_as (const char *path);

/* The format follows the extension. A CSV takes any number of @runs, and JSON Lines one. */
gboolean wg_results_save (WgResults *const *runs, guint count, const char *path, GError **error);

/* The lines of such a file, with their ends. */
void wg_results_append_start (const WgResults *self, gboolean csv, GString *text);
void wg_results_append_point (const WgResults *self, const WgMeasurement *measurement, gboolean csv,
                              GString *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgResults, wg_results_unref)
