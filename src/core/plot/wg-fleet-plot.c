/* Draws a fleet as a heatmap of devices by workloads. */
#include "plot/wg-fleet-plot.h"

#include <math.h>

#include "plot/wg-label.h"

#define MARGIN 16
#define KEY_HEIGHT 44
/* The heights of a tall row. It is given the last when some rows have to be thin. */
#define MIN_TALL_HEIGHT 15
#define MAX_TALL_HEIGHT 34
#define CROWDED_TALL_HEIGHT 20

/* The share of the grid's height that tall rows may then take. */
#define MAX_TALL_SHARE 0.75

/* A narrower column has its name turned upright. */
#define MIN_LEVEL_NAME_WIDTH 76

/* Only the first rows can be tall, so only their names are measured. */
#define MAX_MEASURED_NAMES 64

#define WRONG_COLOR 0x8e0152
#define INCONCLUSIVE_COLOR 0x9467bd

static guint
count_columns (const WgFleetPlot *self)
{
  return MAX (self->fleet->columns->len, 1);
}

/* Blue for faster and orange for slower, at full strength by a factor of two. */
static WgColor
cell_color (const WgTheme *theme, WgFleetCell cell)
{
  WgColor middle = wg_color_mix (theme->background, theme->grid, 0.7);
  double strength = fmin (fabs (log2 ((double) cell.ratio)), 1);

  if (cell.standing == WG_STANDING_NONE)
    return theme->background;
  if (cell.standing == WG_STANDING_WRONG)
    return (WgColor) WG_RGB (WRONG_COLOR);
  if (cell.standing == WG_STANDING_MISSING)
    return theme->axis;
  if (cell.standing == WG_STANDING_INCONCLUSIVE)
    return wg_color_mix (middle, (WgColor) WG_RGB (INCONCLUSIVE_COLOR), 0.3);

  /* A clear difference always has a stronger colour than one within the noise. */
  WgColor hue = wg_theme_series_color (theme, cell.ratio > 1 ? 1 : 0);
  if (cell.standing == WG_STANDING_SAME)
    return wg_color_mix (middle, hue, 0.5 * strength);
  return wg_color_mix (middle, hue, 0.5 + 0.5 * strength);
}

WgRect
wg_fleet_plot_get_cell (const WgFleetPlot *self, guint row, guint column)
{
  double width = self->grid.width / count_columns (self);
  guint tall = MIN (row, self->tall_rows);

  return (WgRect){ .x = self->grid.x + column * width,
                   .y = self->grid.y + tall * self->tall_height + (row - tall) * self->thin_height,
                   .width = width,
                   .height = row < self->tall_rows ? self->tall_height : self->thin_height };
}

gboolean
wg_fleet_plot_find_cell (const WgFleetPlot *self, double x, double y, guint *row, guint *column)
{
  double across = x - self->grid.x;
  double down = y - self->grid.y;
  double tall = self->tall_rows * self->tall_height;

  if (self->fleet->rows->len == 0 || across < 0 || down < 0 || across >= self->grid.width
      || down >= self->grid.height)
    return FALSE;
  *column = (guint) (across / self->grid.width * count_columns (self));

  double position =
      down < tall ? down / self->tall_height : self->tall_rows + (down - tall) / self->thin_height;
  *row = (guint) fmin (position, self->fleet->rows->len - 1);
  return TRUE;
}

static gboolean
is_outlier (const WgFleetRow *row)
{
  return wg_standing_is_outlier (row->worst.standing);
}

/* Every row is tall if there is room. Otherwise only the outliers at the top are. */
static void
share_height (WgFleetPlot *self)
{
  guint count = self->fleet->rows->len;

  self->tall_rows = count;
  self->tall_height = fmin (floor (self->grid.height / MAX (count, 1)), MAX_TALL_HEIGHT);
  self->thin_height = 0;
  if (self->tall_height >= MIN_TALL_HEIGHT)
    {
      self->grid.height = count * self->tall_height;
      return;
    }
  self->tall_height = CROWDED_TALL_HEIGHT;
  self->tall_rows = 0;
  while (self->tall_rows + 1 < count
         && (self->tall_rows + 1) * self->tall_height < self->grid.height * MAX_TALL_SHARE
         && is_outlier (self->fleet->rows->pdata[self->tall_rows]))
    self->tall_rows++;
  self->thin_height =
      (self->grid.height - self->tall_rows * self->tall_height) / MAX (count - self->tall_rows, 1);
}

