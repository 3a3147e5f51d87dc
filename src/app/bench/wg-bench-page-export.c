/* Gets the chart and the results out of the Benchmarks page: to a file or the clipboard. */
#include "app/bench/wg-bench-page-private.h"

#include <math.h>

#include "app/wg-compat.h"
#include "app/wg-dialog.h"
#include "base/wg-saver.h"
#include "plot/wg-export.h"
#include "plot/wg-fleet-plot.h"

#define PNG_SCALE 2

/* As in the dialog's list; the first three are pictures. */
static const char *const file_names[] = { "chart.png", "chart.svg", "chart.pdf", "results.csv",
                                          "results.jsonl" };

typedef struct
{
  WgBenchPage *page;
  const WgExportChoice *choice;
} Drawing;

static void
draw (cairo_t *cr, double width, double height, void *user_data)
{
  const Drawing *drawing = user_data;
  const WgTheme *theme = wg_theme_get (drawing->choice->dark, FALSE);

  if (drawing->page->findings != NULL)
    {
      wg_fleet_plot_draw (
          cr, width, height,
          &(WgFleetPlot){ .fleet = drawing->page->findings->fleet, .theme = theme });
      return;
    }

  /* A series that was switched off has no place in an export's legend. */
  WgChart chart = *drawing->page->chart;
  g_autoptr (GPtrArray) visible = g_ptr_array_new ();

  for (guint i = 0; i < chart.series->len; i++)
    if (!((WgSeries *) chart.series->pdata[i])->hidden)
      g_ptr_array_add (visible, chart.series->pdata[i]);
  chart.series = visible;
  if (drawing->choice->title != NULL)
    chart.title = drawing->choice->title;

  /* An empty title also drops the sentence, for a paper that gives the figure its own caption. */
  if (chart.title != NULL && *chart.title == '\0')
    chart.sentence = NULL;
  wg_chart_plot_draw (cr, width, height, &(WgChartPlot){ .chart = &chart, .theme = theme });
}

static WgPicture
describe_picture (Drawing *drawing)
{
  WgPicture picture = {
    .width = drawing->choice->width,
    .height = drawing->choice->height,
    .scale = PNG_SCALE,
    .draw = draw,
    .user_data = drawing,
  };

  if (picture.width == 0 && drawing->page->chart != NULL)
    wg_chart_plot_suggest_size (drawing->page->chart, &picture.width, &picture.height);
  else if (picture.width == 0)
    wg_fleet_plot_suggest_size (drawing->page->findings->fleet, &picture.width, &picture.height);
  return picture;
}

/* The extension of @path says whether to save the results or a picture of them. */
static gboolean
export_to (WgBenchPage *self, const char *path, GError **error)
{
  WgResults **runs = (WgResults **) self->shown->pdata;

  for (guint i = 0; i < self->shown->len; i++)
    if (!wg_check_not_input (path, runs[i]->path, error))
      return FALSE;
  if (wg_results_can_save_as (path))
    return wg_results_save (runs, self->shown->len, path, error);

  Drawing drawing = { .page = self, .choice = &self->export };
  WgPicture picture = describe_picture (&drawing);

  return wg_export_picture (&picture, path, error);
}

static void
on_export_to (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  WgBenchPage *self = user_data;
  const char *path = g_variant_get_bytestring (parameter);
  g_autofree char *name = g_filename_display_basename (path);
  g_autoptr (GError) error = NULL;

  gtk_revealer_set_reveal_child (self->message_bar, FALSE);
  if (export_to (self, path, &error))
    wg_workspace_toast (self->workspace, _ ("Saved “%s”"), name);
  else
    wg_bench_page_show_message (self, error->message);
}

static void
on_copy (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  WgBenchPage *self = user_data;
  Drawing drawing = { .page = self, .choice = &self->export };
  WgPicture picture = describe_picture (&drawing);
  cairo_surface_t *image = wg_export_render (&picture);
  int height = cairo_image_surface_get_height (image);
  int stride = cairo_image_surface_get_stride (image);
  g_autoptr (GBytes) pixels =
      g_bytes_new_with_free_func (cairo_image_surface_get_data (image), (gsize) height * stride,
                                  (GDestroyNotify) cairo_surface_destroy, image);
  g_autoptr (GdkTexture) texture = gdk_memory_texture_new (
      cairo_image_surface_get_width (image), height, GDK_MEMORY_DEFAULT, pixels, stride);

  gdk_clipboard_set_texture (gtk_widget_get_clipboard (GTK_WIDGET (self)), texture);
  wg_workspace_toast (self->workspace, _ ("Chart copied"));
}

/* The dialog's controls, which live as long as its form. */
typedef struct
{
  WgBenchPage *page;
  GtkBuilder *builder;
} ExportDialog;

static void
free_dialog (void *data)
{
  g_object_unref (((ExportDialog *) data)->builder);
  g_free (data);
}

static void *
get_object (const ExportDialog *self, const char *id)
{
  return gtk_builder_get_object (self->builder, id);
}

