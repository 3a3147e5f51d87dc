/* What a chart shows. wg-charting.h makes one from results, and plot/ draws it. */
#pragma once

#include "results/wg-results.h"

typedef enum
{
  WG_QUANTITY_NUMBER,
  WG_QUANTITY_SIDE,
  WG_QUANTITY_BYTES,
  WG_QUANTITY_SECONDS,
  WG_QUANTITY_FLOP_RATE,
  WG_QUANTITY_BYTE_RATE,
  WG_QUANTITY_RATIO,
  WG_QUANTITY_SHARE,
} WgQuantity;

typedef struct
{
  char *title;
  WgQuantity unit;
  gboolean log;
} WgAxis;

/* An entry of the legend. */
typedef struct
{
  char *label;
  guint style;        /* picks the colour and the marker */
  gboolean companion; /* another reading of the series with the same style: dashed and hollow */
  gboolean hidden;
} WgSeries;

typedef struct
{
  double x;
  double y;   /* NaN for a point that has no time */
  double low; /* the bar from low to high shows its spread; both may be NaN */
  double high;
  double cold; /* its first call, or NaN */
  WgMeasurement *measurement;
  WgResults *run;
} WgChartPoint;

typedef struct
{
  const WgSeries *series;
  GArray *points; /* of WgChartPoint, by rising x */
} WgCurve;

typedef struct
{
  char *label;
  double flop_rate;
  double byte_rate; /* may be NaN */
} WgRoof;

typedef enum
{
  WG_PANEL_LINES,
  WG_PANEL_ROWS,     /* one point a curve, a row each, with y running across */
  WG_PANEL_TIMELINE, /* one point a curve, whose measurement has a timeline */
} WgPanelKind;

typedef struct
{
  WgPanelKind kind;
  char *title;
  char *placeholder; /* shown where there is nothing to draw */
  WgAxis x;
  WgAxis y;
  double guide;      /* a y to mark with a line, or NaN */
  GPtrArray *curves; /* of WgCurve */
  GArray *roofs;     /* of WgRoof */
} WgChartPanel;

/* It owns everything here, and references to the runs that its points come from. */
typedef struct
{
  /* Each of these texts may be NULL. */
  char *title;
  char *sentence;
  char *problems;
  char *caption;

  GPtrArray *series;
  GPtrArray *panels;
  GPtrArray *runs;
} WgChart;

WgChart *wg_chart_new (void);
void wg_chart_free (WgChart *self);

/* Each copies its text, and returns a part that the chart owns. */
WgSeries *wg_chart_add_series (WgChart *self, const char *label, guint style);
WgChartPanel *wg_chart_add_panel (WgChart *self, WgPanelKind kind, const char *title);
WgCurve *wg_panel_add_curve (WgChartPanel *self, const WgSeries *series);

/* "6.1 ms", "352 GFLOP/s", "2.5×", "85%". Free with g_free(). */
char *wg_quantity_format (WgQuantity unit, double value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgChart, wg_chart_free)
