/* A table of devices by workloads. */
#include "results/wg-fleet.h"

#include <math.h>

#include "results/wg-chart.h"

static const char *const standing_names[WG_N_STANDINGS] = {
  [WG_STANDING_NONE] = N_ ("not compared"),
  [WG_STANDING_SAME] = N_ ("same"),
  [WG_STANDING_INCONCLUSIVE] = N_ ("inconclusive"),
  [WG_STANDING_FASTER] = N_ ("faster"),
  [WG_STANDING_MISSING] = N_ ("missing"),
  [WG_STANDING_SLOWER] = N_ ("slower"),
  [WG_STANDING_WRONG] = N_ ("wrong"),
};

static void
free_row (void *data)
{
  WgFleetRow *row = data;

  g_free (row->label);
  g_free (row->cells);
  g_free (row);
}

WgFleet *
wg_fleet_new (void)
{
  WgFleet *self = g_new0 (WgFleet, 1);

  self->columns = g_ptr_array_new_with_free_func (g_free);
  self->rows = g_ptr_array_new_with_free_func (free_row);
  return self;
}

void
wg_fleet_free (WgFleet *self)
{
  g_free (self->sentence);
  g_free (self->reference);
  g_ptr_array_unref (self->columns);
  g_ptr_array_unref (self->rows);
  g_free (self);
}

WgFleetRow *
wg_fleet_add_row (WgFleet *self, char *label, gboolean has_cells)
{
  WgFleetRow *row = g_new0 (WgFleetRow, 1);

  row->label = label;
  if (has_cells)
    row->cells = g_new0 (WgFleetCell, WG_FLEET_MAX_COLUMNS);
  else
    row->worst.standing = WG_STANDING_MISSING;
  g_ptr_array_add (self->rows, row);
  return row;
}

/* The sort is stable, so rows with nothing wrong keep their order. */
static int
compare_rows (const void *left, const void *right)
{
  WgFleetCell a = (*(WgFleetRow *const *) left)->worst;
  WgFleetCell b = (*(WgFleetRow *const *) right)->worst;

  if (!wg_standing_is_outlier (a.standing) && !wg_standing_is_outlier (b.standing))
    return 0;
  if (a.standing != b.standing)
    return (int) b.standing - (int) a.standing;
  return (b.ratio > a.ratio) - (b.ratio < a.ratio);
}

void
wg_fleet_sort (WgFleet *self)
{
  g_ptr_array_sort (self->rows, compare_rows);
}

WgFleetCell
wg_fleet_row_get (const WgFleetRow *self, guint column)
{
  return self->cells != NULL ? self->cells[column] : self->worst;
}

void
wg_fleet_cell_add (WgFleetCell *self, WgStanding standing, double ratio)
{
  if (standing < self->standing)
    return;
  if (standing > self->standing)
    *self = (WgFleetCell){ .standing = standing, .ratio = (float) ratio, .count = 0 };
  self->count++;
  if (standing == WG_STANDING_SAME || standing == WG_STANDING_INCONCLUSIVE)
    self->ratio *= (float) pow (ratio / self->ratio, 1.0 / self->count);
  else if (standing == WG_STANDING_FASTER)
    self->ratio = fminf (self->ratio, (float) ratio);
  else
    self->ratio = fmaxf (self->ratio, (float) ratio);
}

char *
wg_fleet_cell_format (WgFleetCell self)
{
  if (self.standing == WG_STANDING_NONE || self.standing == WG_STANDING_MISSING
      || self.standing == WG_STANDING_WRONG)
    return g_strdup (wg_standing_get_label (self.standing));

  g_autofree char *ratio = wg_quantity_format (
      WG_QUANTITY_RATIO, self.ratio > 0.1 ? round (self.ratio * 100.0) / 100 : self.ratio);

  return g_strconcat (ratio, self.standing == WG_STANDING_INCONCLUSIVE ? "?" : "", NULL);
}

const char *
wg_standing_get_name (WgStanding standing)
{
  return standing_names[standing];
}

const char *
wg_standing_get_label (WgStanding standing)
{
  return _ (standing_names[standing]);
}
