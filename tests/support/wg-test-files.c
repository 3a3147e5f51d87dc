/* Sources and files for the tests of readers and scans. */
#include "support/wg-test-files.h"

#include "backend/wg-half.h"

#include "base/wg-checked.h"

static WgStore *
copy_to_store (const void *data, size_t length)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, length);

  return wg_store_new_bytes (bytes);
}

WgSource *
wg_test_source_new (WgElement element, int ndim, const int64_t *shape, const void *data)
{
  int64_t count = 0;

  g_assert_true (wg_checked_count (shape, ndim, &count));

  g_autoptr (WgStore) store = copy_to_store (data, count * wg_element_size (element));
  return wg_source_new (store, element, ndim, shape, NULL, 0, NULL);
}

WgSource *
wg_test_source_round (WgElement element, int64_t count, const float *values)
{
  g_autofree uint16_t *halves = g_new (uint16_t, count);

  if (element == WG_ELEMENT_FLOAT32)
    return wg_test_source_new (element, 1, &count, values);
  for (int64_t i = 0; i < count; i++)
    halves[i] = element == WG_ELEMENT_FLOAT16 ? wg_float_to_float16 (values[i])
                                              : wg_float_to_bfloat16 (values[i]);
  return wg_test_source_new (element, 1, &count, halves);
}

double *
wg_test_source_read (WgSource *source)
{
  g_autoptr (GError) error = NULL;
  double *values = g_new (double, source->count + 1);

  wg_source_read_doubles (source, 0, source->count, values, &error);
  g_assert_no_error (error);
  return values;
}

WgFile *
wg_test_file_parse (const void *data, gssize length, GError **error)
{
  g_autoptr (WgStore) store = copy_to_store (data, length < 0 ? strlen (data) : (size_t) length);

  return wg_file_open_store (store, "sample", NULL, error);
}

void
wg_test_file_refused (const void *data, gssize length, WgErrorCode code, const char *words)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WgFile) file = wg_test_file_parse (data, length, &error);

  g_assert_null (file);
  wg_assert_contains (error->message, words);
  g_assert_error (error, WG_ERROR, (int) code);
}

WgFile *
wg_test_file_open_sample (const char *name)
{
  g_autofree char *path = g_build_filename (wg_test_source_path ("fuzz/corpus"), name, NULL);
  g_autoptr (GError) error = NULL;
  WgFile *file = wg_file_open (path, NULL, &error);

  g_assert_no_error (error);
  return file;
}

WgSource *
wg_test_file_get_source (const WgFile *file, const char *name)
{
  g_autoptr (GError) error = NULL;
  const WgEntry *entry = wg_file_find (file, name, &error);
  WgSource *source = entry != NULL ? wg_entry_get_source (entry, &error) : NULL;

  g_assert_no_error (error);
  return source;
}

void
wg_test_file_assert_ramp (const WgFile *file, const char *name, const char *dtype)
{
  WgSource *source = wg_test_file_get_source (file, name);
  g_autofree double *values = wg_test_source_read (source);

  g_assert_cmpstr (source->dtype, ==, dtype);
  g_assert_true (wg_shape_equal (source->shape, source->ndim, (int64_t[]){ 2, 3, 4 }, 3));
  for (int i = 0; i < 24; i++)
    g_assert_cmpfloat (values[i], ==, i);
}
