/* Puts the pattern of the mismatches into words. Whatever it says is true of every one of them. */
#include <math.h>

#include "base/wg-checked.h"
#include "inspect/wg-mismatches.h"

#define MAX_LISTED 4
#define LONGEST_TILE 1024

/* The indices of one axis that have a mismatch. */
typedef struct
{
  const char *one;  /* "row" */
  const char *many; /* "rows" */
  long long extent;
  long long first;
  long long last;

  /* Whether the indices span more than WG_MISMATCH_INDEX_PERIOD, so that the rest is only known
   * modulo that. */
  gboolean wrapped;
  long long distinct;
  long long longest_run;           /* of neighbouring indices */
  long long step;                  /* divides every distance between two of them */
  long long listed[MAX_LISTED];    /* the first few */
  gboolean residues[LONGEST_TILE]; /* which remainders they leave, divided by LONGEST_TILE */
} Axis;

static int64_t
common_divisor (int64_t a, int64_t b)
{
  return b == 0 ? a : common_divisor (b, a % b);
}

static void
name_axis (Axis *self, int axis, int ndim)
{
  if (ndim == 1)
    {
      self->one = _ ("element");
      self->many = _ ("elements");
    }
  else if (axis == ndim - 1)
    {
      self->one = _ ("column");
      self->many = _ ("columns");
    }
  else if (axis == ndim - 2)
    {
      self->one = _ ("row");
      self->many = _ ("rows");
    }
  else
    {
      self->one = _ ("slice");
      self->many = _ ("slices");
    }
}

static void
summarize_axis (Axis *self, const WgMismatches *mismatches, const WgMismatchIndices *indices,
                int axis)
{
  *self = (Axis){
    .extent = indices->shape[axis],
    .first = mismatches->bounds[2 * axis],
    .last = mismatches->bounds[2 * axis + 1],
  };
  self->wrapped = self->last - self->first >= WG_MISMATCH_INDEX_PERIOD;
  name_axis (self, axis, indices->ndim);

  int64_t previous = self->first;
  long long run = 0;
  for (int64_t i = self->first; i <= MIN (self->last, self->first + WG_MISMATCH_INDEX_PERIOD - 1);
       i++)
    if (wg_mismatch_indices_has (indices, axis, i))
      {
        if (self->distinct < MAX_LISTED)
          self->listed[self->distinct] = i;
        self->distinct++;
        run = i == previous + 1 ? run + 1 : 1;
        previous = i;
        self->longest_run = MAX (self->longest_run, run);
        if (self->step != 1)
          self->step = common_divisor (i - self->first, self->step);
        self->residues[i % LONGEST_TILE] = TRUE;
      }
}

static char *
describe_range (const Axis *self)
{
  long long width = self->last - self->first + 1;

  if (width == 1 && self->last == self->extent - 1)
    return g_strdup_printf (_ ("the last %s"), self->one);
  if (width == 1)
    return g_strdup_printf (C_ ("row 7", "%s %lld"), self->one, self->first);
  if (self->last == self->extent - 1)
    return g_strdup_printf (_ ("the last %lld %s"), width, self->many);
  if (self->first == 0)
    return g_strdup_printf (_ ("the first %lld %s"), width, self->many);
  return g_strdup_printf (C_ ("rows 8 to 15", "%s %lld to %lld"), self->many, self->first,
                          self->last);
}

static char *
format_ordinal (long long n)
{
  gboolean is_teen = n % 100 / 10 == 1;

  switch (is_teen ? 0 : n % 10)
    {
    case 1:
      return g_strdup_printf (_ ("%lldst"), n);
    case 2:
      return g_strdup_printf (_ ("%lldnd"), n);
    case 3:
      return g_strdup_printf (_ ("%lldrd"), n);
    default:
      return g_strdup_printf (_ ("%lldth"), n);
    }
}

static char *
describe_step (const Axis *self)
{
  g_autofree char *ordinal = format_ordinal (self->step);

  if (self->last + self->step < self->extent)
    return g_strdup_printf (C_ ("every 32nd row", "every %s %s from %lld to %lld"), ordinal,
                            self->one, self->first, self->last);
  return g_strdup_printf (C_ ("every 32nd row", "every %s %s, starting at %lld"), ordinal,
                          self->one, self->first);
}

static char *
describe_list (const Axis *self)
{
  g_autoptr (GString) others = g_string_new (NULL);

  for (int i = 0; i < self->distinct - 1; i++)
    g_string_append_printf (others, i > 0 ? ", %lld" : "%lld", self->listed[i]);
  return g_strdup_printf (C_ ("rows 1, 5 and 8", "%s %s and %lld"), self->many, others->str,
                          self->last);
}

/* Looks for a tile size at which the indices all lie in the same small part of their tiles. A
 * larger size is preferred only if that part is clearly smaller. Returns NULL if there is none. */
static char *
describe_tiles (const Axis *self)
{
  int best = 0;
  int best_low = 0;
  int best_high = 0;
  double needed_share = 0.75;
  /* One band of neighbours fits into a tile by itself, so it counts as a single index. */
  long long evidence = self->distinct - self->longest_run + 1;

  for (int tile = 2; tile <= LONGEST_TILE && tile <= self->last - self->first; tile *= 2)
    {
      int low = tile;
      int high = 0;

      for (int i = 0; i < LONGEST_TILE; i++)
        if (self->residues[i])
          {
            low = MIN (low, i % tile);
            high = MAX (high, i % tile);
          }

      /* Enough indices must agree that chance is no explanation. */
      double share = (high - low + 1.0) / tile;
      if (share <= needed_share && -log2 (share) * evidence >= log2 (tile) + 8)
        {
          best = tile;
          best_low = low;
          best_high = high;
          needed_share = 0.7 * share;
        }
    }
  if (best == 0)
    return NULL;
  if (best_low == best_high)
    return g_strdup_printf (C_ ("row 31 of every 32", "%s %d of every %d"), self->one, best_low,
                            best);
  return g_strdup_printf (C_ ("rows 28 to 31 of every 32", "%s %d to %d of every %d"), self->many,
                          best_low, best_high, best);
}

