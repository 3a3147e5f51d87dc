/* Reads a dump that has no header, given its type and shape. */
#include "base/wg-checked.h"
#include "base/wg-text.h"
#include "formats/wg-reader.h"

gboolean
wg_raw_parse_type (const char *layout, WgElement *element, GError **error)
{
  static const char *const aliases[][2] = {
    { "float", "float32" }, { "double", "float64" }, { "half", "float16" }, { "int", "int32" },
    { "long", "int64" },    { "f16", "float16" },    { "f32", "float32" },  { "f64", "float64" },
    { "fp16", "float16" },  { "fp32", "float32" },   { "fp64", "float64" }, { "bf16", "bfloat16" },
  };
  const char *names[WG_N_ELEMENTS + 1] = { NULL };
  g_autofree char *type = g_ascii_strdown (layout, (gssize) strcspn (layout, ":"));
  const char *name = g_strstrip (type);

  for (size_t i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_str_equal (name, aliases[i][0]))
      name = aliases[i][1];
  if (wg_element_from_name (name, element))
    return TRUE;

  for (int i = 0; i < WG_N_ELEMENTS; i++)
    names[i] = wg_element_name (i);
  const char *meant = wg_text_suggest (name, names);
  g_autofree char *typed = wg_text_printable (name);
  if (meant != NULL)
    return wg_fail (error, WG_ERROR_USAGE, _ ("“%s” is not a type. Did you mean “%s”?"), typed,
                    meant);
  return wg_fail (error, WG_ERROR_USAGE,
                  _ ("“%s” is not a type. A raw layout looks like float32:1024x768."), typed);
}

/* One extent may be -1, and is then worked out from the number of @available elements. */
static gboolean
parse_shape (const char *text, int64_t available, int *ndim, int64_t *shape, GError **error)
{
  g_auto (GStrv) words = g_strsplit_set (text, "x,", WG_MAX_RANK);
  int open_axis = -1;
  int64_t count;

  for (*ndim = 0; words[*ndim] != NULL; ++*ndim)
    {
      int64_t *extent = &shape[*ndim];
      int64_t least = open_axis < 0 ? -1 : 0;

      if (!g_ascii_string_to_signed (g_strstrip (words[*ndim]), 10, least, G_MAXINT64, extent,
                                     NULL))
        return wg_fail (
            error, WG_ERROR_USAGE,
            _ ("A raw shape is sizes joined by “x”, such as 1024x768. One of them may be -1."));
      if (*extent < 0)
        {
          open_axis = *ndim;
          *extent = 1;
        }
    }
  if (open_axis >= 0 && wg_checked_count (shape, *ndim, &count) && count > 0)
    shape[open_axis] = available / count;
  return TRUE;
}

gboolean
wg_read_raw (WgFile *file, WgStore *store, const WgFileOptions *options, GError **error)
{
  g_autofree char *layout = g_ascii_strdown (options->raw, -1);
  const char *sizes = strchr (layout, ':');
  int64_t shape[WG_MAX_RANK];
  WgElement element;
  int ndim;

  if (sizes != NULL)
    sizes++;
  if (options->offset < 0)
    return wg_fail (error, WG_ERROR_USAGE, _ ("The offset cannot be negative."));
  if (!wg_raw_parse_type (layout, &element, error)
      || !wg_store_require (store, options->offset, 0, error))
    return FALSE;

  int size = wg_element_size (element);
  int64_t available = store->size - options->offset;
  if (!parse_shape (sizes != NULL && *sizes != '\0' ? sizes : "-1", available / size, &ndim, shape,
                    error))
    return FALSE;

  WgSource *source = wg_source_new (store, element, ndim, shape, NULL, options->offset, error);
  if (source == NULL)
    return FALSE;

  long long rest = available - source->count * size;
  if (rest > 0)
    wg_file_add_notice (file,
                        ngettext ("%lld byte follows the array. Check its type and shape.",
                                  "%lld bytes follow the array. Check its type and shape.", rest),
                        rest);

  g_autofree char *name = wg_file_dup_stem (file);
  return wg_file_add (file, name, source, error)
         && wg_file_add_rest (file, store, store->size - rest, error);
}
