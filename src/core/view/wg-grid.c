/* An area of a view, reduced to cells. */
#include "view/wg-grid.h"

#include <math.h>

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

static const char *const reduction_names[WG_N_REDUCTIONS] = { "magnitude", "mean", "min", "max" };

const char *
wg_reduction_get_name (WgReduction reduction)
{
  return reduction_names[reduction];
}

gboolean
wg_reduction_from_name (const char *name, WgReduction *reduction)
{
  for (int i = 0; i < WG_N_REDUCTIONS; i++)
    if (g_strcmp0 (name, reduction_names[i]) == 0)
      {
        *reduction = i;
        return TRUE;
      }
  return FALSE;
}

WgGrid *
wg_grid_new (const WgArea *area, int columns, int rows, gboolean is_line)
{
  WgGrid *self = g_atomic_rc_box_new (WgGrid);

  *self = (WgGrid){
    .area = *area, .columns = columns, .rows = rows, .min = NAN, .max = NAN, .unit = 1
  };
  self->values = g_new0 (float, wg_grid_get_size (self));
  self->lows = is_line ? g_new0 (float, wg_grid_get_size (self)) : NULL;
  self->flags = g_new0 (uint8_t, wg_grid_get_size (self));
  return self;
}

WgGrid *
wg_grid_ref (WgGrid *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (void *data)
{
  WgGrid *self = data;

  g_free (self->values);
  g_free (self->lows);
  g_free (self->flags);
  g_strfreev (self->labels);
}

void
wg_grid_unref (WgGrid *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

unsigned
wg_grid_get_flags (const WgGrid *self)
{
  int64_t size = wg_grid_get_size (self);
  uint8_t flags = 0;

  for (int64_t i = 0; i < size; i++)
    flags |= self->flags[i];
  return flags;
}

json_t *
wg_grid_encode (const WgGrid *self, GBytes **payload)
{
  size_t size = wg_grid_get_size (self);
  GByteArray *bytes = g_byte_array_sized_new (size * (sizeof (float) + 1));
  json_t *json = json_pack ("{so si si sb so so sf sf}", "area", wg_area_to_json (&self->area),
                            "columns", self->columns, "rows", self->rows, "line",
                            self->lows != NULL, "min", wg_json_number (self->min), "max",
                            wg_json_number (self->max), "origin", self->origin, "unit", self->unit);

  g_byte_array_append (bytes, (const guint8 *) self->values, size * sizeof (float));
  if (self->lows != NULL)
    g_byte_array_append (bytes, (const guint8 *) self->lows, size * sizeof (float));
  g_byte_array_append (bytes, self->flags, size);
  *payload = g_byte_array_free_to_bytes (bytes);

  if (self->labels != NULL)
    {
      g_autofree char *joined = g_strjoinv ("|", self->labels);

      json_object_set_new (json, "labels", wg_json_text (joined));
    }
  return json;
}

static char **
decode_labels (const char *joined, size_t size)
{
  g_auto (GStrv) labels = NULL;

  if (joined == NULL || size > WG_GRID_MAX_LABELS)
    return NULL;
  labels = g_strsplit (joined, "|", WG_GRID_MAX_LABELS);
  return g_strv_length (labels) == size ? g_steal_pointer (&labels) : NULL;
}

WgGrid *
wg_grid_decode (const json_t *json, GBytes *payload, GError **error)
{
  int64_t columns = wg_json_get_int (json, "columns", 0), rows = wg_json_get_int (json, "rows", 0);
  gboolean is_line = wg_json_get_bool (json, "line", FALSE);
  size_t length = 0, size;
  const char *data = payload != NULL ? g_bytes_get_data (payload, &length) : NULL;
  WgGrid *self;
  WgArea area;

  if (!wg_area_from_json (&area, json_object_get (json, "area"), error))
    return NULL;
  if (data == NULL || columns < 1 || rows < 1 || columns > WG_GRID_MAX_CELLS / rows
      || columns > area.width || rows > area.height || (is_line && rows != 1)
      || length != (size_t) (columns * rows) * (sizeof (float) * (is_line ? 2 : 1) + 1))
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("The picture’s data are malformed."));

  self = wg_grid_new (&area, columns, rows, is_line);
  size = wg_grid_get_size (self);
  self->min = wg_json_get_number (json, "min", NAN);
  self->max = wg_json_get_number (json, "max", NAN);
  self->origin = wg_json_get_number (json, "origin", 0);
  self->unit = wg_json_get_number (json, "unit", 1);
  memcpy (self->values, data, size * sizeof (float));
  if (is_line)
    memcpy (self->lows, data + size * sizeof (float), size * sizeof (float));
  memcpy (self->flags, data + length - size, size);
  self->labels = decode_labels (wg_json_get_text (json, "labels", NULL), size);
  return self;
}
