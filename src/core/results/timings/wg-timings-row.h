/* A row of a table of timings, read by its header. */
#pragma once

#include "results/timings/wg-timings-header.h"
#include "results/timings/wg-timings-points.h"

/* The table's decimal mark. "1,250" reads either way, so other numbers have to show it. */
typedef struct
{
  char mark;         /* 0 until a number has shown it */
  char *first_doubt; /* the first number that was read before then, and depends on it */
} WgDecimalMark;

typedef struct
{
  const WgTimingsHeader *header;
  const GPtrArray *fields;
  WgDecimalMark *decimal;
  const char *assumed_workload; /* for turning rates into times; may be NULL */
  const char *title;            /* the last title or comment above the row, or NULL */
} WgTimingsRow;

/* Adds a timing for each of the row's measures. */
gboolean wg_timings_row_read (const WgTimingsRow *self, WgTimingPoints *points, GError **error);

/* A row of Warpglass's own CSV, as the measurement that was exported. */
WgMeasurement *wg_timings_row_read_export (const WgTimingsRow *self, GError **error);

/* Cells, in wg-timings-cells.c. */

/* The field at @position; empty if that is -1 or beyond the row. */
const char *wg_timings_row_get (const WgTimingsRow *self, int position);
gboolean wg_timings_row_parse_number (const WgTimingsRow *self, const char *text, double *value);

/* Reads "1024", "1,024", "2^10", "1024x1024" or "MxNxK". */
gboolean wg_timings_row_parse_size (const WgTimingsRow *self, const char *text, WgExtent *extent,
                                    GError **error);

/* Reads a word such as PASS, FAIL or OOM. */
gboolean wg_timings_parse_status (const char *text, WgStatus *status);

/* Reads a cell of a column that holds nothing but verdicts. An empty one leaves @status alone. */
gboolean wg_timings_parse_status_cell (WgTimingsRole role, const char *cell, WgStatus *status);

/* The failure that a cell of any other column reports, or else WG_STATUS_OK. */
WgStatus wg_timings_find_fault (WgTimingsRole role, const char *cell);

/* Warpglass's spelling of a workload, a device or a type, if it has one; or else @text. */
const char *wg_timings_respell (WgTimingsRole role, const char *text);
