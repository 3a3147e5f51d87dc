/* Files that the real libraries wrote, against what those libraries read from them. */
#include <math.h>

#include "support/wg-test-files.h"

/* Each sample has a twin with this suffix, which holds what its library reads from it. */
#define TWIN ".expected.npz"

/* The real and imaginary parts in turn. They are read in growing pieces, which start at odd
 * places. */
static double *
read_parts (WgSource *source)
{
  int n_parts = wg_element_kind (source->element) == WG_KIND_COMPLEX ? 2 : 1;
  double *parts = g_new (double, n_parts * source->count + 1);

  for (int64_t first = 0; first < source->count;)
    {
      int64_t count = MIN (2 * first + 1, source->count - first);
      g_autofree void *raw = g_malloc (count * wg_element_size (source->element));
      g_autoptr (GError) error = NULL;

      wg_source_read_raw (source, first, count, raw, &error);
      g_assert_no_error (error);
      wg_element_to_doubles (wg_element_part (source->element), raw, n_parts * count,
                             parts + n_parts * first);
      first += count;
    }
  return parts;
}

static void
assert_same (const char *name, const WgEntry *entry, WgSource *expected)
{
  if (entry == NULL || entry->source == NULL)
    g_error ("%s: %s", name, entry != NULL ? entry->unsupported : "not listed");

  gboolean is_complex = expected->element == WG_ELEMENT_COMPLEX128;
  g_assert_cmpint (wg_element_kind (entry->source->element) == WG_KIND_COMPLEX, ==, is_complex);
  g_assert_cmpmem (entry->shape, entry->ndim * sizeof (int64_t), expected->shape,
                   expected->ndim * sizeof (int64_t));

  g_autofree double *got = read_parts (entry->source);
  g_autofree double *wanted = read_parts (expected);
  for (int64_t i = 0; i < expected->count * (is_complex ? 2 : 1); i++)
    if (got[i] != wanted[i] && !(isnan (got[i]) && isnan (wanted[i])))
      g_error ("%s: element %d is %.17g, not %.17g", name, (int) i, got[i], wanted[i]);
}

static void
test_sample (const void *twin_path)
{
  g_autofree char *path = g_strndup (twin_path, strlen (twin_path) - strlen (TWIN));
  g_autoptr (GError) error = NULL;
  g_autoptr (WgFile) twin = wg_file_open (twin_path, NULL, NULL);
  g_autoptr (WgFile) file = wg_file_open (path, NULL, &error);

  g_assert_no_error (error);
  for (guint i = 0; i < twin->entries->len; i++)
    {
      const WgEntry *expected = wg_file_get_entry (twin, i);
      const char *name = expected->name;

      /* A name that starts with "=" is that of a plain number. */
      if (*name == '=')
        assert_same (name, wg_file_lookup_number (file, name + 1), expected->source);
      else
        assert_same (name, wg_file_lookup (file, name), expected->source);
    }
  for (guint i = 0; i < file->entries->len; i++)
    {
      const WgEntry *entry = wg_file_get_entry (file, i);

      if (!entry->is_text && wg_file_lookup (twin, entry->name) == NULL)
        g_error ("%s should not be listed", entry->name);
    }
  for (guint i = 0; i < file->numbers->len; i++)
    {
      const WgEntry *number = file->numbers->pdata[i];
      g_autofree char *name = g_strconcat ("=", number->name, NULL);

      if (!number->is_attribute && wg_file_lookup (twin, name) == NULL)
        g_error ("%s should not be listed", name);
    }
}

static void
add_samples (const char *folder)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  g_assert_nonnull (listing);
  for (const char *name = g_dir_read_name (listing); name != NULL; name = g_dir_read_name (listing))
    if (g_str_has_suffix (name, TWIN))
      {
        g_autofree char *test = g_strconcat ("/library-files/", name, NULL);

        g_test_add_data_func_full (test, g_build_filename (folder, name, NULL), test_sample,
                                   g_free);
      }
}

static void
assert_near (const json_t *facts, const char *key, double value, double scale)
{
  double wanted = json_number_value (json_object_get (facts, key));

  g_assert_cmpfloat_with_epsilon (value, wanted, 1e-5 * MAX (fabs (wanted), scale) + 1e-300);
}

/* The "ramp" weighs each finite element by its position, so it shows misplaced ones. */
static void
assert_facts (const WgEntry *entry, const json_t *facts)
{
  g_assert_nonnull (entry);
  g_assert_nonnull (entry->source);

  g_autoptr (json_t) shape = wg_json_integers (entry->shape, entry->ndim);
  g_autofree double *values = wg_test_source_read (entry->source);
  double spread = json_number_value (json_object_get (facts, "std"));
  double min = INFINITY;
  double max = -INFINITY;
  double ramp = 0;
  int n_nan = 0;
  int n_zeros = 0;

  for (int i = 0; i < entry->source->count; i++)
    {
      n_nan += isnan (values[i]) != 0;
      n_zeros += values[i] == 0;
      min = fmin (min, values[i]);
      max = fmax (max, values[i]);
      ramp += isfinite (values[i]) ? values[i] * (i % 97 + 1) : 0;
    }
  g_assert_true (json_equal (shape, json_object_get (facts, "shape")));
  g_assert_cmpstr (entry->dtype, ==, wg_json_get_text (facts, "dtype", entry->dtype));
  assert_near (facts, "nan", n_nan, 0);
  assert_near (facts, "zeros", n_zeros, 0);
  assert_near (facts, "min", min, spread);
  assert_near (facts, "max", max, spread);
  assert_near (facts, "ramp", ramp, 100 * spread);
}

/* Files of the kinds that people report as misread by other tools. "" is a file's first tensor. */
static void
test_reported (void)
{
  g_autofree char *folder = g_strdup (wg_test_source_path ("data/reported"));
  g_autoptr (json_t) expected =
      json_load_file (wg_test_source_path ("data/reported/expected.json"), 0, NULL);
  const char *file_name;
  const char *name;
  json_t *wanted;
  json_t *facts;

  g_assert_cmpuint (json_object_size (expected), >, 0);
  json_object_foreach (expected, file_name, wanted)
    {
      g_autofree char *path = g_build_filename (folder, file_name, NULL);
      g_autoptr (GError) error = NULL;
      g_autoptr (WgFile) file = wg_file_open (path, NULL, &error);

      g_test_message ("%s", file_name);
      g_assert_no_error (error);
      json_object_foreach (json_object_get (wanted, "tensors"), name, facts)
        assert_facts (*name != '\0' ? wg_file_lookup (file, name) : wg_file_get_entry (file, 0),
                      facts);
    }
}

int
main (int argc, char **argv)
{
  const char *folder = g_getenv ("WG_READER_SAMPLES");

  wg_test_init (&argc, &argv);
  g_test_add_func ("/library-files/reported", test_reported);
  add_samples (folder != NULL ? folder : wg_test_source_path ("data/readers"));
  return g_test_run ();
}