static void
draw_tall_row (const WgFleetPlot *self, cairo_t *cr, guint position)
{
  const WgFleetRow *row = self->fleet->rows->pdata[position];
  WgLabelStyle name = { .size = 11.5,
                        .color = self->theme->text,
                        .align_x = 1,
                        .align_y = 0.5,
                        .max_width = self->grid.x - MARGIN - 6,
                        .bold = is_outlier (row) };

  for (guint column = 0; column < count_columns (self); column++)
    {
      WgFleetCell cell = wg_fleet_row_get (row, column);
      WgRect box = wg_fleet_plot_get_cell (self, position, column);
      WgColor color = cell_color (self->theme, cell);
      WgLabelStyle style = { .size = 11,
                             .color = wg_color_readable_on (color),
                             .align_x = 0.5,
                             .align_y = 0.5,
                             .bold = wg_standing_is_outlier (cell.standing) };
      g_autofree char *text = wg_fleet_cell_format (cell);

      wg_color_set (cr, color);
      cairo_rectangle (cr, round (box.x), box.y, round (box.x + box.width) - round (box.x) - 1,
                       box.height - 1);
      cairo_fill (cr);
      if (cell.standing != WG_STANDING_NONE
          && wg_label_measure (cr, &style, text, NULL) < box.width - 2)
        wg_label_draw (cr, &style, box.x + box.width / 2, box.y + box.height / 2, text);
    }
  wg_label_draw (cr, &name, self->grid.x - 6, self->grid.y + (position + 0.5) * self->tall_height,
                 row->label);
}

/* Where several devices share a line of pixels, the worst one colours it. */
static void
draw_thin_rows (const WgFleetPlot *self, cairo_t *cr)
{
  guint count = self->fleet->rows->len;
  guint step = (guint) fmin (ceil (1 / self->thin_height), count);
  double top = self->grid.y + self->tall_rows * self->tall_height;
  g_autofree char *rest =
      g_strdup_printf (self->tall_rows > 0 ? _ ("%u more") : _ ("all %u"), count - self->tall_rows);

  for (guint first = self->tall_rows; first < count; first += step)
    for (guint column = 0; column < count_columns (self); column++)
      {
        WgRect box = wg_fleet_plot_get_cell (self, first, column);
        guint end = MIN (first + step, count);
        WgFleetCell worst = { .standing = WG_STANDING_NONE };

        for (guint row = first; row < end; row++)
          {
            WgFleetCell cell = wg_fleet_row_get (self->fleet->rows->pdata[row], column);

            wg_fleet_cell_add (&worst, cell.standing, cell.ratio);
          }
        wg_color_set (cr, cell_color (self->theme, worst));
        cairo_rectangle (cr, round (box.x), round (box.y),
                         round (box.x + box.width) - round (box.x) - 1,
                         round (box.y + box.height * (end - first)) - round (box.y));
        cairo_fill (cr);
      }
  wg_label_draw (
      cr,
      &(WgLabelStyle){ .size = 11.5, .color = self->theme->dim_text, .align_x = 1, .align_y = 0.5 },
      self->grid.x - 6, (top + self->grid.y + self->grid.height) / 2, rest);
}

static void
draw_key (const WgFleetPlot *self, cairo_t *cr, double width, double y)
{
  static const WgFleetCell samples[] = {
    { WG_STANDING_FASTER, 0.5F }, { WG_STANDING_SAME, 1 },    { WG_STANDING_INCONCLUSIVE, 1 },
    { WG_STANDING_SLOWER, 1.5F }, { WG_STANDING_MISSING, 1 }, { WG_STANDING_WRONG, 1 }
  };
  WgLabelStyle label = { .size = 12, .color = self->theme->text, .align_y = 0.5 };
  WgLabelStyle note = { .size = 10,
                        .color = self->theme->dim_text,
                        .max_width = width - 2 * MARGIN };
  double x = MARGIN;

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      wg_color_set (cr, cell_color (self->theme, samples[i]));
      cairo_rectangle (cr, round (x), round (y) - 6, 18, 12);
      cairo_fill (cr);
      x += 40 + wg_label_draw (cr, &label, x + 24, y, wg_standing_get_label (samples[i].standing));
    }
  wg_label_draw (cr, &note, MARGIN, y + 12, self->fleet->reference);
}

