/* What the canvas's files share. */
#pragma once

#include "app/tensors/viewer/wg-canvas.h"

/* In wg-canvas-input.c. Adds the event controllers. */
void wg_canvas_add_input (WgCanvas *self);

/* In wg-canvas-pick.c. The element of the plane that is nearest to a point of the widget. */
WgArea wg_canvas_find_element (WgCanvas *self, double x, double y);

/* The elements that the pixel at a point stands for, or WG_NO_AREA if it shows none. */
WgArea wg_canvas_pick (WgCanvas *self, double x, double y);
