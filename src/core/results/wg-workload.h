/* What can be benchmarked, and how much work each call does. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* m by k times k by n for a product. Otherwise all three are the side, or a transfer's bytes. */
typedef struct
{
  int64_t m;
  int64_t n;
  int64_t k;
} WgExtent;

#define WG_MAX_SIDE ((int64_t) 1 << 40)

typedef enum
{
  WG_WORK_PRODUCT,  /* counted in FLOP/s */
  WG_WORK_ELEMENTS, /* a square of elements, counted in bytes/s */
  WG_WORK_BYTES,
} WgWorkKind;

typedef struct
{
  const char *name;
  const char *title; /* marked with N_() */
  WgWorkKind kind;
  int arrays;           /* read or written once each, by a call that wastes nothing */
  int operations;       /* per element */
  gboolean crosses_bus; /* needs a GPU, and is not bounded by its memory's bandwidth */
} WgWorkload;

typedef struct
{
  const char *name;
  const char *title; /* both marked with N_() */
  const char *summary;
} WgPreset;

/* Each table ends with a NULL name. */
extern const WgWorkload wg_workloads[];
extern const WgPreset wg_presets[];

/* NULL for an unknown name. */
const WgWorkload *wg_workload_find (const char *name);
const WgPreset *wg_preset_find (const char *name);

double wg_workload_count_flops (const WgWorkload *self, WgExtent extent);
double wg_workload_count_bytes (const WgWorkload *self, WgExtent extent, int element_size);

WgExtent wg_extent_square (int64_t side);
gboolean wg_extent_is_square (WgExtent self);

/* The side of the square product that does the same work. */
int64_t wg_extent_get_size (WgExtent self);

/* Reads "1024", "100x200x300", "64K" or "16MiB". */
gboolean wg_extent_parse (const char *text, WgExtent *extent, GError **error);
