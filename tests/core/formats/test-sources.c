/* Sources: strided reads, slices, exact text, rewritten files, tensors and the writers. */
#include <fcntl.h>
#include <unistd.h>

#include "base/wg-format.h"
#include "formats/source/wg-slice.h"
#include "formats/source/wg-source-tensor.h"
#include "formats/write/wg-write.h"
#include "support/wg-test-files.h"

#define RAMP_LENGTH 600000

static WgSource *
new_ramp (int ndim, const int64_t *shape)
{
  g_autofree int32_t *values = g_new (int32_t, RAMP_LENGTH);

  for (int i = 0; i < RAMP_LENGTH; i++)
    values[i] = i;
  return wg_test_source_new (WG_ELEMENT_INT32, ndim, shape, values);
}

/* Each element's value is its place in the store, so any layout can be checked by arithmetic. */
static void
check_random_layout (WgStore *store)
{
  int ndim = g_test_rand_int_range (0, 5);
  int64_t shape[4];
  int64_t strides[4];
  int64_t index[4];
  int64_t offset = 0;
  int64_t room = RAMP_LENGTH - 1;

  for (int i = 0; i < ndim; i++)
    {
      shape[i] = g_test_rand_int_range (1, 2 + (1 << g_test_rand_int_range (0, 18 / ndim)));

      int64_t stride = g_test_rand_int_range (0, 1 + (int) (room / shape[i]))
                       >> g_test_rand_int_range (0, 3) * 7;
      room -= stride * (shape[i] - 1);
      strides[i] = 4 * (g_test_rand_bit () ? stride : -stride);
      offset -= MIN (strides[i], 0) * (shape[i] - 1);
    }

  g_autoptr (WgSource) source =
      wg_source_new (store, WG_ELEMENT_INT32, ndim, shape, strides, offset, NULL);
  int first = g_test_rand_int_range (0, (int) source->count);
  int count = g_test_rand_int_range (1, (int) source->count - first + 1);
  g_autofree float *values = g_new (float, count);

  g_assert_true (wg_source_read_floats (source, first, count, values, NULL));
  for (int i = 0; i < count; i++)
    {
      int64_t place = offset;

      wg_shape_unravel (shape, ndim, first + i, index);
      for (int axis = 0; axis < ndim; axis++)
        place += index[axis] * strides[axis];
      g_assert_cmpint (4 * (int64_t) values[i], ==, place);
    }
}

static void
assert_stride_refused (WgStore *store, int64_t stride)
{
  const int64_t extent = 3;
  g_autoptr (GError) error = NULL;

  g_assert_null (wg_source_new (store, WG_ELEMENT_INT32, 1, &extent, &stride, 0, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_FORMAT);
  wg_assert_contains (error->message, "impossible amount");
}

static void
test_strides (void)
{
  g_autoptr (WgSource) ramp = new_ramp (1, (int64_t[]){ RAMP_LENGTH });

  for (int i = 0; i < 1500; i++)
    check_random_layout (ramp->store);
  assert_stride_refused (ramp->store, -4);
  assert_stride_refused (ramp->store, G_MAXINT64);
}

static void
test_storage_order (void)
{
  g_autoptr (WgSource) source = new_ramp (4, (int64_t[]){ 2, 1, 3, 4 });
  g_autoptr (WgSource) permuted = wg_source_permute (source, (int[]){ 3, 1, 0, 2 });
  int axes[4];

  g_assert_false (wg_source_get_storage_order (source, axes));
  g_assert_true (wg_source_get_storage_order (permuted, axes));
  g_assert_cmpmem (axes, sizeof axes, ((int[]){ 2, 1, 3, 0 }), sizeof axes);
}

static void
test_slices (void)
{
  /* A slice, and the shape and the values that NumPy gives for it. */
  static const char *const cases[][2] = {
    { "1, 2, 3", "[] 23" },
    { "[-1, :, 1]", "[3] 13 17 21" },
    { " ..., 0, ::-2,", "[2, 2] 3 1 15 13" },
    { "0, 1:, -99:2", "[2, 2] 4 5 8 9" },
    { "1, 5:", "[0, 4]" },
    { "0, 0, 99:-99:-3", "[2] 3 0" },
    { "0,0,::99999999999999999999", "[1] 0" },

  };
  g_autoptr (WgSource) source = new_ramp (3, (int64_t[]){ 2, 3, 4 });

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (WgSource) view = wg_source_slice (source, cases[i][0], &error);

      g_assert_no_error (error);

      g_autofree char *shape = wg_format_integers (view->shape, view->ndim);
      g_autoptr (GString) got = g_string_new (shape);
      g_autofree double *values = wg_test_source_read (view);
      for (int j = 0; j < view->count; j++)
        g_string_append_printf (got, " %d", (int) values[j]);
      g_assert_cmpstr (got->str, ==, cases[i][1]);
    }
}

static void
test_bad_slices (void)
{
  static const struct
  {
    const char *slice;
    WgErrorCode code;
    const char *words;
  } cases[] = {
    { "2", WG_ERROR_INDEX, "out of range" },   { "0,0,0,0", WG_ERROR_INDEX, "too many" },
    { "::0", WG_ERROR_USAGE, "zero" },         { "a", WG_ERROR_USAGE, "neither" },
    { "0,,1", WG_ERROR_USAGE, "neither" },     { "1:2:3:4", WG_ERROR_USAGE, "neither" },
    { "...,...", WG_ERROR_USAGE, "only one" },
  };
  g_autoptr (WgSource) source = new_ramp (3, (int64_t[]){ 2, 3, 4 });

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (wg_source_slice (source, cases[i].slice, &error));
      g_assert_error (error, WG_ERROR, (int) cases[i].code);
      wg_assert_contains (error->message, cases[i].words);
    }
}

