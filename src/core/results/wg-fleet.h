/* A table of devices by workloads, with how each cell compares with its reference. */
#pragma once

#include <glib.h>

/* How a point compares with its reference, in rising order of concern. */
typedef enum
{
  WG_STANDING_NONE, /* nothing to compare */
  WG_STANDING_SAME,
  WG_STANDING_INCONCLUSIVE,
  WG_STANDING_FASTER,
  WG_STANDING_MISSING,
  WG_STANDING_SLOWER,
  WG_STANDING_WRONG,
} WgStanding;

#define WG_N_STANDINGS (WG_STANDING_WRONG + 1)
#define WG_FLEET_MAX_COLUMNS 48

/* The worst standing among a workload's sizes, and the most extreme ratio that earned it. */
typedef struct
{
  WgStanding standing;
  float ratio; /* where it is the same or inconclusive, the geometric mean */
  int count;
} WgFleetCell;

typedef struct
{
  char *label;
  WgFleetCell worst;
  WgFleetCell *cells; /* WG_FLEET_MAX_COLUMNS of them; NULL where a whole rank is missing */
} WgFleetRow;

typedef struct
{
  char *sentence;
  char *reference;    /* what the ratios are taken over */
  GPtrArray *columns; /* of char * */
  GPtrArray *rows;    /* of WgFleetRow, the worst first */
} WgFleet;

WgFleet *wg_fleet_new (void);
void wg_fleet_free (WgFleet *self);

/* Takes @label. */
WgFleetRow *wg_fleet_add_row (WgFleet *self, char *label, gboolean has_cells);
void wg_fleet_sort (WgFleet *self);

WgFleetCell wg_fleet_row_get (const WgFleetRow *self, guint column);

/* Takes in one more point's standing. */
void wg_fleet_cell_add (WgFleetCell *self, WgStanding standing, double ratio);

/* "1.5×", "1.1×?", "wrong" or "missing". Free with g_free(). */
char *wg_fleet_cell_format (WgFleetCell self);

/* As in JSON, and translated. */
const char *wg_standing_get_name (WgStanding standing);
const char *wg_standing_get_label (WgStanding standing);

static inline gboolean
wg_standing_is_outlier (WgStanding standing)
{
  return standing >= WG_STANDING_MISSING;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgFleet, wg_fleet_free)
