/* The files that are open, and how a request names a source. Any lane may use these. */
#pragma once

#include "formats/wg-file.h"
#include "formats/wg-progress.h"
#include "inspect/wg-grids.h"
#include "server/wg-server.h"
#include "view/wg-diff.h"

/* Keeps a reference to @file under a @number of the client's choosing. */
void wg_sources_add_file (WgServer *server, int64_t number, WgFile *file);
void wg_sources_remove_file (WgServer *server, int64_t number);

WgOverviews *wg_sources_get_overviews (WgServer *server);

/* Drops the overviews and error sources that are kept, and so their hold on files and tensors. */
void wg_sources_drop_caches (WgServer *server);

/* The file whose number is the body's @member, as a new reference. */
WgFile *wg_request_get_file (WgRequest *request, const char *member, GError **error);

/* The source that @name stands for, as a new reference. It is one of
 *
 *   {"key": KEY}                      what was published under that key
 *   {"file": NUMBER, "entry": INDEX}  a tensor of an open file; its Python numbers come after them
 *   {"error": VIEW, "of": NAME, "against": NAME, "rtol", "atol", "equal_nan", "by_block"}
 *
 * where VIEW is "signed", "absolute", "relative" or "mismatches". */
WgSource *wg_sources_resolve (WgServer *server, const json_t *name, GError **error);

/* Fails if writing @output, which may be NULL, would replace the file of the tensor @name. */
gboolean wg_sources_check_output (WgServer *server, const json_t *name, const char *output,
                                  GError **error);

/* The tolerance that @object's members give; those that are missing take their defaults. */
WgTolerance wg_sources_get_tolerance (const json_t *object);

/* Progress that ends with the request, and sends {"fraction"} a few times a second. */
typedef struct
{
  WgProgress progress; /* pass this on */
  WgRequest *request;
  double from, share; /* the part of the whole that the present step stands for */
  gint64 last_sent;
} WgReporter;

void wg_reporter_init (WgReporter *self, WgRequest *request);

/* Whether it is time for another message; if so, the wait starts again. */
gboolean wg_reporter_is_due (WgReporter *self);
