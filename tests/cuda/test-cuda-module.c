/* The module in each state of the driver, on the double and for real. The double reads its switches
 * once, so each case has a process of its own. */
#include "support/wg-test-cuda.h"
#include "support/wg-test.h"

/* CUDA's error codes. */
#define STUB_LIBRARY 34
#define INSUFFICIENT_DRIVER 35
#define NO_DEVICE 100

/* A machine, with one environment variable or none, and what looking at it must find. */
typedef struct
{
  const char *name;
  const char *devices;
  const char *variable;
  const char *value;
  int status;
  int n_devices;
  const char *first_name; /* part of device 0's */
} State;

static const State states[] = {
  { .name = "none", .devices = "", .status = NO_DEVICE },
  { .name = "one", .devices = "T4", .n_devices = 1, .first_name = "Tesla T4 (simulated)" },
  { .name = "several",
    .devices = "H100,H100,H100,A100,GB10",
    .n_devices = 5,
    .first_name = "H100" },
  { .name = "reordered",
    .devices = "A100,T4,H100",
    .variable = "CUDA_VISIBLE_DEVICES",
    .value = "2,0,7,1",
    .n_devices = 2,
    .first_name = "H100" },
  { .name = "hidden",
    .devices = "A100",
    .variable = "CUDA_VISIBLE_DEVICES",
    .value = "",
    .status = NO_DEVICE },
  { .name = "no-driver",
    .devices = "A100",
    .variable = "WG_SIM_DRIVER_VERSION",
    .value = "0",
    .status = INSUFFICIENT_DRIVER },
  { .name = "old-driver",
    .devices = "A100",
    .variable = "WG_SIM_DRIVER_VERSION",
    .value = "11040",
    .status = INSUFFICIENT_DRIVER },
  { .name = "stub",
    .devices = "A100",
    .variable = "WG_SIM_STATUS",
    .value = "34",
    .status = STUB_LIBRARY },
};

/* Gives TRUE in the child, with the double loaded under these switches. */
static gboolean
run_in_child (WgTestCuda *cuda, const char *devices, const char *variable, const char *value)
{
  if (!wg_test_simulate_gpus (devices))
    return FALSE;
  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return FALSE;
    }
  g_unsetenv ("CUDA_VISIBLE_DEVICES");
  if (variable != NULL)
    g_setenv (variable, value, TRUE);
  return wg_test_cuda_open (cuda, WG_TEST_CUDA_DOUBLE);
}

static void
compare_uuid (const char *key, const int64_t *values, int n_values, const char *text, void *uuid)
{
  if (g_str_equal (key, "uuid"))
    g_assert_cmpstr (text, ==, uuid);
}

static void
test_looking (gconstpointer data)
{
  const State *state = data;
  WgIdentity identities[8];
  WgSimCounts counts;
  WgTestCuda cuda;
  WgProbe probe;

  if (!run_in_child (&cuda, state->devices, state->variable, state->value))
    return;
  cuda.backend->probe (&probe);
  g_assert_cmpint (probe.status, ==, state->status);
  g_assert_cmpint (probe.n_devices, ==, state->n_devices);
  g_assert_cmpint (probe.runtime_version, >=, 12000);
  for (int i = 0; i < probe.n_devices; i++)
    {
      g_assert_true (cuda.backend->identify (i, &identities[i], NULL));
      g_assert_true (cuda.backend->describe (i, compare_uuid, identities[i].uuid, NULL));
      g_assert_true (g_uuid_string_is_valid (identities[i].uuid + strlen ("GPU-")));
      g_assert_cmpint (identities[i].memory_bytes, >, 1 << 30);
      for (int j = 0; j < i; j++)
        g_assert_cmpstr (identities[i].uuid, !=, identities[j].uuid);
    }
  if (probe.n_devices > 0)
    wg_assert_contains (identities[0].name, state->first_name);
  g_assert_false (cuda.backend->identify (probe.n_devices, &identities[0], NULL));
  cuda.control->count (&counts);
  g_assert_cmpint (counts.contexts, ==, 0);
}

typedef struct
{
  const char *name;
  const char *variable;
  const char *value;
  WgErrorCode code;
  const char *words;
} Obstacle;

