/* Histograms as JSON. */
#include "view/wg-histogram.h"

#include <math.h>

#include "view/wg-shape.h"

const double wg_histogram_percents[WG_HISTOGRAM_PERCENTILES] = {
  0.1, 1, 5, 25, 50, 75, 95, 99, 99.9
};

json_t *
wg_histogram_to_json (const WgHistogram *self)
{
  json_t *percentiles = json_array ();

  for (int i = 0; i < WG_HISTOGRAM_PERCENTILES; i++)
    json_array_append_new (percentiles, wg_json_number (self->percentiles[i]));
  return json_pack ("{s:o, s:o, s:o, s:I, s:I, s:o, s:b, s:o}", "low", wg_json_number (self->low),
                    "high", wg_json_number (self->high), "bins",
                    wg_json_integers (self->bins, WG_HISTOGRAM_BINS), "below",
                    (json_int_t) self->below, "above", (json_int_t) self->above, "percentiles",
                    percentiles, "sampled", self->sampled, "smallest_magnitude",
                    wg_json_number (self->smallest_magnitude));
}

gboolean
wg_histogram_from_json (WgHistogram *self, const json_t *object, GError **error)
{
  const json_t *bins = json_object_get (object, "bins"),
               *percentiles = json_object_get (object, "percentiles");

  if (json_array_size (bins) != WG_HISTOGRAM_BINS)
    return wg_fail (error, WG_ERROR_FORMAT, _ ("The histogram is damaged."));

  *self = (WgHistogram){
    .low = wg_json_get_number (object, "low", NAN),
    .high = wg_json_get_number (object, "high", NAN),
    .below = wg_count_from_json (json_object_get (object, "below")),
    .above = wg_count_from_json (json_object_get (object, "above")),
    .sampled = wg_json_get_bool (object, "sampled", FALSE),
    .smallest_magnitude = wg_json_get_number (object, "smallest_magnitude", NAN),
  };
  for (int i = 0; i < WG_HISTOGRAM_BINS; i++)
    self->bins[i] = wg_count_from_json (json_array_get (bins, i));
  for (int i = 0; i < WG_HISTOGRAM_PERCENTILES; i++)
    {
      const json_t *value = json_array_get (percentiles, i);

      self->percentiles[i] = json_is_number (value) ? json_number_value (value) : NAN;
    }
  return TRUE;
}
