/* Statistics in one pass: sums about a nearby value for each tile, merged in extended precision. */
#include "inspect/wg-statistics.h"

#include <math.h>

#include "inspect/wg-scan.h"
#include "inspect/wg-sums.h"

/* A block is summed as it is stored if it can be, and is otherwise decoded a tile at a time. */
#define BLOCK WG_SUMS_MAX_RAW
#define TILE 2048

typedef struct
{
  double value;
  int64_t key;  /* orders 64-bit integers that round to the same double; otherwise 0 */
  int64_t tile; /* where the tile or the block that holds it starts */
} Extreme;

typedef struct
{
  int64_t finite;
  int64_t nan;
  int64_t posinf;
  int64_t neginf;
  int64_t zeros;
  int64_t first_nonfinite; /* valid only if there is one */

  /* The rest is valid only if an element is finite. */
  Extreme min;
  Extreme max;
  long double mean;
  long double deviations; /* the sum of the squared distances from the mean */
} Summary;

typedef struct
{
  WgSource *source;
  WgSource *view; /* in storage order */
  int axes[WG_MAX_RANK];
  gboolean permuted;
  Summary total;
} Scan;

static gboolean
is_less (const Extreme *a, const Extreme *b)
{
  return a->value < b->value || (a->value == b->value && a->key < b->key);
}

static gboolean
has_nonfinite (const Summary *self)
{
  return self->nan + self->posinf + self->neginf > 0;
}

/* The means and deviations are combined by the pairwise update of Chan, Golub and LeVeque. */
static void
merge_summary (Summary *self, const Summary *next)
{
  if (has_nonfinite (next)
      && (!has_nonfinite (self) || next->first_nonfinite < self->first_nonfinite))
    self->first_nonfinite = next->first_nonfinite;
  self->nan += next->nan;
  self->posinf += next->posinf;
  self->neginf += next->neginf;
  self->zeros += next->zeros;
  if (next->finite == 0)
    return;

  if (self->finite == 0 || is_less (&next->min, &self->min))
    self->min = next->min;
  if (self->finite == 0 || is_less (&self->max, &next->max))
    self->max = next->max;

  long double gap = next->mean - self->mean;
  long double share = (long double) next->finite / (self->finite + next->finite);
  self->mean += gap * share;
  self->deviations += next->deviations + gap * gap * share * self->finite;
  self->finite += next->finite;
}

/* The least row-major position in the source of a value that is not finite. In a permuted view,
 * positions still rise along a line, so only the first such value of each line is looked at. */
static int64_t
find_first_nonfinite (const Scan *scan, const double *values, int count, int64_t first)
{
  int64_t line = 1;
  int64_t found = G_MAXINT64;

  for (int axis = scan->view->ndim - 1; axis >= 0 && line == 1; axis--)
    line = scan->view->shape[axis];
  for (int64_t i = 0; i < count; i++)
    if (!isfinite (values[i]))
      {
        if (!scan->permuted)
          return first + i;

        int64_t position = wg_scan_restore_position (scan->source, scan->axes, first + i);
        found = MIN (found, position);
        i += line - 1 - (first + i) % line;
      }
  return found;
}

/* Moves the finite values to the front, and returns their number. @tile counts the others. */
static int
keep_finite (double *values, int count, Summary *tile)
{
  int kept = 0;
  int nan = 0;
  int posinf = 0;

  for (int i = 0; i < count; i++)
    {
      double value = values[i];

      nan += value != value;
      posinf += value == INFINITY;
      values[kept] = value;
      kept += fabs (value) < INFINITY;
    }
  tile->nan = nan;
  tile->posinf = posinf;
  tile->neginf = count - kept - nan - posinf;
  return kept;
}

/* @sums are of the values divided by @scale. */
static void
set_moments (Summary *part, const WgSums *sums, long double scale)
{
  long double shift = (long double) sums->sum / part->finite;
  long double deviations = sums->squares - shift * sums->sum;

  part->mean = (sums->origin + shift) * scale;
  part->deviations = MAX (deviations, 0) * scale * scale;
}

/* The squares of very large or very small values leave the range of a double. Those are summed
 * again, divided by the power of two that is returned. */
static long double
rescale (double *values, int count, WgSums *sums)
{
  double largest = MAX (-sums->min, sums->max);

  if (largest == 0 || (largest >= WG_SQUARES_SAFE_MIN && largest <= WG_SQUARES_SAFE_MAX))
    return 1;

  int exponent = ilogb (largest);
  for (int i = 0; i < count; i++)
    values[i] = ldexp (values[i], -exponent);
  *sums = wg_sums_of_doubles (values, count);
  return ldexpl (1, exponent);
}

static void
set_extremes (Summary *part, const WgSums *sums, int64_t first)
{
  part->zeros = sums->zeros;
  part->min = (Extreme){ .value = sums->min, .key = 0, .tile = first };
  part->max = (Extreme){ .value = sums->max, .key = 0, .tile = first };
}

/* Flipping the top bit puts unsigned integers into the order of signed ones. */
static int64_t
get_key (WgElement element, const void *raw, int64_t i)
{
  if (element == WG_ELEMENT_UINT64)
    return ((const int64_t *) raw)[i] ^ G_MININT64;
  return element == WG_ELEMENT_INT64 ? ((const int64_t *) raw)[i] : 0;
}

static void
set_keys (Summary *tile, WgElement element, const void *raw)
{
  tile->min.key = get_key (element, raw, 0);
  tile->max.key = tile->min.key;
  for (int i = 1; i < tile->finite; i++)
    {
      int64_t key = get_key (element, raw, i);

      tile->min.key = MIN (tile->min.key, key);
      tile->max.key = MAX (tile->max.key, key);
    }
}

