/* A measurement as JSON and as a row of CSV. */
#include "results/wg-measurement-fields.h"

#include <math.h>

#include "base/wg-format.h"
#include "base/wg-text.h"

/* Far outside any real timing, and close enough to 1 that ratios and rates stay finite. */
#define LEAST_REAL 1e-30
#define MOST_REAL 1e30

static const char *const span_names[WG_N_SPAN_KINDS] = { "upload", "kernel", "download" };

/* No clock is better than six digits, and short lines keep a fleet's files quick to read. */
static double
rounded (double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  return g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, "%.6g", value), NULL);
}

/* Gives NULL where the member does not apply. */
static json_t *
member_to_json (const WgMeasurement *self, const WgMember *member)
{
  if ((member->flags & WG_MEMBER_TIMED) && self->status != WG_STATUS_OK)
    return NULL;
  if (member->kind == WG_MEMBER_TEXT)
    {
      const char *text = WG_MEMBER (const char *, self, member);

      return *text != '\0' ? wg_json_text (text) : NULL;
    }
  if (member->kind == WG_MEMBER_COUNT)
    {
      int64_t count = WG_MEMBER (int64_t, self, member);
      gboolean keeps_zero = self->verified && (member->flags & WG_MEMBER_MAY_BE_ZERO);

      return count != 0 || keeps_zero ? json_integer (count) : NULL;
    }

  double value = WG_MEMBER (double, self, member);

  if (isnan (value))
    return NULL;
  return wg_json_number (member->flags & WG_MEMBER_EXACT ? value : rounded (value));
}

static void
add_times (json_t *json, const char *key, const GArray *times)
{
  if (times == NULL)
    return;

  json_t *array = json_array ();

  for (guint i = 0; i < times->len; i++)
    json_array_append_new (array, wg_json_number (rounded (g_array_index (times, double, i))));
  json_object_set_new (json, key, array);
}

static void
add_arrays (const WgMeasurement *self, json_t *json)
{
  add_times (json, "samples", self->samples);
  add_times (json, "round_seconds", self->round_seconds);
  if (self->timeline != NULL)
    {
      json_t *timeline = json_array ();

      for (guint i = 0; i < self->timeline->len; i++)
        {
          const WgStreamSpan *span = &g_array_index (self->timeline, WgStreamSpan, i);

          json_array_append_new (timeline, json_pack ("{sssisoso}", "kind", span_names[span->kind],
                                                      "stream", span->stream, "start",
                                                      wg_json_number (rounded (span->start)), "end",
                                                      wg_json_number (rounded (span->end))));
        }
      json_object_set_new (json, "timeline", timeline);
    }
}

/* A failed point is written as refused, with a flag. Version 1 of the format has no other status
 * for it, and a reader refuses a status that it does not know. */
static void
add_status (WgStatus status, json_t *json)
{
  gboolean failed = status == WG_STATUS_FAILED;

  json_object_set_new (json, "status",
                       json_string (wg_status_get_name (failed ? WG_STATUS_REFUSED : status)));
  if (failed)
    json_object_set_new (json, "failed", json_true ());
}

json_t *
wg_measurement_to_json (const WgMeasurement *self)
{
  json_t *json = json_pack ("{ss}", "type", "measurement");

  for (const WgMember *member = wg_measurement_members; member->key != NULL; member++)
    {
      if (member->flags & WG_MEMBER_OF_DEVICE_TYPE)
        {
          wg_device_type_write ((WgDeviceType){ .kind = self->kind, .backend = self->backend },
                                json);
          continue;
        }

      json_t *value = member_to_json (self, member);

      if (value != NULL)
        json_object_set_new (json, member->key, value);
      if (!(member->flags & WG_MEMBER_BEFORE_STATUS))
        continue;
      if (!wg_extent_is_square (self->extent))
        json_object_set_new (
            json, "shape",
            wg_json_integers ((int64_t[]){ self->extent.m, self->extent.n, self->extent.k }, 3));
      add_status (self->status, json);
    }
  if (self->provisional)
    json_object_set_new (json, "provisional", json_true ());
  if (!self->verified && self->status == WG_STATUS_OK)
    json_object_set_new (json, "verified", json_false ());
  if (self->status == WG_STATUS_OK)
    add_arrays (self, json);
  return json;
}

static gboolean
is_plausible (double value)
{
  return value >= LEAST_REAL && value <= MOST_REAL;
}

static void
read_member (WgMeasurement *self, const WgMember *member, const json_t *json)
{
  if (member->flags & WG_MEMBER_OF_DEVICE_TYPE)
    wg_measurement_set_device_type (self, wg_device_type_read (json, self->device));
  else if (member->kind == WG_MEMBER_TEXT)
    wg_measurement_set_text (&WG_MEMBER (const char *, self, member),
                             wg_json_get_text (json, member->key, NULL));
  else if (member->kind == WG_MEMBER_COUNT)
    {
      int64_t count = wg_json_get_int (json, member->key, 0);

      WG_MEMBER (int64_t, self, member) = MAX (count, 0);
    }
  else
    {
      double value = wg_json_get_number (json, member->key, NAN);
      gboolean must_be_positive = (member->flags & (WG_MEMBER_TIMED | WG_MEMBER_POSITIVE)) != 0;

      WG_MEMBER (double, self, member) = must_be_positive && !is_plausible (value) ? NAN : value;
    }
}

