/* Sorts the measurements of some runs into tracks: those that differ only in size. */
#pragma once

#include "results/wg-results.h"

typedef struct
{
  WgResults *run;
  const WgMeasurement *first;
  GPtrArray *points; /* of WgMeasurement, by rising size */
  char *device;      /* "CPU" or a GPU's model, with whatever tells it from the others */
  char *label;       /* the same for one device and variant in every workload */
} WgTrack;

/* An array of WgTrack, in order of appearance, which borrows from @runs. */
GPtrArray *wg_tracks_new (GPtrArray *runs);

/* Splits @tracks by workload, and apart from those, loops of calls. Gives arrays of tracks, which
 * borrow from @tracks. */
GPtrArray *wg_tracks_group (GPtrArray *tracks);

/* A user's own timings may be on neither. */
gboolean wg_track_is_cpu (const WgTrack *self);
gboolean wg_track_is_gpu (const WgTrack *self);

/* The timed point of this extent, or of the largest; NULL if there is none. */
const WgMeasurement *wg_track_find (const WgTrack *self, WgExtent extent);
const WgMeasurement *wg_track_get_largest (const WgTrack *self);

/* The track that is fastest at the largest sizes; among those of @like's device unless @like
 * is NULL. NULL if none has a time. */
const WgTrack *wg_tracks_find_best (GPtrArray *tracks, const WgTrack *like);

/* Whether both ran on one device in one run. */
gboolean wg_track_same_device (const WgTrack *a, const WgTrack *b);

/* The translated title of a track's workload. */
const char *wg_track_get_title (const WgTrack *self);
