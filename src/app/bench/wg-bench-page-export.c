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
      wg_fleet_plot_draw (cr, width, height,
                          &(WgFleetPlot){ drawing->page->findings->fleet, theme });
      return;
    }

  /* A series that was switched off has no place in an export's legend. */
  WgChart titled = *drawing->page->chart;
  g_autoptr (GPtrArray) visible = g_ptr_array_new ();

  for (guint i = 0; i < titled.series->len; i++)
    if (!((WgSeries *) titled.series->pdata[i])->hidden)
      g_ptr_array_add (visible, titled.series->pdata[i]);
  titled.series = visible;
  titled.title = drawing->choice->title != NULL ? drawing->choice->title : titled.title;
  /* A paper gives a figure its own caption. */
  if (titled.title != NULL && *titled.title == '\0')
    titled.sentence = NULL;
  wg_chart_plot_draw (cr, width, height, &(WgChartPlot){ &titled, theme });
}

static WgPicture
describe_picture (Drawing *drawing)
{
  WgPicture picture = { drawing->choice->width, drawing->choice->height, PNG_SCALE, draw, drawing };

  if (picture.width == 0 && drawing->page->chart != NULL)
    wg_chart_plot_suggest_size (drawing->page->chart, &picture.width, &picture.height);
  else if (picture.width == 0)
    wg_fleet_plot_suggest_size (drawing->page->findings->fleet, &picture.width, &picture.height);
  return picture;
}

static void
on_export_to (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  WgBenchPage *self = user_data;
  const char *path = g_variant_get_bytestring (parameter);
  g_autofree char *name = g_filename_display_basename (path);
  g_autoptr (GError) error = NULL;
  Drawing drawing = { self, &self->export };
  WgPicture picture = describe_picture (&drawing);

  gtk_revealer_set_reveal_child (self->message_bar, FALSE);
  for (guint i = 0; i < self->shown->len && error == NULL; i++)
    wg_check_not_input (path, ((WgResults *) self->shown->pdata[i])->path, &error);
  if (error == NULL
      && (wg_results_can_save_as (path)
              ? wg_results_save ((WgResults **) self->shown->pdata, self->shown->len, path, &error)
              : wg_export_picture (&picture, path, &error)))
    wg_workspace_toast (self->workspace, _ ("Saved “%s”"), name);
  else
    wg_bench_page_show_message (self, error->message);
}

static void
on_copy (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  WgBenchPage *self = user_data;
  Drawing drawing = { self, &self->export };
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
} Dialog;

static void
free_dialog (void *data)
{
  g_object_unref (((Dialog *) data)->builder);
  g_free (data);
}

static void *
find (const Dialog *self, const char *id)
{
  return gtk_builder_get_object (self->builder, id);
}

/* The title is borrowed from its entry. */
static WgExportChoice
read_choice (const Dialog *self)
{
  return (WgExportChoice){
    (int) gtk_adjustment_get_value (find (self, "width")),
    (int) gtk_adjustment_get_value (find (self, "height")),
    gtk_check_button_get_active (find (self, "dark")),
    gtk_drop_down_get_selected (find (self, "format")),
    (char *) gtk_editable_get_text (find (self, "title")),
  };
}

static void
draw_preview (GtkDrawingArea *area, cairo_t *cr, int width, int height, void *user_data)
{
  const Dialog *self = user_data;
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
  draw (cr, choice.width, choice.height, &(Drawing){ self->page, &choice });
}

static void
on_dialog_changed (const Dialog *self)
{
  gboolean is_picture = wg_export_is_picture (file_names[read_choice (self).format]);

  gtk_widget_set_sensitive (find (self, "picture_options"), is_picture);
  gtk_widget_set_opacity (find (self, "preview"), is_picture ? 1 : 0.3);
  gtk_widget_queue_draw (find (self, "preview"));
}

static gboolean
accept (GtkWindow *window, void *user_data)
{
  WgBenchPage *page = ((Dialog *) user_data)->page;
  WgExportChoice choice;
  WgExportChoice usual = { 0 };
  WgPicture suited = describe_picture (&(Drawing){ page, &usual });

  /* A mnemonic leaves the focus, and with it a number just typed, in its field. */
  gtk_spin_button_update (find (user_data, "width_spin"));
  gtk_spin_button_update (find (user_data, "height_spin"));
  choice = read_choice (user_data);

  /* What the user left alone keeps following the chart. */
  if (choice.width == suited.width && choice.height == suited.height)
    choice.width = choice.height = 0;
  choice.title = page->chart != NULL && g_strcmp0 (choice.title, page->chart->title) != 0
                     ? g_strdup (choice.title)
                     : NULL;
  g_free (page->export.title);
  page->export = choice;
  wg_compat_choose_file (GTK_WIDGET (page), WG_CHOOSE_SAVE, _ ("Export"), file_names[choice.format],
                         "bench.export-to");
  return TRUE;
}

static void
on_export (GSimpleAction *action, GVariant *parameter, void *user_data)
{
  static const char *const watched[][2] = { { "width", "value-changed" },
                                            { "height", "value-changed" },
                                            { "dark", "toggled" },
                                            { "title", "changed" },
                                            { "format", "notify::selected" } };
  WgBenchPage *page = user_data;
  Dialog *self = g_memdup2 (
      &(Dialog){ page,
                 gtk_builder_new_from_resource ("/org/warpglass/Warpglass/ui/wg-chart-export.ui") },
      sizeof (Dialog));
  WgPicture picture = describe_picture (&(Drawing){ page, &page->export });

  gtk_adjustment_set_value (find (self, "width"), picture.width);
  gtk_adjustment_set_value (find (self, "height"), picture.height);
  gtk_check_button_set_active (find (self, "dark"), page->export.dark);
  gtk_drop_down_set_selected (find (self, "format"), page->export.format);
  gtk_editable_set_text (find (self, "title"), page->export.title
                                                   ?: page->chart != NULL ? page->chart->title
                                                                          : "");
  gtk_widget_set_sensitive (find (self, "title"), page->chart != NULL);
  gtk_drawing_area_set_draw_func (find (self, "preview"), draw_preview, self, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (watched); i++)
    g_signal_connect_swapped (find (self, watched[i][0]), watched[i][1],
                              G_CALLBACK (on_dialog_changed), self);
  on_dialog_changed (self);
  g_object_set_data_full (
      G_OBJECT (wg_dialog_present (GTK_WIDGET (page), _ ("Export"), find (self, "form"),
                                   _ ("_Export…"), accept, self)),
      "controls", self, free_dialog);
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