/* The title is borrowed from its entry. */
static WgExportChoice
read_choice (const ExportDialog *self)
{
  return (WgExportChoice){
    .width = (int) gtk_adjustment_get_value (get_object (self, "width")),
    .height = (int) gtk_adjustment_get_value (get_object (self, "height")),
    .dark = gtk_check_button_get_active (get_object (self, "dark")),
    .format = gtk_drop_down_get_selected (get_object (self, "format")),
    .title = (char *) gtk_editable_get_text (get_object (self, "title")),
  };
}

static void
draw_preview (GtkDrawingArea *area, cairo_t *cr, int width, int height, void *user_data)
{
  const ExportDialog *self = user_data;
  WgExportChoice choice = read_choice (self);
  double scale = fmin ((width - 2.0) / choice.width, (height - 2.0) / choice.height);

  cairo_translate (cr, round ((width - choice.width * scale) / 2),
                   round ((height - choice.height * scale) / 2));
  cairo_scale (cr, scale, scale);
  cairo_rectangle (cr, 0, 0, choice.width, choice.height);
  wg_color_set (cr, wg_workspace_get_theme ()->axis);
  cairo_set_line_width (cr, 2 / scale);
  cairo_stroke_preserve (cr);
  cairo_clip (cr);
  draw (cr, choice.width, choice.height, &(Drawing){ .page = self->page, .choice = &choice });
}

static void
on_dialog_changed (const ExportDialog *self)
{
  gboolean is_picture = wg_export_is_picture (file_names[read_choice (self).format]);

  gtk_widget_set_sensitive (get_object (self, "picture_options"), is_picture);
  gtk_widget_set_opacity (get_object (self, "preview"), is_picture ? 1 : 0.3);
  gtk_widget_queue_draw (get_object (self, "preview"));
}

static gboolean
accept_export (GtkWindow *window, void *user_data)
{
  WgBenchPage *page = ((ExportDialog *) user_data)->page;
  WgExportChoice choice;
  WgExportChoice defaults = { 0 };
  WgPicture suggested = describe_picture (&(Drawing){ .page = page, .choice = &defaults });

  /* A spin button takes a typed number when it loses the focus, which a mnemonic does not move. */
  gtk_spin_button_update (get_object (user_data, "width_spin"));
  gtk_spin_button_update (get_object (user_data, "height_spin"));
  choice = read_choice (user_data);

  /* What the user left alone keeps following the chart. */
  if (choice.width == suggested.width && choice.height == suggested.height)
    {
      choice.width = 0;
      choice.height = 0;
    }
  if (page->chart != NULL && g_strcmp0 (choice.title, page->chart->title) != 0)
    choice.title = g_strdup (choice.title);
  else
    choice.title = NULL;
  g_free (page->export.title);
  page->export = choice;
  wg_compat_choose_file (GTK_WIDGET (page), WG_CHOOSE_SAVE, _ ("Export"), file_names[choice.format],
                         "bench.export-to");
  return TRUE;
}

static void
on_export (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  static const struct
  {
    const char *id;
    const char *signal;
  } watched[] = { { "width", "value-changed" },
                  { "height", "value-changed" },
                  { "dark", "toggled" },
                  { "title", "changed" },
                  { "format", "notify::selected" } };
  WgBenchPage *page = user_data;
  ExportDialog *self = g_new0 (ExportDialog, 1);
  const char *chart_title = page->chart != NULL ? page->chart->title : "";
  WgPicture picture = describe_picture (&(Drawing){ .page = page, .choice = &page->export });

  self->page = page;
  self->builder = gtk_builder_new_from_resource ("/org/warpglass/Warpglass/ui/wg-chart-export.ui");
  gtk_adjustment_set_value (get_object (self, "width"), picture.width);
  gtk_adjustment_set_value (get_object (self, "height"), picture.height);
  gtk_check_button_set_active (get_object (self, "dark"), page->export.dark);
  gtk_drop_down_set_selected (get_object (self, "format"), page->export.format);
  gtk_editable_set_text (get_object (self, "title"), page->export.title ?: chart_title);
  gtk_widget_set_sensitive (get_object (self, "title"), page->chart != NULL);
  gtk_drawing_area_set_draw_func (get_object (self, "preview"), draw_preview, self, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (watched); i++)
    g_signal_connect_swapped (get_object (self, watched[i].id), watched[i].signal,
                              G_CALLBACK (on_dialog_changed), self);
  on_dialog_changed (self);

  GtkWindow *window = wg_dialog_present (GTK_WIDGET (page), _ ("Export"), get_object (self, "form"),
                                         _ ("_Export…"), accept_export, self);

  g_object_set_data_full (G_OBJECT (window), "controls", self, free_dialog);
}

void
wg_bench_page_add_export_actions (WgBenchPage *self)
{
  static const GActionEntry actions[] = { { "export", on_export },
                                          { "export-to", on_export_to, "ay" },
                                          { "copy", on_copy } };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), actions, G_N_ELEMENTS (actions),
                                   self);
}