/* Sums the finite elements, and leaves them in @values for rescale(). Types of 16 bits or less
 * never need rescaling, so for them @values may stay unset. */
static WgSums
sum_tile (const Scan *scan, const void *raw, int64_t first, double *values, Summary *tile)
{
  _Alignas(64) float floats[TILE];
  WgElement element = scan->view->element;
  int count = (int) tile->finite;
  WgSums sums;

  if (wg_element_size (element) <= 2)
    {
      wg_element_to_floats (element, raw, count, floats);
      sums = wg_sums_of_short_floats (floats, count);
      if (isfinite (sums.sum))
        return sums;
    }
  wg_element_to_doubles (element, raw, count, values);
  sums = wg_sums_of_doubles (values, count);
  if (isfinite (sums.sum))
    return sums;
  tile->first_nonfinite = find_first_nonfinite (scan, values, count, first);
  tile->finite = keep_finite (values, count, tile);
  return wg_sums_of_doubles (values, (int) tile->finite);
}

static void
add_tile (const Scan *scan, const void *raw, int count, int64_t first, Summary *summary)
{
  _Alignas(64) double values[TILE];
  WgElement element = scan->view->element;
  Summary tile = { .finite = count };
  WgSums sums = sum_tile (scan, raw, first, values, &tile);

  set_extremes (&tile, &sums, first);
  if (element == WG_ELEMENT_INT64 || element == WG_ELEMENT_UINT64)
    set_keys (&tile, element, raw);
  if (tile.finite > 0)
    {
      long double scale = rescale (values, (int) tile.finite, &sums);

      set_moments (&tile, &sums, scale);
    }
  merge_summary (summary, &tile);
}

static void
add_block (const Scan *scan, const char *raw, int count, int64_t first, Summary *summary)
{
  WgElement element = scan->view->element;
  Summary block = { .finite = count };
  WgSums sums;

  if (!wg_sums_try_raw (element, raw, count, &sums))
    {
      for (int64_t done = 0; done < count; done += TILE)
        add_tile (scan, raw + done * wg_element_size (element), (int) MIN (TILE, count - done),
                  first + done, summary);
      return;
    }
  set_extremes (&block, &sums, first);
  set_moments (&block, &sums, 1);
  merge_summary (summary, &block);
}

static gboolean
visit_run (void *user_data, int64_t first, int64_t count, void *raw, void *result, GError **error)
{
  const Scan *scan = user_data;
  int size = wg_element_size (scan->view->element);
  Summary summary = { 0 };

  if (!wg_source_read_raw (scan->view, first, count, raw, error))
    return FALSE;
  for (int64_t done = 0; done < count; done += BLOCK)
    add_block (scan, (char *) raw + done * size, (int) MIN (BLOCK, count - done), first + done,
               &summary);
  *(Summary *) result = summary;
  return TRUE;
}

static gboolean
merge_run (void *user_data, const void *result)
{
  merge_summary (&((Scan *) user_data)->total, result);
  return TRUE;
}

/* The scan remembers only an extreme's block, which is read again to find the element. */
static gboolean
locate (const Scan *scan, const Extreme *extreme, int64_t *position, char *text, size_t text_size,
        GError **error)
{
  WgElement element = scan->view->element;
  int64_t count = MIN (BLOCK, scan->view->count - extreme->tile);
  g_autofree char *raw = g_malloc (count * wg_element_size (element));
  g_autofree double *values = g_new (double, count);
  int64_t i = 0;

  if (!wg_source_read_raw (scan->view, extreme->tile, count, raw, error))
    return FALSE;
  wg_element_to_doubles (element, raw, count, values);
  while (i < count - 1
         && (values[i] != extreme->value || get_key (element, raw, i) != extreme->key))
    i++;

  g_autofree char *exact = wg_element_kind (element) == WG_KIND_COMPLEX
                               ? wg_element_format (WG_ELEMENT_FLOAT64, &values[i])
                               : wg_element_format (element, raw + i * wg_element_size (element));
  g_strlcpy (text, exact, text_size);
  *position = wg_scan_restore_position (scan->source, scan->axes, extreme->tile + i);
  return TRUE;
}

gboolean
wg_stats_compute (WgSource *source, const WgProgress *progress, WgStats *stats, GError **error)
{
  Scan scan = { .source = source };
  g_autoptr (WgSource) view = wg_scan_in_storage_order (source, scan.axes, &scan.permuted);
  WgScan plan = wg_scan_plan (view, sizeof (Summary), visit_run, merge_run, &scan);
  const Summary *total = &scan.total;

  scan.view = view;
  if (!wg_scan_run (&plan, progress, error))
    return FALSE;

  *stats = (WgStats){
    .count = source->count,
    .nan = total->nan,
    .posinf = total->posinf,
    .neginf = total->neginf,
    .zeros = total->zeros,
    .min = NAN,
    .max = NAN,
    .mean = NAN,
    .std = NAN,
    .min_at = -1,
    .max_at = -1,
    .first_nonfinite = total->finite < source->count ? total->first_nonfinite : -1,
  };
  if (total->finite == 0)
    return TRUE;

  stats->min = total->min.value;
  stats->max = total->max.value;
  stats->mean = (double) total->mean;
  stats->std = (double) sqrtl (total->deviations / total->finite);
  return locate (&scan, &total->min, &stats->min_at, stats->min_text, sizeof stats->min_text, error)
         && locate (&scan, &total->max, &stats->max_at, stats->max_text, sizeof stats->max_text,
                    error);
}
