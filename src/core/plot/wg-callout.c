/* The box of numbers that follows the pointer over a drawing. */
#include "plot/wg-callout.h"

#include <math.h>

#include "plot/wg-label.h"

#define PADDING 9
#define GUTTER 12

void
wg_callout_draw (cairo_t *cr, const WgTheme *theme, double width, double height, WgBox anchor,
                 const char *title, char **facts)
{
  WgLabelStyle heading = { .size = 12, .color = theme->text, .max_width = 320, .bold = TRUE };
  WgLabelStyle name = { .size = 11.5, .color = theme->dim_text };
  WgLabelStyle value = { .size = 11.5, .color = theme->text, .max_width = 220, .max_lines = 5 };
  double line;
  double names = 0;
  double values = 0;
  double top;
  double across = wg_label_measure (cr, &heading, title, &top);
  WgBox box = { .height = top + 2 * PADDING + 2 };

  for (char **fact = facts; *fact != NULL; fact += 2)
    {
      names = fmax (names, wg_label_measure (cr, &name, fact[0], NULL));
      values = fmax (values, wg_label_measure (cr, &value, fact[1], &line));
      box.height += line + 1;
    }
  box.width = ceil (fmax (across, names + GUTTER + values) + 2 * PADDING);
  box.x = anchor.x + anchor.width + 4 + box.width < width ? anchor.x + anchor.width + 4
                                                          : anchor.x - 4 - box.width;
  box.y = anchor.y + (anchor.height - box.height) / 2;
  if (box.x < 2)
    {
      box.x = (width - box.width) / 2;
      box.y = anchor.y + anchor.height + box.height < height ? anchor.y + anchor.height
                                                             : anchor.y - box.height;
    }
  box.x = round (box.x);
  box.y = round (fmax (fmin (box.y, height - box.height - 2), 2));
  cairo_rectangle (cr, box.x + 0.5, box.y + 0.5, box.width, ceil (box.height));
  wg_color_set_alpha (cr, theme->background, 0.96);
  cairo_fill_preserve (cr);
  wg_color_set (cr, theme->axis);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
  wg_label_draw (cr, &heading, box.x + PADDING, box.y + PADDING, title);
  top += box.y + PADDING + 3;
  for (char **fact = facts; *fact != NULL; fact += 2)
    {
      wg_label_draw (cr, &name, box.x + PADDING, top, fact[0]);
      wg_label_draw (cr, &value, box.x + PADDING + names + GUTTER, top, fact[1]);
      wg_label_measure (cr, &value, fact[1], &line);
      top += line + 1;
    }
}

char *
wg_callout_describe (const char *title, char **facts)
{
  GString *text = g_string_new (title);

  for (char **fact = facts; *fact != NULL; fact += 2)
    g_string_append_printf (text, "; %s %s", fact[0], fact[1]);
  return g_string_free (text, FALSE);
}
