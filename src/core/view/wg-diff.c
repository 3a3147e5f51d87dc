/* Differences as JSON and as words. */
#include "view/wg-diff.h"

#include <math.h>

#include "base/wg-format.h"

const char *const wg_diff_status_names[] = {
  [WG_DIFF_MISMATCH] = "mismatch",         [WG_DIFF_SHAPE] = "shape",
  [WG_DIFF_ONLY_IN_FILE] = "only_in_file", [WG_DIFF_ONLY_IN_REFERENCE] = "only_in_reference",
  [WG_DIFF_UNSUPPORTED] = "unsupported",   [WG_DIFF_MATCH] = "match",
};

const char *const wg_error_view_names[] = {
  [WG_ERROR_VIEW_SIGNED] = "signed",
  [WG_ERROR_VIEW_ABSOLUTE] = "absolute",
  [WG_ERROR_VIEW_RELATIVE] = "relative",
  [WG_ERROR_VIEW_MISMATCHES] = "mismatches",
};

WgDiff *
wg_diff_new (const char *name, int ndim, const int64_t *shape)
{
  WgDiff *self = g_new0 (WgDiff, 1);

  self->name = g_strdup (name);
  self->reference_name = g_strdup (name);
  self->status = WG_DIFF_UNSUPPORTED;
  self->ndim = ndim;
  self->shape = g_memdup2 (shape, ndim * sizeof *shape);
  self->worst_at = -1;
  return self;
}

void
wg_diff_free (WgDiff *self)
{
  g_free (self->name);
  g_free (self->reference_name);
  g_free (self->summary);
  g_free (self->dtype);
  g_free (self->reference_dtype);
  g_free (self->shape);
  g_free (self->worst_value);
  g_free (self->worst_reference);
  g_free (self->bounds);
  g_free (self);
}

gboolean
wg_diff_has_errors (const WgDiff *self)
{
  for (int bin = 0; bin < WG_DIFF_BINS; bin++)
    if (self->errors[bin] > 0)
      return TRUE;
  return self->status == WG_DIFF_MATCH;
}

char *
wg_tolerance_describe (const WgTolerance *self)
{
  g_autofree char *rtol = wg_format_significant (self->rtol, 6);
  g_autofree char *atol = wg_format_significant (self->atol, 6);

  if (self->by_block)
    return g_strdup_printf (_ ("rtol %s, atol by quantised block"), rtol);
  return g_strdup_printf ("rtol %s, atol %s", rtol, atol);
}

char *
wg_diff_describe_bin (int bin)
{
  int decade = WG_DIFF_FIRST_DECADE + bin - 1;

  if (bin == 0)
    return g_strdup ("0");
  if (bin == 1)
    return g_strdup_printf ("< 1e%+03d", decade + 1);
  if (bin == WG_DIFF_BINS - 1)
    return g_strdup_printf ("≥ 1e%+03d", decade);
  return g_strdup_printf (_ ("1e%+03d to 1e%+03d"), decade, decade + 1);
}

/* Three digits that still pass when they are typed back in. */
static char *
format_rounded_up (double value)
{
  g_autofree char *nearest = wg_format_significant (value, 3);
  double shown = g_ascii_strtod (nearest, NULL);

  if (shown >= value)
    return g_steal_pointer (&nearest);
  return wg_format_significant (shown + pow (10, floor (log10 (shown)) - 2), 3);
}

char *
wg_diff_describe_passing (const WgDiff *self)
{
  if (!isfinite (self->passing_atol))
    return g_strdup (_ ("No tolerance would pass."));

  g_autofree char *atol = format_rounded_up (self->passing_atol);
  if (!isfinite (self->passing_rtol))
    return g_strdup_printf (_ ("It would pass with atol %s."), atol);

  g_autofree char *rtol = format_rounded_up (self->passing_rtol);
  return g_strdup_printf (_ ("It would pass with atol %s, or else with rtol %s."), atol, rtol);
}

int
wg_diff_order (const void *a, const void *b)
{
  const WgDiff *x = *(WgDiff *const *) a, *y = *(WgDiff *const *) b;

  if (x->status != y->status)
    return x->status < y->status ? -1 : 1;
  if (x->is_text != y->is_text)
    return x->is_text ? 1 : -1;
  if (x->nonfinite_mismatches != y->nonfinite_mismatches)
    return x->nonfinite_mismatches > y->nonfinite_mismatches ? -1 : 1;
  if (x->max_abs_error != y->max_abs_error)
    return x->max_abs_error > y->max_abs_error ? -1 : 1;
  return (x->mismatches < y->mismatches) - (x->mismatches > y->mismatches);
}

static json_t *
bounds_to_json (const WgDiff *self)
{
  json_t *bounds = self->bounds != NULL ? json_array () : json_null ();

  for (int axis = 0; self->bounds != NULL && axis < self->ndim; axis++)
    json_array_append_new (bounds, wg_json_integers (self->bounds + 2 * axis, 2));
  return bounds;
}

json_t *
wg_diff_to_json (const WgDiff *self)
{
  gboolean compared = wg_diff_was_compared (self);
  gboolean has_errors = wg_diff_has_errors (self);
  json_t *object =
      json_pack ("{s:o, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b}", "name",
                 wg_json_text (self->name), "status", wg_diff_status_names[self->status],
                 "mismatches", compared ? json_integer (self->mismatches) : json_null (),
                 "max_abs_error", wg_json_number (has_errors ? self->max_abs_error : NAN),
                 "worst_index", wg_position_to_json (self->shape, self->ndim, self->worst_at),
                 "bounds", bounds_to_json (self), "summary", wg_json_text (self->summary),
                 "reference_name", wg_json_text (self->reference_name), "shape",
                 wg_json_integers (self->shape, self->ndim), "transposed", self->transposed);

  if (self->status == WG_DIFF_UNSUPPORTED)
    json_object_set_new (object, "unsupported", wg_json_text (self->summary));
  if (self->is_text)
    json_object_set_new (object, "text", json_true ());
  json_object_set_new (object, "dtype", wg_json_text (self->dtype));
  json_object_set_new (object, "reference_dtype", wg_json_text (self->reference_dtype));
  if (compared)
    json_object_set_new (object, "by_block", json_boolean (self->tolerance.by_block));
  if (compared)
    json_object_update_new (
        object,
        json_pack ("{s:I, s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:o, s:o, s:o}", "count",
                   (json_int_t) self->count, "nonfinite_mismatches",
                   (json_int_t) self->nonfinite_mismatches, "worst_value",
                   wg_json_text (self->worst_value), "worst_reference",
                   wg_json_text (self->worst_reference), "max_rel_error",
                   wg_json_number (has_errors ? self->max_rel_error : NAN), "relative_l2",
                   wg_json_number (self->relative_l2), "rtol",
                   wg_json_number (self->tolerance.rtol), "atol",
                   wg_json_number (self->tolerance.atol), "equal_nan", self->tolerance.equal_nan,
                   "passing_rtol", wg_json_number (self->passing_rtol), "passing_atol",
                   wg_json_number (self->passing_atol), "error_decades",
                   wg_json_integers (self->errors, WG_DIFF_BINS)));
  return object;
}