static const Obstacle obstacles[] = {
  { "prohibited", "WG_SIM_COMPUTE_MODE", "2", WG_ERROR_NO_DEVICE, "prohibited" },
  { "no-image", "WG_SIM_LOWEST_CAPABILITY", "90", WG_ERROR_NO_DEVICE, "no kernel image" },
  { "full", "WG_SIM_MEMORY", "10000", WG_ERROR_NO_MEMORY, "4.0" },
  { "no-cublas", "WARPGLASS_CUBLAS_LIBRARY", "", WG_ERROR_UNSUPPORTED, "turned off" },
  { "absent-cublas", "WARPGLASS_CUBLAS_LIBRARY", "/absent.so", WG_ERROR_UNSUPPORTED, "/absent.so" },
  { "foreign-cublas", "WARPGLASS_CUBLAS_LIBRARY", "libm.so.6", WG_ERROR_UNSUPPORTED, "lacks" },
};

static void
test_obstacle (gconstpointer data)
{
  const Obstacle *obstacle = data;
  const char *variant = obstacle->code == WG_ERROR_UNSUPPORTED ? "cublas" : "naive";
  g_autoptr (GError) error = NULL;
  WgVerdict verdict;
  WgTestCuda cuda;

  if (!run_in_child (&cuda, "A100", obstacle->variable, obstacle->value))
    return;
  wg_test_cuda_multiply (
      &cuda, 0,
      (WgGemmPlan){
          .dtype = WG_DTYPE_FLOAT32, .batch = 1, .m = 32, .n = 32, .k = 32, .variant = variant },
      &verdict, &error);
  g_assert_error (error, WG_ERROR, (int) obstacle->code);
  wg_assert_contains (error->message, obstacle->words);
}

static void
test_early_timing (void)
{
  g_autoptr (GError) unrecorded = NULL;
  g_autoptr (GError) unfinished = NULL;
  const WgStreamTable *streams;
  WgTestCuda cuda;
  WgEvent *event;
  double seconds;

  if (!run_in_child (&cuda, "A100", NULL, NULL))
    return;
  streams = cuda.backend->streams;
  event = streams->event_new (0, NULL);
  g_assert_false (streams->event_elapsed (0, event, event, &seconds, &unrecorded));
  wg_assert_contains (unrecorded->message, "must be recorded");
  g_assert_true (streams->event_record (0, event, NULL, NULL));
  g_assert_false (streams->event_elapsed (0, event, event, &seconds, &unfinished));
  wg_assert_contains (unfinished->message, "synchronize first");
  g_assert_true (streams->event_synchronize (0, event, NULL));
  g_assert_true (streams->event_elapsed (0, event, event, &seconds, NULL));
  streams->event_free (0, event);
}

/* This uses NVIDIA's own runtime. A machine that has a GPU runs the selftest on it; any other must
 * say why it cannot. */
static void
test_real_module (void)
{
  const char *module = WG_TEST_CUDA_MODULE;
  g_autoptr (WgTestRun) run = NULL;
  g_autoptr (GError) error = NULL;
  WgTestCuda cuda;
  WgProbe probe;

  if (!wg_test_cuda_open (&cuda, module))
    return;
  g_assert_cmpint (cuda.backend->abi, ==, WG_BACKEND_ABI);
  cuda.backend->probe (&probe);
  g_assert_cmpint (probe.runtime_version, >=, 12000);
  g_assert_cmpint (probe.lowest_capability, >=, 50);

  g_setenv ("WARPGLASS_CUDA_MODULE", wg_test_build_path (module), TRUE);
  run = wg_test_cli (NULL, "selftest", "--device", "cuda");
  g_assert_cmpint (run->status, ==, probe.n_devices > 0 ? 0 : 2);
  if (probe.driver_version != 0)
    return;
  g_assert_cmpint (probe.status, ==, INSUFFICIENT_DRIVER);
  wg_assert_contains (run->err, "No NVIDIA driver");
  g_assert_null (cuda.backend->allocate (0, 4, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_NO_DEVICE);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS (states); i++)
    {
      g_autofree char *path = g_strconcat ("/cuda/module/looking/", states[i].name, NULL);

      g_test_add_data_func (path, &states[i], test_looking);
    }
  for (size_t i = 0; i < G_N_ELEMENTS (obstacles); i++)
    {
      g_autofree char *path = g_strconcat ("/cuda/module/obstacle/", obstacles[i].name, NULL);

      g_test_add_data_func (path, &obstacles[i], test_obstacle);
    }
  g_test_add_func ("/cuda/module/early-timing", test_early_timing);
  g_test_add_func ("/cuda/module/real", test_real_module);
  return g_test_run ();
}
