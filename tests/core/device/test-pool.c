/* The pool's reuse, accounting and care for streams, on a back end that only counts. */
#include "device/wg-pool-private.h"
#include "support/wg-test.h"

static int64_t backend_bytes;
static int64_t backend_capacity;
static int synchronisations;

static void *
allocate (int device, int64_t bytes, GError **error)
{
  if (backend_bytes + bytes > backend_capacity)
    return wg_fail_null (error, WG_ERROR_NO_MEMORY, "full");
  backend_bytes += bytes;
  return g_malloc (1);
}

static void
release (int device, void *data, int64_t bytes)
{
  backend_bytes -= bytes;
  g_free (data);
}

static gboolean
synchronize (int device, GError **error)
{
  synchronisations++;
  return TRUE;
}

static const WgStreamTable no_calls;
static const WgBackend backend = {
  .streams = &no_calls, .allocate = allocate, .free = release, .synchronize = synchronize
};
static WgDevice gpu = { .backend = &backend, .index = 0, .id = "cuda:0" };
static WgStream *const side_stream = (WgStream *) &gpu;

static void
start_afresh (int64_t capacity)
{
  wg_pool_empty_cache (&gpu);
  g_assert_true (wg_device_synchronize (&gpu, NULL));
  g_assert_cmpint (backend_bytes, ==, 0);
  backend_capacity = capacity;
  synchronisations = 0;
}

/* The block that an allocation gets, which is freed at once. */
static void *
cycle (int64_t bytes)
{
  void *data = wg_pool_allocate (&gpu, bytes, NULL);

  g_assert_nonnull (data);
  wg_pool_free (&gpu, data, bytes);
  return data;
}

static void
test_reuse (void)
{
  WgPoolStats stats;
  void *first;

  start_afresh (1 << 20);
  first = cycle (1000);
  g_assert_true (cycle (1020) == first);
  cycle (4096);
  first = wg_pool_allocate (&gpu, 1000, NULL);
  wg_pool_get_stats (&gpu, &stats);
  g_assert_cmpint (stats.used_bytes, ==, 1024);
  g_assert_cmpint (stats.cached_bytes, ==, 4096);
  g_assert_cmpint (stats.largest_free_block, ==, 4096);
  wg_pool_free (&gpu, first, 1000);
}

static void
test_rounding (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (int i = 0; i < 2000; i++)
    {
      int64_t bytes = (int64_t) (g_rand_double (random) * (double) (INT64_C (1) << (i % 60)));

      start_afresh (INT64_MAX);
      cycle (bytes);
      g_assert_cmpint (backend_bytes, >=, MAX (bytes, 1));
      g_assert_cmpint (backend_bytes - bytes, <=, CLAMP (bytes / 8, 64, 2 << 20));
    }
}

static void
test_cache_gives_way (void)
{
  g_autoptr (GError) error = NULL;

  start_afresh (8192);
  cycle (4096);
  cycle (8192);
  g_assert_null (wg_pool_allocate (&gpu, 9000, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_NO_MEMORY);
  g_assert_cmpint (backend_bytes, ==, 0);
}

static void
test_streams (void)
{
  void *on_default;
  void *held;

  start_afresh (1 << 20);
  on_default = cycle (64);
  wg_device_set_stream (&gpu, side_stream);
  held = wg_pool_allocate (&gpu, 64, NULL);
  g_assert_true (held != on_default);

  /* The side stream may still be working on it after the thread has moved on. */
  wg_device_set_stream (&gpu, NULL);
  wg_pool_free (&gpu, held, 64);
  g_assert_true (cycle (64) != held);
  g_assert_true (cycle (64) != held);

  g_assert_true (wg_device_synchronize (&gpu, NULL));
  on_default = cycle (64);
  g_assert_true (cycle (64) == on_default);
}

static void
test_streams_stay_bounded (void)
{
  start_afresh (1 << 20);
  wg_device_set_stream (&gpu, side_stream);
  for (int i = 0; i < 1000; i++)
    cycle (64);
  wg_device_set_stream (&gpu, NULL);
  g_assert_cmpint (backend_bytes, <=, 16 * 64);
  g_assert_cmpint (synchronisations, <, 100);
}

static void
test_find (void)
{
  g_autoptr (GError) bad_name = NULL;
  g_autoptr (GError) no_gpu = NULL;

  g_assert_true (wg_device_find ("cpu", NULL) == wg_device_cpu ());
  g_assert_null (wg_device_find ("cuda:-1", &bad_name));
  g_assert_error (bad_name, WG_ERROR, WG_ERROR_USAGE);
  g_assert_null (wg_device_find ("cuda", &no_gpu));
  g_assert_error (no_gpu, WG_ERROR, WG_ERROR_NO_DEVICE);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  gpu.pool = wg_pool_new (INT64_MAX);
  g_test_add_func ("/pool/reuse", test_reuse);
  g_test_add_func ("/pool/rounding", test_rounding);
  g_test_add_func ("/pool/cache-gives-way", test_cache_gives_way);
  g_test_add_func ("/pool/streams", test_streams);
  g_test_add_func ("/pool/streams-stay-bounded", test_streams_stay_bounded);
  g_test_add_func ("/device/find", test_find);
  return g_test_run ();
}
