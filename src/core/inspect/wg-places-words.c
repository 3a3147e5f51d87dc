/* Finds the pattern in the places of mismatches. Whatever it says is true of every one of them. */
#include <math.h>

#include "base/wg-checked.h"
#include "inspect/wg-places.h"

#define MOST_LISTED 4
#define LONGEST_TILE 1024

/* The indices of one axis that have a mismatch. */
typedef struct
{
  const char *one;
  const char *many; /* "row", "rows" */
  long long extent;
  long long first;
  long long last;
  gboolean wrapped; /* the axis is longer than its marks: the next three are modulo their period */
  long long distinct;
  long long step; /* divides every distance between two of them */
  long long listed[MOST_LISTED];
  gboolean residues[LONGEST_TILE];
} Axis;

static int64_t
common_divisor (int64_t a, int64_t b)
{
  return b == 0 ? a : common_divisor (b, a % b);
}

static void
survey_axis (Axis *self, const WgPlaces *places, const WgMarks *marks, int axis)
{
  int depth = marks->ndim - 1 - axis;

  *self = (Axis){
    .one = marks->ndim == 1 ? _ ("element")
           : depth == 0     ? _ ("column")
           : depth == 1     ? _ ("row")
                            : _ ("slice"),
    .many = marks->ndim == 1 ? _ ("elements")
            : depth == 0     ? _ ("columns")
            : depth == 1     ? _ ("rows")
                             : _ ("slices"),
    .extent = marks->shape[axis],
    .first = places->bounds[2 * axis],
    .last = places->bounds[2 * axis + 1],
    .wrapped = marks->shape[axis] > WG_MARKS_PERIOD,
  };
  for (int64_t i = self->first; i <= MIN (self->last, self->first + WG_MARKS_PERIOD - 1); i++)
    if (wg_marks_has (marks, axis, i))
      {
        if (self->distinct < MOST_LISTED)
          self->listed[self->distinct] = i;
        self->distinct++;
        self->step = self->step == 1 ? 1 : common_divisor (i - self->first, self->step);
        self->residues[i % LONGEST_TILE] = TRUE;
      }
  self->wrapped &= self->last - self->first >= WG_MARKS_PERIOD;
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
  int last = n % 100 / 10 == 1 ? 0 : (int) (n % 10);

  return g_strdup_printf (last == 1   ? _ ("%lldst")
                          : last == 2 ? _ ("%lldnd")
                          : last == 3 ? _ ("%lldrd")
                                      : _ ("%lldth"),
                          n);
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

/* The same part of every tile, for the tile size that confines them most. */
static char *
describe_tiles (const Axis *self)
{
  int best = 0;
  int best_low = 0;
  int best_high = 0;
  double needed_share = 0.75;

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
      if (share <= needed_share && -log2 (share) * self->distinct >= log2 (tile) + 8)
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

/* NULL if the axis tells nothing. */
static char *
describe_axis (const Axis *self)
{
  long long width = self->last - self->first + 1;

  if (!self->wrapped && self->distinct == width)
    return width < self->extent ? describe_range (self) : NULL;
  if (!self->wrapped && self->distinct >= 3 && (self->distinct - 1) * self->step == width - 1)
    return describe_step (self);
  if (!self->wrapped && self->distinct <= MOST_LISTED && 2 * self->distinct <= self->extent)
    return describe_list (self);

  char *tiles = describe_tiles (self);
  if (tiles != NULL)
    return tiles;
  return 2 * width <= self->extent || (self->distinct >= 50 && 10 * width <= 9 * self->extent)
             ? describe_range (self)
             : NULL;
}

/* A run that starts or ends inside a line comes from a flat index, such as a missed tail. */
static char *
describe_run (const WgPlaces *self, const WgMarks *marks)
{
  int64_t total = 0;
  int64_t line = marks->shape[marks->ndim - 1];

  wg_checked_count (marks->shape, marks->ndim, &total);
  if (self->count != self->last - self->first + 1 || self->first / line == self->last / line
      || (self->first % line == 0 && self->count % line == 0))
    return NULL;
  if (self->last == total - 1)
    return g_strdup (_ ("all at the end, in row-major order"));
  if (self->first == 0)
    return g_strdup (_ ("all at the start, in row-major order"));

  g_autofree char *from = wg_position_format (marks->shape, marks->ndim, self->first);
  g_autofree char *to = wg_position_format (marks->shape, marks->ndim, self->last);
  return g_strdup_printf (_ ("all in one run from %s to %s"), from, to);
}

static const char *
describe_diagonal (const WgPlaces *self, const WgMarks *marks)
{
  Axis rows;
  Axis columns;

  if (marks->ndim < 2)
    return NULL;
  survey_axis (&rows, self, marks, marks->ndim - 2);
  survey_axis (&columns, self, marks, marks->ndim - 1);

  long long fewest = MIN (rows.distinct, columns.distinct);
  if (self->least_diagonal == 0 && self->most_diagonal == 0 && fewest >= 3)
    return _ ("all on the diagonal");

  /* A corner block lies on one side too, but does not reach the diagonal. */
  if (fewest < 5 || 3 * fewest < 2 * MIN (rows.extent, columns.extent))
    return NULL;
  if (self->least_diagonal == 0 || self->least_diagonal == 1)
    return self->least_diagonal == 0 ? _ ("all on or above the diagonal")
                                     : _ ("all above the diagonal");
  if (self->most_diagonal == 0 || self->most_diagonal == -1)
    return self->most_diagonal == 0 ? _ ("all on or below the diagonal")
                                    : _ ("all below the diagonal");
  return NULL;
}

/* Takes over @words. */
static char *
join_words (char *words, const char *more)
{
  g_autofree char *before = words;

  return before == NULL
             ? g_strdup (more)
             : g_strdup_printf (C_ ("row 3, in the last column", "%s, in %s"), before, more);
}

char *
wg_places_describe (const WgPlaces *self, const WgMarks *marks)
{
  char *run = describe_run (self, marks);

  if (run != NULL)
    return run;

  const char *diagonal = describe_diagonal (self, marks);
  g_autofree char *words = NULL;
  for (int i = 0; i < marks->ndim - (diagonal != NULL ? 2 : 0); i++)
    {
      Axis axis;

      survey_axis (&axis, self, marks, i);
      g_autofree char *part = describe_axis (&axis);
      g_autofree char *outer = part != NULL && i < marks->ndim - 2
                                   ? g_strdup_printf (_ ("%s of axis %d"), part, i)
                                   : NULL;
      if (part != NULL)
        words = join_words (words, outer != NULL ? outer : part);
    }
  if (diagonal != NULL)
    return words != NULL ? join_words (g_strdup (diagonal), words) : g_strdup (diagonal);
  return words != NULL ? g_strdup_printf (_ ("all in %s"), words)
                       : g_strdup (_ ("in no evident pattern"));
}
