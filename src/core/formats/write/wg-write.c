/* Writes .npy and CSV files. */
#include "formats/write/wg-write.h"

#include "base/wg-saver.h"
#include "base/wg-text.h"
#include "formats/source/wg-digest.h"

#define NPY_ALIGNMENT 64

/* The magic, the version, and two bytes for the length of the rest of the header. */
#define NPY_PREFIX "\x93NUMPY\1\0\0\0"
#define NPY_PREFIX_LENGTH 10

typedef struct
{
  WgWriteFunc write;
  void *user_data;
} Sink;

/* The type in which NumPy can hold @element. */
static WgElement
numpy_element (WgElement element)
{
  if (element == WG_ELEMENT_COMPLEX32)
    return WG_ELEMENT_COMPLEX64;
  if (element == WG_ELEMENT_BFLOAT16
      || (wg_element_kind (element) == WG_KIND_FLOAT && wg_element_size (element) == 1))
    return WG_ELEMENT_FLOAT32;
  return element;
}

GString *
wg_write_npy_header (const WgSource *source)
{
  static const char kinds[] = { [WG_KIND_BOOL] = 'b',
                                [WG_KIND_UNSIGNED] = 'u',
                                [WG_KIND_SIGNED] = 'i',
                                [WG_KIND_FLOAT] = 'f',
                                [WG_KIND_COMPLEX] = 'c' };
  WgElement element = numpy_element (source->element);
  int size = wg_element_size (element);
  const char *host_order = G_BYTE_ORDER == G_LITTLE_ENDIAN ? "<" : ">";
  const char *order = size == 1 ? "|" : host_order;
  GString *header = g_string_new_len (NPY_PREFIX, NPY_PREFIX_LENGTH);

  g_string_append_printf (header, "{'descr': '%s%c%d', 'fortran_order': False, 'shape': (", order,
                          kinds[wg_element_kind (element)], size);
  for (int i = 0; i < source->ndim; i++)
    g_string_append_printf (header, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", source->shape[i]);
  g_string_append (header, source->ndim == 1 ? ",), }" : "), }");
  while ((header->len + 1) % NPY_ALIGNMENT != 0)
    g_string_append_c (header, ' ');
  g_string_append_c (header, '\n');

  uint16_t length = GUINT16_TO_LE (header->len - NPY_PREFIX_LENGTH);
  memcpy (header->str + NPY_PREFIX_LENGTH - sizeof length, &length, sizeof length);
  return header;
}

static gboolean
write_npy_run (const Sink *sink, WgSource *source, int64_t count, void *raw, GError **error)
{
  WgElement element = numpy_element (source->element);
  int64_t bytes = count * wg_element_size (element);

  if (element == source->element)
    return sink->write (sink->user_data, raw, bytes, error);

  g_autofree float *widened = g_malloc (bytes);
  wg_element_to_floats (wg_element_part (source->element), raw, bytes / (int64_t) sizeof *widened,
                        widened);
  return sink->write (sink->user_data, widened, bytes, error);
}

/* A table is read as float64, so float32's shortest text would come back as another number. */
static char *
format_cell (WgElement element, const void *raw)
{
  if (element == WG_ELEMENT_FLOAT32)
    return wg_element_format (WG_ELEMENT_FLOAT64, &(double){ *(const float *) raw });
  return wg_element_format (element == WG_ELEMENT_BOOL ? WG_ELEMENT_UINT8 : element, raw);
}

static gboolean
write_csv_run (const Sink *sink, WgSource *source, int64_t first, int64_t count, void *raw,
               GError **error)
{
  int64_t columns = source->ndim < 2 ? 1 : source->shape[source->ndim - 1];
  int size = wg_element_size (source->element);
  g_autoptr (GString) text = g_string_new (NULL);

  for (int64_t i = 0; i < count; i++)
    {
      g_autofree char *cell = format_cell (source->element, (char *) raw + i * size);

      g_string_append (text, cell);
      g_string_append_c (text, (first + i + 1) % columns == 0 ? '\n' : ',');
    }
  return sink->write (sink->user_data, text->str, text->len, error);
}

gboolean
wg_write_pieces (WgSource *source, gboolean as_csv, WgWriteFunc func, void *user_data,
                 const WgProgress *progress, GError **error)
{
  g_autoptr (GString) header = as_csv ? NULL : wg_write_npy_header (source);
  int64_t run = MIN (source->count, wg_source_get_run (source));
  g_autofree void *raw = g_malloc (run * wg_element_size (source->element));
  const Sink sink = { .write = func, .user_data = user_data };
  WgDigest digest = { 0 };

  if (header != NULL && !func (user_data, header->str, header->len, error))
    return FALSE;
  for (int64_t first = 0; first < source->count; first += run)
    {
      int64_t count = MIN (run, source->count - first);

      if (!wg_progress_report (progress, (double) first / source->count, error)
          || !wg_source_read_raw (source, first, count, raw, error))
        return FALSE;

      gboolean is_written;
      if (as_csv)
        is_written = write_csv_run (&sink, source, first, count, raw, error);
      else
        is_written = write_npy_run (&sink, source, count, raw, error);
      if (!is_written)
        return FALSE;
      wg_digest_add (&digest, raw, count * wg_element_size (source->element));
    }
  return wg_digest_confirm (&digest, source, run, progress, error);
}

static gboolean
write_to_saver (void *saver, const void *data, size_t length, GError **error)
{
  return wg_saver_write (saver, data, length, error);
}

static gboolean
write_file (WgSource *source, gboolean as_csv, const char *path, const WgProgress *progress,
            GError **error)
{
  g_autoptr (WgSaver) saver = wg_saver_new (path, error);

  return saver != NULL && wg_write_pieces (source, as_csv, write_to_saver, saver, progress, error)
         && wg_saver_commit (saver, error);
}

gboolean
wg_write_npy (WgSource *source, const char *path, const WgProgress *progress, GError **error)
{
  return write_file (source, FALSE, path, progress, error);
}

gboolean
wg_write_source (WgSource *source, const char *path, const WgProgress *progress, GError **error)
{
  if (wg_text_has_extension (path, ".npy"))
    return wg_write_npy (source, path, progress, error);
  if (wg_text_has_extension (path, ".csv"))
    return write_file (source, TRUE, path, progress, error);
  return wg_fail (error, WG_ERROR_USAGE, _ ("The output's name must end in .npy or .csv."));
}
