/* A fleet with more devices than the picture has lines. */
#include "plot/wg-export.h"
#include "plot/wg-fleet-plot.h"
#include "support/wg-test.h"

#define DEVICES 4000
#define OUTLIERS 100 /* the first devices */
#define HIDDEN_OUTLIER 2001

static WgFleet *
create_fleet (void)
{
  WgFleet *fleet = wg_fleet_new ();

  fleet->sentence = g_strdup ("");
  fleet->reference = g_strdup ("");
  g_ptr_array_add (fleet->columns, g_strdup ("add"));
  g_ptr_array_add (fleet->columns, g_strdup ("matmul"));
  for (int i = 0; i < DEVICES; i++)
    {
      WgFleetRow *row = wg_fleet_add_row (fleet, g_strdup_printf ("rank %d", i), TRUE);

      wg_fleet_cell_add (&row->cells[0], WG_STANDING_SAME, 1);
      wg_fleet_cell_add (&row->cells[1], i < OUTLIERS ? WG_STANDING_WRONG : WG_STANDING_SAME, 1);
      row->worst = row->cells[1];
    }
  return fleet;
}

static uint32_t
get_pixel (cairo_surface_t *image, WgRect cell)
{
  const uint32_t *pixels = (const uint32_t *) cairo_image_surface_get_data (image);

  return pixels[(ptrdiff_t) (cell.y + cell.height / 2) * cairo_image_surface_get_width (image)
                + (ptrdiff_t) cell.x + 3];
}

static void
test_no_outlier_hides (void)
{
  g_autoptr (WgFleet) fleet = create_fleet ();
  WgFleetPlot plot = { .fleet = fleet, .theme = wg_theme_get (FALSE, FALSE) };
  cairo_surface_t *image;
  int wrong_lines = 0;
  WgRect first;
  WgRect lone;

  wg_fleet_cell_add (&((WgFleetRow *) fleet->rows->pdata[HIDDEN_OUTLIER])->cells[0],
                     WG_STANDING_WRONG, 1);
  image = wg_export_render (&(WgPicture){
      .width = 900, .height = 600, .scale = 1, .draw = wg_fleet_plot_draw, .user_data = &plot });
  g_assert_true (plot.tall_rows > 0 && plot.tall_rows < OUTLIERS && plot.thin_height < 1);
  first = wg_fleet_plot_get_cell (&plot, 0, 1);
  lone = wg_fleet_plot_get_cell (&plot, HIDDEN_OUTLIER, 0);
  for (int dy = -3; dy <= 3; dy++)
    wrong_lines +=
        get_pixel (image, (WgRect){ .x = lone.x, .y = lone.y + dy }) == get_pixel (image, first);
  g_assert_cmpint (wrong_lines, >, 0);
  cairo_surface_destroy (image);
}

static void
test_cells_are_found (void)
{
  g_autoptr (WgFleet) fleet = create_fleet ();
  WgFleetPlot plot = { .fleet = fleet, .theme = wg_theme_get (TRUE, FALSE) };
  guint row;
  guint column;

  cairo_surface_destroy (wg_export_render (&(WgPicture){
      .width = 900, .height = 600, .scale = 1, .draw = wg_fleet_plot_draw, .user_data = &plot }));
  for (guint i = 0; i < DEVICES; i++)
    {
      WgRect box = wg_fleet_plot_get_cell (&plot, i, i % 2);

      g_assert_true (wg_fleet_plot_find_cell (&plot, box.x + box.width / 2, box.y + box.height / 2,
                                              &row, &column));
      g_assert_true (row == i && column == i % 2);
    }
  g_assert_false (wg_fleet_plot_find_cell (&plot, plot.grid.x - 1, plot.grid.y, &row, &column));
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/fleet/no-outlier-hides", test_no_outlier_hides);
  g_test_add_func ("/fleet/cells-are-found", test_cells_are_found);
  return g_test_run ();
}
