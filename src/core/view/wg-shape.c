/* Positions as text and as JSON. */
#include "view/wg-shape.h"

#include "base/wg-format.h"

gboolean
wg_shape_equal (const int64_t *a, int a_ndim, const int64_t *b, int b_ndim)
{
  return a_ndim == b_ndim && (a_ndim == 0 || memcmp (a, b, a_ndim * sizeof *a) == 0);
}

char *
wg_position_format (const int64_t *shape, int ndim, int64_t position)
{
  int64_t index[WG_MAX_RANK] = { 0 };

  wg_shape_unravel (shape, ndim, position, index);
  return wg_format_integers (index, ndim);
}

json_t *
wg_position_to_json (const int64_t *shape, int ndim, int64_t position)
{
  int64_t index[WG_MAX_RANK] = { 0 };

  if (position < 0)
    return json_null ();
  wg_shape_unravel (shape, ndim, position, index);
  return wg_json_integers (index, ndim);
}
