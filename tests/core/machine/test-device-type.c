/* Records carry their device's kind and back end. Those that lack them gain them as they are read.
 */
#include "machine/wg-listing.h"
#include "results/wg-results.h"
#include "support/wg-test.h"

typedef struct
{
  const char *id;
  const char *fields; /* what the record says besides */
  WgDeviceKind kind;
  const char *backend;
} Case;

static const Case cases[] = {
  { .id = "cpu", .fields = "", .kind = WG_DEVICE_KIND_CPU, .backend = "cpu" },
  { .id = "cuda:3", .fields = "", .kind = WG_DEVICE_KIND_GPU, .backend = "cuda" },
  { .id = "gpu:0", .fields = "", .kind = WG_DEVICE_KIND_GPU, .backend = "" },

  /* Where the fields are there, the id has no say. */
  { .id = "other:0",
    .fields = "\"kind\": \"gpu\", \"backend\": \"other\",",
    .kind = WG_DEVICE_KIND_GPU,
    .backend = "other" },
  { .id = "cuda:0",
    .fields = "\"kind\": \"gpu\", \"backend\": \"other\",",
    .kind = WG_DEVICE_KIND_GPU,
    .backend = "other" },
};

static json_t *
parse_record (const Case *expected)
{
  g_autofree char *text = g_strdup_printf (
      "{%s \"id\": \"%s\", \"device\": \"%s\", \"name\": \"A\", \"size\": 1, \"status\": \"skipped\"}",
      expected->fields, expected->id, expected->id);

  return wg_json_parse (text, strlen (text), NULL);
}

static void
test_devices (void)
{
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (json_t) stored = parse_record (&cases[i]);
      g_autoptr (WgDeviceInfo) device = wg_device_info_from_json (stored, NULL);
      g_autoptr (json_t) written = wg_device_info_to_json (device);

      g_assert_cmpint (device->kind, ==, cases[i].kind);
      g_assert_cmpstr (device->backend, ==, cases[i].backend);
      g_assert_cmpint (device->usable, ==, *cases[i].backend != '\0');
      g_assert_nonnull (json_object_get (written, "kind"));
      g_assert_cmpstr (wg_json_get_text (written, "backend", ""), ==, cases[i].backend);
    }
}

static void
test_measurements (void)
{
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (json_t) stored = parse_record (&cases[i]);
      g_autoptr (WgMeasurement) point = wg_measurement_from_json (stored, NULL);
      g_autoptr (json_t) written = wg_measurement_to_json (point);

      g_assert_cmpint (point->kind, ==, cases[i].kind);
      g_assert_cmpstr (point->backend, ==, cases[i].backend);
      g_assert_nonnull (json_object_get (written, "kind"));
      g_assert_cmpstr (wg_json_get_text (written, "backend", ""), ==, cases[i].backend);
    }
}

static void
test_bad_ids (void)
{
  static const char *const ids[] = { "--output", "a b:0", "other:0\\n",
                                     "other",    "cpu",   "other:12345" };

  for (size_t i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      g_autoptr (json_t) stored =
          parse_record (&(Case){ .id = ids[i], .fields = "\"kind\": \"gpu\"," });
      g_autoptr (GError) error = NULL;

      g_assert_null (wg_device_info_from_json (stored, &error));
      g_assert_error (error, WG_ERROR, WG_ERROR_FORMAT);
    }
}

static void
test_stored_run (void)
{
  g_autoptr (WgResults) run =
      wg_results_load (wg_test_source_path ("data/results/version-1.jsonl"), NULL);

  g_assert_cmpuint (run->measurements->len, >, 0);
  for (guint i = 0; i < run->measurements->len; i++)
    {
      const WgMeasurement *point = wg_results_get (run, i);
      gboolean on_cpu = g_str_equal (point->device, "cpu");

      g_assert_cmpint (point->kind, ==, on_cpu ? WG_DEVICE_KIND_CPU : WG_DEVICE_KIND_GPU);
      g_assert_cmpstr (point->backend, ==, on_cpu ? "cpu" : "cuda");
    }
}

static void
test_own_timings (void)
{
  static const char table[] = "variant,device,size,seconds\na,CPU,1,1\na,cuda,1,1\na,fpga,1,1\n";
  g_autoptr (WgResults) run = wg_results_parse (table, strlen (table), NULL);

  g_assert_cmpint (wg_results_get (run, 0)->kind, ==, WG_DEVICE_KIND_CPU);
  g_assert_cmpint (wg_results_get (run, 1)->kind, ==, WG_DEVICE_KIND_GPU);
  g_assert_cmpint (wg_results_get (run, 2)->kind, ==, WG_DEVICE_KIND_UNKNOWN);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/device-type/devices", test_devices);
  g_test_add_func ("/device-type/measurements", test_measurements);
  g_test_add_func ("/device-type/bad-ids", test_bad_ids);
  g_test_add_func ("/device-type/stored-run", test_stored_run);
  g_test_add_func ("/device-type/own-timings", test_own_timings);
  return g_test_run ();
}