/* Returns NULL if the indices on this axis show no pattern. */
static char *
describe_axis (const Axis *self)
{
  long long width = self->last - self->first + 1;

  if (!self->wrapped && self->distinct == width)
    return width < self->extent ? describe_range (self) : NULL;
  if (!self->wrapped && self->distinct >= 3 && (self->distinct - 1) * self->step == width - 1)
    return describe_step (self);
  if (!self->wrapped && self->distinct <= MAX_LISTED && 2 * self->distinct <= self->extent)
    return describe_list (self);

  char *tiles = describe_tiles (self);
  if (tiles != NULL)
    return tiles;

  /* Scattered indices have a range worth naming only if it is too narrow to be chance. */
  if (2 * width <= self->extent || (self->distinct >= 50 && 10 * width <= 9 * self->extent))
    return describe_range (self);
  return NULL;
}

/* Describes consecutive mismatches that span rows and start or end inside one. They point to a
 * fault in a flat index, such as a missed tail. Returns NULL for any others. */
static char *
describe_run (const WgMismatches *self, const WgMismatchIndices *indices)
{
  int64_t total = 0;
  int64_t line = indices->shape[indices->ndim - 1];

  wg_checked_count (indices->shape, indices->ndim, &total);

  gboolean are_consecutive = self->count == self->last - self->first + 1;
  gboolean in_one_line = self->first / line == self->last / line;
  gboolean are_whole_lines = self->first % line == 0 && self->count % line == 0;
  if (!are_consecutive || in_one_line || are_whole_lines)
    return NULL;
  if (self->last == total - 1)
    return g_strdup (_ ("all at the end, in row-major order"));
  if (self->first == 0)
    return g_strdup (_ ("all at the start, in row-major order"));

  g_autofree char *from = wg_position_format (indices->shape, indices->ndim, self->first);
  g_autofree char *to = wg_position_format (indices->shape, indices->ndim, self->last);
  return g_strdup_printf (_ ("all in one run from %s to %s"), from, to);
}

static const char *
describe_diagonal (const WgMismatches *self, const WgMismatchIndices *indices)
{
  Axis rows;
  Axis columns;

  if (indices->ndim < 2)
    return NULL;
  summarize_axis (&rows, self, indices, indices->ndim - 2);
  summarize_axis (&columns, self, indices, indices->ndim - 1);

  long long fewest = MIN (rows.distinct, columns.distinct);
  if (self->least_diagonal == 0 && self->most_diagonal == 0 && fewest >= 3)
    return _ ("all on the diagonal");

  /* A corner block lies on one side too, but does not reach the diagonal. */
  if (fewest < 5 || 3 * fewest < 2 * MIN (rows.extent, columns.extent))
    return NULL;
  if (self->least_diagonal == 0)
    return _ ("all on or above the diagonal");
  if (self->least_diagonal == 1)
    return _ ("all above the diagonal");
  if (self->most_diagonal == 0)
    return _ ("all on or below the diagonal");
  if (self->most_diagonal == -1)
    return _ ("all below the diagonal");
  return NULL;
}

static char *
join_words (const char *before, const char *after)
{
  if (before == NULL)
    return g_strdup (after);
  if (after == NULL)
    return g_strdup (before);
  return g_strdup_printf (C_ ("row 3, in the last column", "%s, in %s"), before, after);
}

/* Rows and columns need no number, but the slices of an outer axis do. */
static char *
describe_numbered_axis (const WgMismatches *self, const WgMismatchIndices *indices, int number)
{
  Axis axis;

  summarize_axis (&axis, self, indices, number);

  g_autofree char *words = describe_axis (&axis);
  if (words != NULL && number < indices->ndim - 2)
    return g_strdup_printf (_ ("%s of axis %d"), words, number);
  return g_steal_pointer (&words);
}

/* Joins what the first @count axes show. Returns NULL if none of them shows a pattern. */
static char *
describe_axes (const WgMismatches *self, const WgMismatchIndices *indices, int count)
{
  char *words = NULL;

  for (int axis = 0; axis < count; axis++)
    {
      g_autofree char *before = words;
      g_autofree char *part = describe_numbered_axis (self, indices, axis);

      words = join_words (before, part);
    }
  return words;
}

char *
wg_mismatches_describe (const WgMismatches *self, const WgMismatchIndices *indices)
{
  char *run = describe_run (self, indices);

  if (run != NULL)
    return run;

  /* A diagonal accounts for the last two axes. */
  const char *diagonal = describe_diagonal (self, indices);
  g_autofree char *words =
      describe_axes (self, indices, diagonal != NULL ? indices->ndim - 2 : indices->ndim);

  if (diagonal != NULL)
    return join_words (diagonal, words);
  if (words != NULL)
    return g_strdup_printf (_ ("all in %s"), words);
  return g_strdup (_ ("in no evident pattern"));
}
