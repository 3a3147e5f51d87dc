/* Reads back the CSV that Warpglass writes. Its columns are the members of a measurement. */
#include <math.h>

#include "results/timings/wg-timings-row.h"
#include "results/wg-measurement-fields.h"

static const WgMember *
find_member (const char *key)
{
  for (const WgMember *member = wg_measurement_members; member->key != NULL; member++)
    if (g_str_equal (member->key, key))
      return member;
  return NULL;
}

/* The export puts an apostrophe before text that a spreadsheet would take for a formula. */
static const char *
skip_apostrophe (const char *cell)
{
  if (cell[0] != '\'')
    return cell;

  char first = cell[1 + strspn (cell + 1, " ")];
  return first != '\0' && strchr ("=+-@", first) != NULL ? cell + 1 : cell;
}

static json_t *
read_cell (const WgTimingsRow *self, const char *name, const char *cell, GError **error)
{
  const WgMember *member = find_member (name);
  WgExtent whole;
  double value;

  if (member == NULL || member->kind == WG_MEMBER_TEXT)
    return wg_json_text (skip_apostrophe (cell));
  if (member->kind == WG_MEMBER_COUNT && wg_timings_row_parse_size (self, cell, &whole, NULL))
    return json_integer (whole.m);
  if (!wg_timings_row_parse_number (self, cell, &value))
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("“%s” under “%s” is not a number."), cell,
                         name);
  if (member->kind == WG_MEMBER_COUNT && fabs (value) < 0x1p63)
    return json_integer ((json_int_t) value);
  return wg_json_number (value);
}

WgMeasurement *
wg_timings_row_read_export (const WgTimingsRow *self, GError **error)
{
  g_autoptr (json_t) json = json_pack ("{sb}", "verified", FALSE);
  const char *shape = wg_timings_row_get (self, self->header->chosen[WG_ROLE_SHAPE]);
  const char *size = wg_timings_row_get (self, self->header->chosen[WG_ROLE_SIDE]);
  WgExtent extent;

  if (!wg_timings_row_parse_size (self, *shape != '\0' ? shape : size, &extent, error))
    return NULL;
  for (guint i = 0; i < self->header->columns->len; i++)
    {
      const char *name = wg_timings_header_get (self->header, i)->name;
      const char *cell = wg_timings_row_get (self, (int) i);

      if (*cell == '\0' || g_str_equal (name, "verified"))
        continue;

      json_t *value = read_cell (self, name, cell, error);
      if (value == NULL)
        return NULL;
      json_object_set_new (json, name, value);
    }
  json_object_set_new (json, "size", json_integer (wg_extent_get_size (extent)));
  json_object_set_new (json, "shape",
                       wg_json_integers ((int64_t[]){ extent.m, extent.n, extent.k }, 3));
  return wg_measurement_from_json (json, error);
}
