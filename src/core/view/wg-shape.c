/* Positions as text and as JSON. */
#include "view/wg-shape.h"

#include "base/wg-checked.h"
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

int64_t
wg_position_from_json (const int64_t *shape, int ndim, const json_t *object, const char *key)
{
  int64_t index[WG_MAX_RANK], count;

  if (wg_json_get_integers (object, key, index, WG_MAX_RANK) != ndim
      || !wg_checked_count (shape, ndim, &count))
    return -1;
  for (int axis = 0; axis < ndim; axis++)
    if (index[axis] < 0 || index[axis] >= shape[axis])
      return -1;
  return wg_shape_ravel (shape, ndim, index);
}

int64_t
wg_count_from_json (const json_t *value)
{
  int64_t count = json_integer_value (value);

  return CLAMP (count, 0, (int64_t) 1 << 54);
}
