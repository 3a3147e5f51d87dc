/* Small float32 arrays whose every element is known from its position. */
#include "support/wg-test-matrix.h"

#include <cairo.h>

#include "formats/write/wg-write.h"
#include "support/wg-test.h"

WgTestMatrix
wg_test_matrix_new (const char *shape)
{
  g_auto (GStrv) extents = g_strsplit (shape, "x", -1);
  WgTestMatrix self = { .count = 1 };

  for (; extents[self.ndim] != NULL; self.ndim++)
    {
      self.shape[self.ndim] = g_ascii_strtoll (extents[self.ndim], NULL, 10);
      self.count *= self.shape[self.ndim];
    }
  self.values = g_new (float, self.count);
  for (int64_t i = 0; i < self.count; i++)
    self.values[i] = (float) (i % 1000 - 500);
  return self;
}

void
wg_test_matrix_clear (WgTestMatrix *self)
{
  g_clear_pointer (&self->values, g_free);
}

const char *
wg_test_matrix_save (const WgTestMatrix *self, const char *name)
{
  g_autoptr (GBytes) bytes = g_bytes_new (self->values, self->count * sizeof (float));
  g_autoptr (WgStore) store = wg_store_new_bytes (bytes);
  g_autoptr (WgSource) source =
      wg_source_new (store, WG_ELEMENT_FLOAT32, self->ndim, self->shape, NULL, 0, NULL);
  const char *path = wg_test_scratch_path (name);

  g_assert_true (wg_write_npy (source, path, NULL, NULL));
  return path;
}

int
wg_test_count_pixels (const char *path, uint32_t color, int *x, int *y)
{
  cairo_surface_t *image = cairo_image_surface_create_from_png (path);
  const uint32_t *pixels = (const uint32_t *) cairo_image_surface_get_data (image);
  int stride = cairo_image_surface_get_stride (image) / (int) sizeof *pixels;
  int count = 0;

  g_assert_cmpint (cairo_surface_status (image), ==, CAIRO_STATUS_SUCCESS);
  for (int row = 0; row < cairo_image_surface_get_height (image); row++)
    for (int column = 0; column < cairo_image_surface_get_width (image); column++)
      if ((pixels[row * stride + column] | 0xFF000000u) == color)
        {
          count++;
          if (x != NULL)
            {
              *x = column;
              *y = row;
            }
        }
  cairo_surface_destroy (image);
  return count;
}
