/* The columns of the table of tensors: their cells, and the order that each puts rows in. */
#pragma once

#include "app/tensors/browser/wg-metrics.h"
#include "app/tensors/sources/wg-row.h"

#define WG_MOST_COLUMNS 12

typedef enum
{
  WG_COLUMN_NAME,
  WG_COLUMN_KIND,
  WG_COLUMN_FINDING,
  WG_COLUMN_STAT,
  WG_COLUMN_DIFF
} WgColumnKind;

typedef struct
{
  const char *title;
  WgColumnKind kind;
  const WgMetric *metric; /* for the last two kinds */
} WgColumn;

/* Those of a comparison, or those of health. Gives their number. */
int wg_columns_list (gboolean compares, WgColumn *columns);

/* A cell; titles are made of the same, which keeps them in line. */
GtkInscription *wg_column_create_cell (const WgColumn *self);
void wg_column_show (const WgColumn *self, const WgRow *row, GtkInscription *cell);

/* Stably; @direction is 1 or -1. */
void wg_column_sort (const WgColumn *self, int direction, GPtrArray *rows);
