/* Heatmaps side by side under one heading. */
#include "plot/wg-heatmap-row.h"

#include <math.h>

#include "plot/wg-label.h"

#define PADDING 12.0
#define TITLE_HEIGHT 34.0

static double
heading_height (const WgHeatmapRow *self)
{
  return TITLE_HEIGHT + (self->count > 1 ? 34 : 16);
}

void
wg_heatmap_row_get_page (const WgHeatmapRow *self, double width, double height, double *page_width,
                         double *page_height)
{
  *page_width = floor (width / self->count);
  *page_height = height - heading_height (self);
}

void
wg_heatmap_row_get_size (const WgHeatmapRow *self, double page_width, double page_height,
                         double *width, double *height)
{
  *width = page_width * self->count;
  *height = page_height + heading_height (self);
}

void
wg_heatmap_row_draw (cairo_t *cr, double width, double height, void *row)
{
  WgHeatmapRow *self = row;
  const WgTheme *theme = self->heatmaps[0].theme;
  WgLabelStyle title = { .size = 14,
                         .color = theme->text,
                         .bold = TRUE,
                         .align_x = 0.5,
                         .max_width = fmax (width - 2 * PADDING, 1) };
  WgLabelStyle caption = { .size = 12,
                           .color = theme->dim_text,
                           .align_x = 0.5,
                           .max_width = title.max_width,
                           .max_lines = self->count > 1 ? 2 : 1 };
  double page_width;
  double page_height;

  wg_heatmap_row_get_page (self, width, height, &page_width, &page_height);
  wg_color_set (cr, theme->background);
  cairo_paint (cr);
  for (int i = 0; i < self->count; i++)
    {
      cairo_save (cr);
      cairo_translate (cr, i * page_width, height - page_height);
      wg_heatmap_draw (cr, page_width, page_height, &self->heatmaps[i]);
      cairo_restore (cr);
    }
  wg_label_draw (cr, &title, width / 2, PADDING, self->title);
  wg_label_draw (cr, &caption, width / 2, TITLE_HEIGHT, self->caption);
}
