/* Text on a cairo context, through Pango. */
#include "plot/wg-label.h"

#include <math.h>
#include <pango/pangocairo.h>

#include "base/wg-text.h"

static const cairo_user_data_key_t svg_key;

static double
font_size (const WgLabelStyle *style)
{
  return style->size > 0 ? style->size : 12;
}

static const char *
font_family (const WgLabelStyle *style)
{
  return style->monospace ? "monospace" : "sans-serif";
}

static PangoLayout *
create_layout (cairo_t *cr, const WgLabelStyle *style, const char *text)
{
  PangoLayout *layout = pango_cairo_create_layout (cr);
  PangoContext *context = pango_layout_get_context (layout);
  PangoFontDescription *font = pango_font_description_new ();
  cairo_font_options_t *options = cairo_font_options_create ();
  g_autofree char *printable = wg_text_printable (text);

  /* Unhinted metrics give the same layout on the screen and in every export. */
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_SLIGHT);
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options (context, options);
  pango_context_set_round_glyph_positions (context, FALSE);
  cairo_font_options_destroy (options);

  pango_font_description_set_family_static (font, font_family (style));
  pango_font_description_set_absolute_size (font, font_size (style) * PANGO_SCALE);
  pango_font_description_set_weight (font, style->bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  pango_layout_set_font_description (layout, font);
  pango_font_description_free (font);

  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_set_text (layout, printable, -1);
  if (style->max_width > 0)
    {
      pango_layout_set_width (layout, pango_units_from_double (style->max_width));
      pango_layout_set_height (layout, -MAX (style->max_lines, 1));
      pango_layout_set_wrap (layout, PANGO_WRAP_WORD_CHAR);
      pango_layout_set_ellipsize (layout, style->max_lines > 1 ? PANGO_ELLIPSIZE_END
                                                               : PANGO_ELLIPSIZE_MIDDLE);
    }
  return layout;
}

static double
layout_size (PangoLayout *layout, double *height)
{
  PangoRectangle box;

  pango_layout_get_extents (layout, NULL, &box);
  if (height != NULL)
    *height = pango_units_to_double (box.height);
  return pango_units_to_double (box.width);
}

double
wg_label_measure (cairo_t *cr, const WgLabelStyle *style, const char *text, double *height)
{
  g_autoptr (PangoLayout) layout = create_layout (cr, style, text);

  return layout_size (layout, height);
}

static void
append_numbers (GString *svg, const char *before, const double *values, int count)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (svg, before);
  for (int i = 0; i < count; i++)
    g_string_append_printf (svg, i > 0 ? " %s" : "%s",
                            g_ascii_formatd (digits, sizeof digits, "%.6g", values[i]));
}

/* A line is anchored at the side that it is aligned to, so that it stays in place if the viewer has
 * another font. @anchor is 0 for its start, 1 for its middle and 2 for its end. */
static void
append_svg_line (GString *svg, cairo_t *cr, const WgLabelStyle *style, PangoLayoutIter *iter,
                 int anchor)
{
  static const char *const anchors[] = { "start", "middle", "end" };
  PangoLayoutLine *line = pango_layout_iter_get_line_readonly (iter);
  g_autofree char *escaped =
      g_markup_escape_text (pango_layout_get_text (line->layout) + line->start_index, line->length);
  PangoRectangle box;
  cairo_matrix_t matrix;

  pango_layout_iter_get_line_extents (iter, NULL, &box);
  cairo_get_matrix (cr, &matrix);
  cairo_matrix_translate (&matrix, pango_units_to_double (box.width) * anchor / 2,
                          pango_units_to_double (pango_layout_iter_get_baseline (iter)));
  append_numbers (svg, "<text transform=\"matrix(",
                  (double[]){ matrix.xx, matrix.yx, matrix.xy, matrix.yy, matrix.x0, matrix.y0 },
                  6);
  append_numbers (svg, ")\" font-size=\"", (double[]){ font_size (style) }, 1);
  g_string_append_printf (
      svg,
      "\" font-family=\"%s\" font-weight=\"%s\" text-anchor=\"%s\" fill=\"#%02lx%02lx%02lx\">%s</text>\n",
      font_family (style), style->bold ? "bold" : "normal", anchors[anchor],
      lround (style->color.red * 255), lround (style->color.green * 255),
      lround (style->color.blue * 255), escaped);
}

/* Shortened or clipped text has to stay as outlines. */
static gboolean
shows_whole (cairo_t *cr, PangoLayout *layout, double width, double height)
{
  double left;
  double top;
  double right;
  double bottom;

  cairo_clip_extents (cr, &left, &top, &right, &bottom);
  return !pango_layout_is_ellipsized (layout) && left <= 1 && top <= 1 && right >= width - 1
         && bottom >= height - 1;
}

double
wg_label_draw (cairo_t *cr, const WgLabelStyle *style, double x, double y, const char *text)
{
  g_autoptr (PangoLayout) layout = create_layout (cr, style, text);
  GString *svg = cairo_get_user_data (cr, &svg_key);
  double height;
  double width = layout_size (layout, &height);

  cairo_save (cr);
  cairo_translate (cr, x, y);
  if (style->upright)
    cairo_rotate (cr, -G_PI_2);
  cairo_translate (cr, -width * style->align_x, -height * style->align_y);
  if (svg != NULL && shows_whole (cr, layout, width, height))
    {
      g_autoptr (PangoLayoutIter) iter = pango_layout_get_iter (layout);
      gboolean is_wrapped = pango_layout_get_line_count (layout) > 1;
      int anchor = is_wrapped ? 0 : (int) round (CLAMP (style->align_x, 0, 1) * 2);

      do
        append_svg_line (svg, cr, style, iter, anchor);
      while (pango_layout_iter_next_line (iter));
    }
  else
    {
      wg_color_set (cr, style->color);
      cairo_move_to (cr, 0, 0);
      pango_cairo_show_layout (cr, layout);
      cairo_new_path (cr);
    }
  cairo_restore (cr);
  return width;
}

void
wg_label_divert_to_svg (cairo_t *cr, GString *elements)
{
  cairo_set_user_data (cr, &svg_key, elements, NULL);
}

void
wg_label_prepare (void)
{
  /* A new font map reads the list of fonts on a thread of its own. */
  pango_cairo_font_map_get_default ();
}
