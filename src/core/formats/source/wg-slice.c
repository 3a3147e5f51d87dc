/* Parses slices and resolves them by Python's rules. */
#include "formats/source/wg-slice.h"

/* Bounds are clamped to this. It is larger than any extent, and adding an extent to it cannot
 * overflow. */
#define FAR ((int64_t) 1 << 61)

/* Leaves @value alone if @text is blank. */
static gboolean
parse_bound (char *text, int64_t *value)
{
  char *end;

  if (*g_strstrip (text) == '\0')
    return TRUE;

  int64_t parsed = g_ascii_strtoll (text, &end, 10);
  *value = CLAMP (parsed, -FAR, FAR);
  return *end == '\0';
}

static int64_t
clamp_bound (int64_t bound, int64_t extent, int64_t step)
{
  if (bound < 0)
    bound += extent;
  return step > 0 ? CLAMP (bound, 0, extent) : CLAMP (bound, -1, extent - 1);
}

static gboolean
parse_axis (const char *text, int axis, int64_t extent, WgSliceAxis *result, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 3);
  guint n_parts = g_strv_length (parts);
  int64_t step = 1;
  gboolean valid = n_parts > 0 && (n_parts < 3 || parse_bound (parts[2], &step));
  int64_t start = step > 0 ? 0 : FAR;
  int64_t stop = step > 0 ? FAR : G_MININT64 + 1;

  if (!valid || !parse_bound (parts[0], &start) || (n_parts > 1 && !parse_bound (parts[1], &stop)))
    {
      g_autofree char *shown = g_utf8_make_valid (text, MIN (strlen (text), 60));

      return wg_fail (error, WG_ERROR_USAGE,
                      _ ("“%s” is neither an index nor a range. A slice looks like “3, :, 10:20”."),
                      shown);
    }
  if (step == 0)
    return wg_fail (error, WG_ERROR_USAGE, _ ("A slice's step cannot be zero."));

  if (n_parts == 1)
    {
      if (start < -extent || start >= extent)
        return wg_fail (error, WG_ERROR_INDEX,
                        _ ("Index %s is out of range for axis %d, whose size is %lld."), text, axis,
                        (long long) extent);
      *result = (WgSliceAxis){
        .start = start < 0 ? start + extent : start, .count = 1, .step = 1, .dropped = TRUE
      };
      return TRUE;
    }

  start = clamp_bound (start, extent, step);
  stop = clamp_bound (stop, extent, step);
  int64_t distance = step > 0 ? stop - start : start - stop;
  *result = (WgSliceAxis){ .start = MAX (start, 0),
                           .count = distance > 0 ? (distance - 1) / ABS (step) + 1 : 0,
                           .step = step };
  return TRUE;
}

static gboolean
is_ellipsis (const char *text)
{
  return g_str_equal (text, "...") || g_str_equal (text, "…");
}

/* The stripped terms, without enclosing brackets or a trailing comma. */
static GStrv
split_terms (const char *text)
{
  g_autofree char *copy = g_strstrip (g_strdup (text != NULL ? text : ""));
  size_t length = strlen (copy);

  if (length >= 2
      && ((copy[0] == '[' && copy[length - 1] == ']')
          || (copy[0] == '(' && copy[length - 1] == ')')))
    {
      copy[0] = ' ';
      copy[length - 1] = ' ';
    }

  /* Leave room for an ellipsis, a trailing comma and one term too many, which is then refused. */
  GStrv terms = g_strsplit (copy, ",", WG_MAX_RANK + 3);
  guint n_terms = g_strv_length (terms);

  for (guint i = 0; i < n_terms; i++)
    g_strstrip (terms[i]);
  if (n_terms > 0 && *terms[n_terms - 1] == '\0')
    g_clear_pointer (&terms[n_terms - 1], g_free);
  return terms;
}

gboolean
wg_slice_parse (const char *text, int ndim, const int64_t *shape, WgSlice *slice, GError **error)
{
  g_auto (GStrv) terms = split_terms (text);
  int n_indices = 0;
  int n_terms = (int) g_strv_length (terms);

  for (int i = 0; i < n_terms; i++)
    n_indices += !is_ellipsis (terms[i]);
  if (n_terms - n_indices > 1)
    return wg_fail (error, WG_ERROR_USAGE, _ ("A slice can have only one “...”."));
  if (n_indices > ndim)
    return wg_fail (error, WG_ERROR_INDEX,
                    ngettext ("The slice has too many indices: the tensor has %d axis.",
                              "The slice has too many indices: the tensor has %d axes.", ndim),
                    ndim);

  slice->ndim = ndim;
  for (int axis = 0; axis < ndim; axis++)
    slice->axes[axis] = (WgSliceAxis){ .start = 0, .count = shape[axis], .step = 1 };

  int axis = 0;
  for (int i = 0; i < n_terms; i++)
    {
      if (is_ellipsis (terms[i]))
        {
          axis += ndim - n_indices;
          continue;
        }
      if (!parse_axis (terms[i], axis, shape[axis], &slice->axes[axis], error))
        return FALSE;
      axis++;
    }
  return TRUE;
}

WgSource *
wg_slice_apply (const WgSlice *slice, WgSource *source)
{
  WgSource *view = wg_source_ref (source);

  for (int i = slice->ndim - 1; i >= 0; i--)
    {
      const WgSliceAxis *axis = &slice->axes[i];
      g_autoptr (WgSource) whole = view;

      if (axis->dropped)
        view = wg_source_select (whole, i, axis->start);
      else
        view = wg_source_narrow (whole, i, axis->start, axis->count, axis->step);
    }
  return view;
}

WgSource *
wg_source_slice (WgSource *source, const char *text, GError **error)
{
  WgSlice slice;

  if (!wg_slice_parse (text, source->ndim, source->shape, &slice, error))
    return NULL;
  return wg_slice_apply (&slice, source);
}
