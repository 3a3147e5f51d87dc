/* A card with one sensor's present reading over a graph of its last minutes. The pointer and the
 * arrow keys read earlier values. */
#pragma once

#include <adwaita.h>

#include "app/devices/wg-machine.h"
#include "machine/wg-gauge.h"

#define WG_TYPE_LIVE_GRAPH (wg_live_graph_get_type ())
G_DECLARE_FINAL_TYPE (WgLiveGraph, wg_live_graph, WG, LIVE_GRAPH, GtkBox)

/* Utilisation to clock, in WgGauge's order. */
#define WG_N_GRAPHS (WG_GAUGE_CLOCK + 1)

WgLiveGraph *wg_live_graph_new (WgGauge gauge);

/* @readings must outlive the graph. It hides itself while it has nothing to draw. */
void wg_live_graph_update (WgLiveGraph *self, const WgReadings *readings);

/* The seconds that graphs of @history cover. */
int wg_live_graph_get_span (const WgSensorHistory *history);
