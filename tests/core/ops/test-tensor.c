/* Storage, mirrors, devices, seeds and the depth of graphs. */
#include <pthread.h>

#include "autograd/wg-autograd.h"
#include "device/wg-pool.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"
#include "support/wg-test.h"

static WgDevice *
gpu (int index)
{
  if (!wg_test_simulate_gpus ("A100,T4") || wg_device_count_gpus () <= index)
    return NULL;
  return wg_device_get_gpu (index);
}

static void
test_bad_shapes (void)
{
  static const int64_t negative[] = { 2, -1 };
  static const int64_t huge[] = { 1LL << 40, 1LL << 40 };
  static const int64_t deep[WG_MAX_DIMS + 1];
  g_autoptr (GError) error = NULL;

  g_assert_null (wg_tensor_new (wg_device_cpu (), WG_DTYPE_BOOL, negative, 2, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_SHAPE);
  wg_assert_contains (error->message, "[2, -1]");
  g_clear_error (&error);
  g_assert_null (wg_tensor_new (wg_device_cpu (), WG_DTYPE_BOOL, huge, 2, &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_SHAPE);
  wg_assert_contains (error->message, "overflows");
  g_clear_error (&error);
  g_assert_null (
      wg_tensor_new (wg_device_cpu (), WG_DTYPE_BOOL, deep, G_N_ELEMENTS (deep), &error));
  g_assert_error (error, WG_ERROR, WG_ERROR_LIMIT);
}

static void
test_mirror_is_lazy (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  g_autoptr (WgTensor) first = NULL;
  g_autoptr (WgTensor) again = NULL;
  g_autoptr (WgTensor) later = NULL;
  WgTensor *x;

  if (!gpu (0))
    return;
  x = wg_iota (&s, gpu (0), 8);
  g_assert_null (x->storage->mirror);
  first = wg_tensor_get_mirror (x, NULL);
  again = wg_tensor_get_mirror (wg_select (&s, x, 0, 5), NULL);
  g_assert_true (again->storage == first->storage);
  g_assert_cmpint (wg_tensor_read_int (again, 0), ==, 5);

  wg_fill (&s, wg_select (&s, x, 0, 5), wg_int (&s, -1));
  later = wg_tensor_get_mirror (x, NULL);
  g_assert_cmpint (wg_tensor_read_int (later, 5), ==, -1);
  g_assert_cmpint (wg_tensor_read_int (first, 5), ==, 5);
}

static void *
read_and_drop (void *alias)
{
  g_autoptr (WgTensor) x = alias;
  g_autoptr (WgTensor) mirror = wg_tensor_get_mirror (x, NULL);

  g_assert_cmpint (wg_tensor_read_int (mirror, 99), ==, 99);
  return NULL;
}

/* The last reference goes on another thread, while a different device is current. */
static void
test_alias_outlives_owner (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *alias;
  WgPoolStats stats;
  pthread_t viewer;

  if (!gpu (1))
    return;
  alias = wg_tensor_alias (wg_iota (&s, gpu (1), 100));
  wg_iota (&s, gpu (0), 1);
  wg_scope_clear (&s);
  pthread_create (&viewer, NULL, read_and_drop, alias);
  pthread_join (viewer, NULL);
  wg_pool_get_stats (gpu (1), &stats);
  g_assert_cmpint (stats.used_bytes, ==, 0);
}

static void
test_devices (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *x;
  WgTensor *moved;

  if (!gpu (1))
    return;
  x = wg_slice (&s, wg_iota (&s, gpu (0), 10), 0, 1, 10, 3);
  moved = wg_to (&s, x, gpu (1), WG_DTYPE_FLOAT16);
  g_assert_cmpfloat (wg_item_double (&s, wg_sum (&s, moved, WG_ALL_DIMS, FALSE)), ==, 1 + 4 + 7);
  g_assert_null (wg_add (&s, x, moved));
  g_assert_error (s.error, WG_ERROR, WG_ERROR_TYPE);
  wg_assert_contains (s.error->message, "cuda:0 and cuda:1");
}

static void
test_seeds (void)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *drawn[2];

  if (!gpu (0))
    return;
  for (int i = 0; i < 2; i++)
    {
      WgGenerator generator = { .seed = 7 };

      drawn[i] =
          wg_empty (&s, i ? gpu (0) : wg_device_cpu (), WG_DTYPE_FLOAT32, (int64_t[]){ 333, 2 }, 2);
      wg_fill_uniform (&s, wg_select (&s, drawn[i], 1, 0), &generator, -1, 1);
      wg_fill_integers (&s, wg_select (&s, drawn[i], 1, 1), &generator, 0, 1000);
    }
  g_assert_true (wg_all (&s, wg_map2 (&s, WG_MAP_EQ, drawn[0],
                                      wg_to (&s, drawn[1], wg_device_cpu (), WG_DTYPE_FLOAT32))));
}

/* Squaring would overflow for the first, and give zero for the second. */
static void
test_norm_of_one_element (void)
{
  static const float values[] = { -3e30f, 2e-30f };
  static const double orders[] = { 2, 3, 0.5, -2 };
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *x = wg_scope_take (&s, wg_tensor_new_from_host (wg_device_cpu (), WG_DTYPE_FLOAT32,
                                                            (int64_t[]){ 2, 1 }, 2, values, NULL));

  for (guint i = 0; i < G_N_ELEMENTS (orders); i++)
    {
      WgTensor *norms = wg_norm (&s, x, orders[i], WG_DIM (1), FALSE);

      g_assert_no_error (s.error);
      g_assert_cmpfloat (wg_tensor_read_double (norms, 0), ==, -values[0]);
      g_assert_cmpfloat (wg_tensor_read_double (norms, 1), ==, values[1]);
    }
}

static void *
differentiate_chain (void *unused)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  WgTensor *x = wg_zeros (&s, wg_device_cpu (), WG_DTYPE_FLOAT64, NULL, 0);
  WgTensor *y = x;

  wg_set_requires_grad (&s, x, TRUE);
  for (int i = 0; i < 50000; i++)
    y = wg_add (&s, y, x);
  g_assert_true (wg_backward (&s, &(WgBackward){ .outputs = &y, .n_outputs = 1 }));
  g_assert_cmpfloat (wg_item_double (&s, x->grad), ==, 50001);

  /* Now the last result alone holds the whole graph. */
  wg_tensor_ref (y);
  wg_scope_clear (&s);
  wg_tensor_unref (y);
  return NULL;
}

static void
test_deep_graph_on_small_stack (void)
{
  pthread_attr_t attributes;
  pthread_t thread;

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, 256 * 1024);
  g_assert_cmpint (pthread_create (&thread, &attributes, differentiate_chain, NULL), ==, 0);
  pthread_join (thread, NULL);
  pthread_attr_destroy (&attributes);
}

int
main (int argc, char **argv)
{
  wg_test_init (&argc, &argv);
  g_test_add_func ("/tensor/bad-shapes", test_bad_shapes);
  g_test_add_func ("/tensor/mirror-is-lazy", test_mirror_is_lazy);
  g_test_add_func ("/tensor/alias-outlives-owner", test_alias_outlives_owner);
  g_test_add_func ("/tensor/devices", test_devices);
  g_test_add_func ("/tensor/seeds", test_seeds);
  g_test_add_func ("/tensor/norm-of-one-element", test_norm_of_one_element);
  g_test_add_func ("/tensor/deep-graph-on-small-stack", test_deep_graph_on_small_stack);
  return g_test_run ();
}