static void
assert_text (WgElement element, const void *raw, const char *expected, const char *expected_bits)
{
  g_autoptr (WgSource) source = wg_test_source_new (element, 0, NULL, raw);
  g_autofree char *text = NULL;
  g_autofree char *bits = NULL;

  g_assert_true (wg_source_read_text (source, 0, &text, &bits, NULL));
  g_assert_cmpstr (text, ==, expected);
  g_assert_true (g_str_has_prefix (bits, expected_bits));
}

static void
test_text (void)
{
  assert_text (WG_ELEMENT_BFLOAT16, &(uint16_t){ 0xbdcd }, "-0.10009765625", "1 01111011 1001101");
  assert_text (WG_ELEMENT_FLOAT32, &(float){ 0.1F }, "0.1", "0 01111011 10011001100110011001101");
  assert_text (WG_ELEMENT_UINT64, &(uint64_t){ G_MAXUINT64 }, "18446744073709551615", "11111111 1");
  assert_text (WG_ELEMENT_COMPLEX64, (float[]){ 1, -2.5F }, "1.0-2.5j", "0 01111111 0");
  assert_text (WG_ELEMENT_BOOL, "\2", "True", "00000010");
}

static void
test_rewritten (void)
{
  g_autoptr (WgSource) ramp = new_ramp (1, (int64_t[]){ 100 });
  const char *path = wg_test_scratch_path ("rewritten.npy");
  float value;

  for (int truncating = 0; truncating < 2; truncating++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_true (wg_write_npy (ramp, path, NULL, NULL));

      g_autoptr (WgFile) file = wg_file_open (path, NULL, NULL);
      int fd = open (path, O_WRONLY);
      if (truncating)
        g_assert_no_errno (ftruncate (fd, 200));
      else
        g_assert_cmpint (pwrite (fd, "x", 1, 200), ==, 1);
      close (fd);
      g_assert_false (
          wg_source_read_floats (wg_test_file_get_source (file, NULL), 99, 1, &value, &error));
      g_assert_error (error, WG_ERROR, WG_ERROR_CHANGED);
      wg_assert_contains (error->message, "file changed");
      g_assert_true (wg_file_has_changed (file));
    }
}

static void
test_tensors (void)
{
  g_autoptr (WgFile) file = wg_test_file_open_sample ("safetensors/ramps.safetensors");
  g_autoptr (WgSource) huge =
      wg_test_source_new (WG_ELEMENT_UINT64, 0, NULL, &(uint64_t){ G_MAXUINT64 });

  for (guint i = 0; i < file->entries->len; i++)
    {
      const WgEntry *entry = wg_file_get_entry (file, i);
      g_autofree char *notice = NULL;
      g_autoptr (WgTensor) tensor = wg_source_load (entry->source, wg_device_cpu (), &notice, NULL);
      g_autoptr (WgSource) source = wg_source_new_for_tensor (tensor, NULL);
      g_autofree double *values = wg_test_source_read (source);
      g_autoptr (GError) error = NULL;

      g_assert_true ((notice == NULL) == g_str_equal (entry->dtype, source->dtype));
      for (int j = 0; j < 24; j++)
        g_assert_cmpfloat (values[j], ==, j);
      wg_tensor_mark_changed (tensor);
      g_assert_false (wg_source_read_doubles (source, 0, 1, values, &error));
      g_assert_error (error, WG_ERROR, WG_ERROR_CHANGED);
      wg_assert_contains (error->message, "tensor changed");
    }

  g_autoptr (GError) too_large = NULL;
  g_assert_null (wg_source_load (huge, wg_device_cpu (), NULL, &too_large));
  g_assert_error (too_large, WG_ERROR, WG_ERROR_UNSUPPORTED);
  wg_assert_contains (too_large->message, "too large for an int64");
}

static gboolean
cancel (double fraction, void *user_data)
{
  return FALSE;
}

static void
test_writers (void)
{
  g_autoptr (WgFile) sample = wg_test_file_open_sample ("safetensors/ramps.safetensors");
  g_autoptr (WgSource) cells =
      wg_test_source_new (WG_ELEMENT_FLOAT32, 2, (int64_t[]){ 2, 2 },
                          (float[]){ 0.1F, -2, __builtin_nanf (""), 1e30F });
  const char *npy = wg_test_scratch_path ("out.npy");
  const char *csv = wg_test_scratch_path ("out.CSV");
  g_autofree char *text = NULL;

  g_assert_true (wg_write_source (wg_test_file_get_source (sample, "bfloat16"), npy, NULL, NULL));

  /* A cancelled write leaves the first file as it was. */
  g_autoptr (GError) error = NULL;
  g_assert_false (wg_write_source (cells, npy, &(WgProgress){ .report = cancel }, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_CANCELLED);
  g_autoptr (WgFile) written = wg_file_open (npy, NULL, NULL);
  wg_test_file_assert_ramp (written, "out", "float32");

  g_assert_true (wg_write_source (cells, csv, NULL, NULL));
  g_assert_true (g_file_get_contents (csv, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "0.10000000149011612,-2.0\nnan,1.0000000150474662e+30\n");
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/sources/strides", test_strides);
  g_test_add_func ("/sources/storage-order", test_storage_order);
  g_test_add_func ("/sources/slices", test_slices);
  g_test_add_func ("/sources/bad-slices", test_bad_slices);
  g_test_add_func ("/sources/text", test_text);
  g_test_add_func ("/sources/rewritten", test_rewritten);
  g_test_add_func ("/sources/tensors", test_tensors);
  g_test_add_func ("/sources/writers", test_writers);
  return g_test_run ();
}
