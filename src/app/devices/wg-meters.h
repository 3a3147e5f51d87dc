/* Two small drawings. Each takes a text that says the same, for screen readers. */
#pragma once

#include <adwaita.h>

typedef struct
{
  double share; /* of the whole length */
  int color;    /* one of the theme's series, WG_METER_ACCENT or WG_METER_GREY */
} WgMeterPart;

#define WG_METER_ACCENT (-1)
#define WG_METER_GREY (-2)

/* A rounded bar that is filled from the left by consecutive parts. */
GtkWidget *wg_meter_new (int height);
void wg_meter_set (GtkWidget *meter, const WgMeterPart *parts, guint count, const char *text);

/* A row of columns with heights from 0 to 1, or NaN. Unless @chosen is negative, the rest fade. */
GtkWidget *wg_column_meter_new (int height);
void wg_column_meter_set (GtkWidget *columns, const float *heights, guint count, int chosen,
                          const char *text);
