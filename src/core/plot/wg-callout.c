/* The box of numbers that follows the pointer over a drawing. */
#include "plot/wg-callout.h"

#include <math.h>

#include "plot/wg-label.h"

#define PADDING 9
#define GUTTER 12    /* between the names and the values */
#define ANCHOR_GAP 4 /* between the box and what it describes */
#define PAGE_MARGIN 2

/* Puts @box right of @anchor, or else left of it, or else below or above it. */
static void
place_box (WgRect *box, WgRect anchor, double page_width, double page_height)
{
  double anchor_bottom = anchor.y + anchor.height;

  box->x = anchor.x + anchor.width + ANCHOR_GAP;
  if (box->x + box->width >= page_width)
    box->x = anchor.x - ANCHOR_GAP - box->width;
  box->y = anchor.y + (anchor.height - box->height) / 2;
  if (box->x < PAGE_MARGIN)
    {
      box->x = (page_width - box->width) / 2;
      box->y = anchor_bottom + box->height < page_height ? anchor_bottom : anchor.y - box->height;
    }
  box->x = round (box->x);
  box->y = round (fmax (fmin (box->y, page_height - box->height - PAGE_MARGIN), PAGE_MARGIN));
}

static void
draw_frame (cairo_t *cr, const WgTheme *theme, WgRect box)
{
  cairo_rectangle (cr, box.x + 0.5, box.y + 0.5, box.width, ceil (box.height));
  wg_color_set_alpha (cr, theme->background, 0.96);
  cairo_fill_preserve (cr);
  wg_color_set (cr, theme->axis);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
}

void
wg_callout_draw (cairo_t *cr, const WgTheme *theme, double width, double height, WgRect anchor,
                 const char *title, char **facts)
{
  WgLabelStyle heading = { .size = 12, .color = theme->text, .max_width = 320, .bold = TRUE };
  WgLabelStyle name = { .size = 11.5, .color = theme->dim_text };
  WgLabelStyle value = { .size = 11.5, .color = theme->text, .max_width = 220, .max_lines = 5 };
  double line_height;
  double names_width = 0;
  double values_width = 0;
  double title_height;
  double title_width = wg_label_measure (cr, &heading, title, &title_height);
  WgRect box = { .height = title_height + 2 * PADDING + 2 };

  for (char **fact = facts; *fact != NULL; fact += 2)
    {
      names_width = fmax (names_width, wg_label_measure (cr, &name, fact[0], NULL));
      values_width = fmax (values_width, wg_label_measure (cr, &value, fact[1], &line_height));
      box.height += line_height + 1;
    }
  box.width = ceil (fmax (title_width, names_width + GUTTER + values_width) + 2 * PADDING);
  place_box (&box, anchor, width, height);

  draw_frame (cr, theme, box);
  wg_label_draw (cr, &heading, box.x + PADDING, box.y + PADDING, title);

  double top = title_height + (box.y + PADDING + 3);
  for (char **fact = facts; *fact != NULL; fact += 2)
    {
      wg_label_draw (cr, &name, box.x + PADDING, top, fact[0]);
      wg_label_draw (cr, &value, box.x + PADDING + names_width + GUTTER, top, fact[1]);
      wg_label_measure (cr, &value, fact[1], &line_height);
      top += line_height + 1;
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