/* Hands a list of times to @take, unless there is none. */
static gboolean
read_times (WgMeasurement *self, const json_t *array, void (*take) (WgMeasurement *, GArray *),
            GError **error)
{
  size_t count = json_array_size (array);

  if (count == 0)
    return TRUE;
  if (count > WG_MAX_SAMPLES)
    return wg_fail (error, WG_ERROR_LIMIT, _ ("A measurement may have at most %d samples."),
                    WG_MAX_SAMPLES);

  g_autoptr (GArray) times = g_array_sized_new (FALSE, FALSE, sizeof (double), (guint) count);

  for (size_t i = 0; i < count; i++)
    {
      double time = json_number_value (json_array_get (array, i));

      if (!is_plausible (time))
        return wg_fail (error, WG_ERROR_FORMAT, _ ("A measurement has no valid time."));
      g_array_append_val (times, time);
    }
  take (self, g_steal_pointer (&times));
  return TRUE;
}

static void
read_timeline (WgMeasurement *self, const json_t *array)
{
  for (size_t i = 0; i < MIN (json_array_size (array), WG_MAX_SPANS); i++)
    {
      const json_t *json = json_array_get (array, i);
      int64_t stream = wg_json_get_int (json, "stream", -1);
      WgStreamSpan span = { .start = wg_json_get_number (json, "start", NAN),
                            .end = wg_json_get_number (json, "end", NAN) };
      int kind = 0;

      while (kind < WG_N_SPAN_KINDS
             && !g_str_equal (span_names[kind], wg_json_get_text (json, "kind", "")))
        kind++;
      if (kind == WG_N_SPAN_KINDS || stream < 0 || stream >= WG_MAX_SPAN_STREAMS
          || !(span.start >= 0 && span.end >= span.start && is_plausible (span.end)))
        continue;
      span.kind = (WgSpanKind) kind;
      span.stream = (int) stream;
      if (self->timeline == NULL)
        self->timeline = g_array_new (FALSE, FALSE, sizeof (WgStreamSpan));
      g_array_append_val (self->timeline, span);
    }
}

static gboolean
read_extent (WgMeasurement *self, const json_t *json)
{
  int64_t shape[3];

  self->extent = wg_extent_square (self->size);
  if (wg_json_get_integers (json, "shape", shape, 3) == 3)
    self->extent = (WgExtent){ .m = shape[0], .n = shape[1], .k = shape[2] };
  return MIN (MIN (self->extent.m, self->extent.n), MIN (self->extent.k, self->size)) >= 1
         && MAX (MAX (self->extent.m, self->extent.n), MAX (self->extent.k, self->size))
                <= WG_MAX_SIDE;
}

WgMeasurement *
wg_measurement_from_json (const json_t *json, GError **error)
{
  g_autoptr (WgMeasurement) self = wg_measurement_new ();

  if (!wg_status_from_name (wg_json_get_text (json, "status", NULL), &self->status))
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("A measurement has no known status."));
  if (self->status == WG_STATUS_REFUSED && wg_json_get_bool (json, "failed", FALSE))
    self->status = WG_STATUS_FAILED;
  for (const WgMember *member = wg_measurement_members; member->key != NULL; member++)
    if (!(member->flags & WG_MEMBER_TIMED) || self->status == WG_STATUS_OK)
      read_member (self, member, json);
  if (!read_extent (self, json))
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("A measurement has no valid size."));
  self->size = wg_extent_get_size (self->extent);
  self->provisional = wg_json_get_bool (json, "provisional", FALSE);
  self->verified = wg_json_get_bool (json, "verified", self->status <= WG_STATUS_WRONG);
  if (self->status != WG_STATUS_OK)
    return g_steal_pointer (&self);

  gboolean has_time = !isnan (self->seconds);

  if (!read_times (self, json_object_get (json, "samples"), wg_measurement_take_samples, error)
      || !read_times (self, json_object_get (json, "round_seconds"), wg_measurement_take_rounds,
                      error))
    return NULL;
  if (!has_time)
    return wg_fail_null (error, WG_ERROR_FORMAT, _ ("A measurement has no valid time."));
  read_timeline (self, json_object_get (json, "timeline"));
  wg_measurement_derive_rates (self);
  return g_steal_pointer (&self);
}

void
wg_measurement_append_csv_header (GString *text)
{
  for (const WgMember *member = wg_measurement_members; member->key != NULL; member++)
    {
      if (member->flags & WG_MEMBER_OF_DEVICE_TYPE)
        continue;
      g_string_append_printf (text, "%s,", member->key);
      if (member->flags & WG_MEMBER_BEFORE_STATUS)
        g_string_append (text, "shape,status,");
    }
  g_string_append (text, "host\n");
}

static void
append_csv_value (GString *text, const json_t *value)
{
  if (json_is_string (value))
    wg_text_append_csv (text, json_string_value (value));
  else if (json_is_number (value))
    {
      g_autofree char *number = wg_json_to_line (value);

      g_string_append (text, number);
    }
  g_string_append_c (text, ',');
}

void
wg_measurement_append_csv (const WgMeasurement *self, const char *host, GString *text)
{
  for (const WgMember *member = wg_measurement_members; member->key != NULL; member++)
    {
      if (member->flags & WG_MEMBER_OF_DEVICE_TYPE)
        continue;

      g_autoptr (json_t) value = member_to_json (self, member);

      append_csv_value (text, value);
      if (!(member->flags & WG_MEMBER_BEFORE_STATUS))
        continue;
      if (!wg_extent_is_square (self->extent))
        g_string_append_printf (text, "%lldx%lldx%lld", (long long) self->extent.m,
                                (long long) self->extent.n, (long long) self->extent.k);
      g_string_append_printf (text, ",%s,", wg_status_get_name (self->status));
    }
  wg_text_append_csv (text, host);
  g_string_append_c (text, '\n');
}