/* Draws the columns' names from @top, upright if they are too narrow, and gives their height. */
static double
draw_columns (const WgFleetPlot *self, cairo_t *cr, double top)
{
  double width = self->grid.width / count_columns (self);
  double room = 32;
  WgLabelStyle style = { .size = 11,
                         .color = self->theme->text,
                         .align_x = 0.5,
                         .align_y = 1,
                         .max_width = MAX (width - 4, 1),
                         .max_lines = 2 };

  if (width < MIN_LEVEL_NAME_WIDTH)
    {
      style = (WgLabelStyle){ .size = CLAMP (width - 1, 6, 11),
                              .color = self->theme->text,
                              .align_x = 0,
                              .align_y = 0.5,
                              .max_width = 130,
                              .upright = TRUE };
      for (guint i = 0; i < self->fleet->columns->len; i++)
        room = fmax (room, wg_label_measure (cr, &style, self->fleet->columns->pdata[i], NULL) + 4);
    }
  for (guint i = 0; i < self->fleet->columns->len; i++)
    wg_label_draw (cr, &style, self->grid.x + (i + 0.5) * width, top + room - 4,
                   self->fleet->columns->pdata[i]);
  return room;
}

/* Draws the title and the sentence, and returns the y below them. */
static double
draw_heading (const WgFleetPlot *self, cairo_t *cr, double width)
{
  WgLabelStyle title = { .size = 17, .color = self->theme->text, .bold = TRUE };
  WgLabelStyle sentence = {
    .size = 12.5, .color = self->theme->dim_text, .max_width = width - 2 * MARGIN, .max_lines = 3
  };
  double sentence_height;

  wg_label_draw (cr, &title, MARGIN, 12, _ ("Devices by workloads"));
  wg_label_draw (cr, &sentence, MARGIN, 37, self->fleet->sentence);
  wg_label_measure (cr, &sentence, self->fleet->sentence, &sentence_height);
  return 46 + sentence_height;
}

/* The width that the devices' names need, left of the grid. */
static double
measure_names (const WgFleet *fleet, cairo_t *cr, double page_width)
{
  WgLabelStyle style = { .size = 11.5, .max_width = page_width * 0.3, .bold = TRUE };
  double widest = 60;

  for (guint i = 0; i < MIN (fleet->rows->len, MAX_MEASURED_NAMES); i++)
    {
      const WgFleetRow *row = fleet->rows->pdata[i];

      widest = fmax (widest, wg_label_measure (cr, &style, row->label, NULL));
    }
  return widest;
}

void
wg_fleet_plot_draw (cairo_t *cr, double width, double height, void *plot)
{
  WgFleetPlot *self = plot;
  double top = 8;

  wg_color_set (cr, self->theme->background);
  cairo_paint (cr);
  if (!self->bare)
    top = draw_heading (self, cr, width);
  self->grid.x = ceil (MARGIN + measure_names (self->fleet, cr, width) + 8);
  self->grid.width = fmax (width - MARGIN - self->grid.x, 1);
  self->grid.y = round (top + draw_columns (self, cr, top));
  self->grid.height = fmax (height - KEY_HEIGHT - 8 - self->grid.y, 1);
  share_height (self);
  for (guint i = 0; i < self->tall_rows; i++)
    draw_tall_row (self, cr, i);
  if (self->tall_rows < self->fleet->rows->len)
    draw_thin_rows (self, cr);
  draw_key (self, cr, width, self->grid.y + self->grid.height + 18);
}

void
wg_fleet_plot_suggest_size (const WgFleet *fleet, int *width, int *height)
{
  /* Many columns have upright names, which need more height. */
  int around_grid = fleet->columns->len > 8 ? 276 : 176;

  *width = 900;
  *height = around_grid + 24 * (int) MIN (fleet->rows->len, 20);
}
