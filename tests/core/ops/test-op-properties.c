/* Ops on random shapes, strides and types, on each device, against element-by-element references.
 */
#include <math.h>

#include "backend/wg-convert.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-matmul.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-sort.h"
#include "ops/wg-view.h"
#include "support/wg-test.h"

#define ROUNDS 150
#define MAX_RANK 4

typedef struct
{
  WgScope *s;
  WgDevice *device;
  GRand *rand;
} Round;

typedef struct
{
  const char *name;
  void (*check) (Round *round);
} Property;

static int
pick (Round *self, int least, int most)
{
  return g_rand_int_range (self->rand, least, most + 1);
}

static WgLayout
random_shape (Round *self, int least_rank, int least_size)
{
  WgLayout shape = { .ndim = pick (self, least_rank, MAX_RANK) };

  for (int i = 0; i < shape.ndim; i++)
    shape.shape[i] = pick (self, 0, 15) == 0 ? least_size : pick (self, 1, 5);
  return shape;
}

static WgDtype
random_dtype (Round *self)
{
  return pick (self, WG_DTYPE_UINT8, WG_DTYPE_FLOAT64);
}

/* Integers from 0 to @limit - 1, with gaps, an offset and dimensions in any order in memory. */
static WgTensor *
random_tensor (Round *self, WgLayout layout, WgDtype dtype, int limit)
{
  WgGenerator generator = { .seed = g_rand_int (self->rand) };
  int first = pick (self, 0, MAX_RANK);
  int forwards = pick (self, 0, 1);
  int64_t length = 1;

  for (int i = 0; i < layout.ndim; i++)
    {
      int dim = (first + (forwards ? i : layout.ndim - 1 - i)) % layout.ndim;

      layout.strides[dim] = length * (pick (self, 0, 3) == 0 ? 2 : 1);
      length = layout.strides[dim] * MAX (layout.shape[dim], 1);
    }
  layout.offset = pick (self, 0, 3);
  length += layout.offset;
  return wg_as_strided (self->s,
                        wg_fill_integers (self->s,
                                          wg_empty (self->s, self->device, dtype, &length, 1),
                                          &generator, 0, limit),
                        &layout);
}

/* Reads through the mirror, so that no op under test takes part. @x broadcasts to @position. */
static double
at (const WgTensor *x, const int64_t *position, int ndim)
{
  g_autoptr (WgTensor) host = wg_tensor_get_mirror (x, NULL);
  int64_t offset = 0;

  for (int i = 0; i < x->ndim; i++)
    offset += x->shape[i] == 1 ? 0 : position[ndim - x->ndim + i] * x->strides[i];
  return wg_tensor_read_double (host, offset);
}

static const int64_t *
unravel (const WgTensor *x, int64_t flat, int64_t *position)
{
  for (int i = x->ndim - 1; i >= 0; i--)
    {
      position[i] = flat % x->shape[i];
      flat /= x->shape[i];
    }
  return position;
}

static double
nth (const WgTensor *x, int64_t flat)
{
  return at (x, unravel (x, flat, (int64_t[WG_MAX_DIMS]){ 0 }), x->ndim);
}

static double
stored_as (double value, WgDtype dtype)
{
  WgImmediate slot;

  wg_store_f64 (&slot, dtype, value);
  return wg_load_f64 (&slot, dtype);
}

static void
check_broadcast (Round *self)
{
  WgLayout shape = random_shape (self, 0, 0);
  WgLayout other = { .ndim = pick (self, 0, shape.ndim) };
  int64_t position[MAX_RANK];
  WgTensor *a;
  WgTensor *b;
  WgTensor *result;

  for (int i = 0; i < other.ndim; i++)
    other.shape[i] = pick (self, 0, 2) ? shape.shape[shape.ndim - other.ndim + i] : 1;
  a = random_tensor (self, shape, random_dtype (self), 100);
  b = random_tensor (self, other, random_dtype (self), 100);
  result = wg_sub (self->s, a, b);
  g_assert_no_error (self->s->error);
  g_assert_true (wg_layout_same_shape (&result->layout, &shape));
  for (int64_t i = 0; i < result->numel; i++)
    g_assert_cmpfloat (
        nth (result, i), ==,
        stored_as (nth (a, i) - at (b, unravel (a, i, position), a->ndim), result->dtype));
}

/* A write through a view changes its elements, and nothing else in the storage. */
static void
check_write (Round *self)
{
  WgLayout shape = random_shape (self, 0, 0);
  WgTensor *to = random_tensor (self, shape, random_dtype (self), 1);
  WgLayout all = { .ndim = 1,
                   .offset = 0,
                   .shape = { to->storage->bytes / wg_dtype_size (to->dtype) },
                   .strides = { 1 } };
  WgTensor *from = random_tensor (self, shape, random_dtype (self), 100);
  WgTensor *whole = wg_as_strided (self->s, to, &all);
  double total = 0;

  wg_copy (self->s, to,
           pick (self, 0, 1) ? from : wg_to (self->s, from, wg_device_cpu (), from->dtype));
  g_assert_no_error (self->s->error);
  for (int64_t i = 0; i < to->numel; i++)
    {
      g_assert_cmpfloat (nth (to, i), ==, nth (from, i));
      total += nth (from, i);
    }
  for (int64_t i = 0; i < whole->numel; i++)
    total -= nth (whole, i);
  g_assert_cmpfloat (total, ==, 0);
}

static void
check_reshape (Round *self)
{
  WgTensor *x = random_tensor (self, random_shape (self, 0, 1), random_dtype (self), 100);
  WgTensor *result;
  int64_t shape[MAX_RANK];
  int64_t left = x->numel;

  /* Each size is a random divisor of what is left, and the last takes the rest. */
  for (int i = 0; i < MAX_RANK - 1; i++)
    {
      do
        shape[i] = pick (self, 1, 6);
      while (left % shape[i] != 0);
      left /= shape[i];
    }
  shape[MAX_RANK - 1] = left;
  result = wg_reshape (self->s, x, shape, MAX_RANK);
  for (int64_t i = 0; i < x->numel; i++)
    g_assert_cmpfloat (nth (result, i), ==, nth (x, i));
}

static void
check_sum (Round *self)
{
  WgTensor *x = random_tensor (self, random_shape (self, 0, 0), random_dtype (self), 4);
  WgTensor *result = wg_sum (self->s, x, pick (self, 0, 15), TRUE);
  g_autofree double *sums = g_new0 (double, result->numel + 1);
  int64_t position[MAX_RANK];

  for (int64_t i = 0; i < x->numel; i++)
    {
      int64_t flat = 0;

      unravel (x, i, position);
      for (int dim = 0; dim < x->ndim; dim++)
        flat = flat * result->shape[dim] + position[dim] % result->shape[dim];
      sums[flat] += nth (x, i);
    }
  for (int64_t i = 0; i < result->numel; i++)
    g_assert_cmpfloat (nth (result, i), ==, stored_as (sums[i], result->dtype));
}

/* Running sums, the first maximum and the sorted order, along one dimension. */
static void
check_rows (Round *self)
{
  WgTensor *x = random_tensor (self, random_shape (self, 1, 1), random_dtype (self), 6);
  int dim = pick (self, 0, x->ndim - 1);
  WgTensor *sums = wg_scan (self->s, WG_SCAN_SUM, x, dim, NULL);
  WgTensor *order = wg_argsort (self->s, x, dim, TRUE);
  WgTensor *best = wg_reduce (self->s, WG_REDUCE_ARGMAX, x, WG_DIM (dim), TRUE, NULL);
  WgTensor *sorted = wg_gather (self->s, x, dim, order);
  WgTensor *median = wg_argmedian (self->s, x, dim);
  WgTensor *rising = wg_argsort (self->s, x, dim, FALSE);
  int64_t position[MAX_RANK];

  g_assert_no_error (self->s->error);
  for (int64_t i = 0; i < x->numel; i++)
    {
      int64_t along = unravel (x, i, position)[dim];

      if (along == (x->shape[dim] - 1) / 2)
        g_assert_cmpfloat (at (median, position, x->ndim), ==, nth (rising, i));

      /* From here on, the position is that of the element before this one. */
      position[dim]--;
      if (along == 0)
        g_assert_cmpfloat (at (best, position, x->ndim), ==, nth (order, i));
      else
        g_assert_cmpfloat (at (sorted, position, x->ndim), >=, nth (sorted, i));
      g_assert_cmpfloat (nth (sums, i), ==,
                         (along ? at (sums, position, x->ndim) : 0) + nth (x, i));
      position[dim] = nth (order, i);
      g_assert_cmpfloat (nth (sorted, i), ==, at (x, position, x->ndim));
    }
}

static void
check_matmul (Round *self)
{
  WgLayout left = random_shape (self, 2, 0);
  WgLayout right = { .ndim = pick (self, 2, left.ndim) };
  WgDtype dtype = random_dtype (self);
  int64_t inner = left.shape[left.ndim - 1];
  WgTensor *a;
  WgTensor *b;
  WgTensor *result;

  for (int i = 0; i < right.ndim; i++)
    right.shape[i] = pick (self, 0, 2) ? left.shape[left.ndim - right.ndim + i] : 1;
  right.shape[right.ndim - 2] = inner;
  a = random_tensor (self, left, dtype, 5);
  b = random_tensor (self, right, dtype, 5);
  result = wg_matmul (self->s, a, b, NULL);
  g_assert_no_error (self->s->error);
  for (int64_t i = 0; i < result->numel; i++)
    {
      int64_t in_a[MAX_RANK];
      int64_t in_b[MAX_RANK];
      double sum = 0;

      unravel (result, i, in_a);
      unravel (result, i, in_b);
      for (int64_t k = 0; k < inner; k++)
        {
          in_a[a->ndim - 1] = k;
          in_b[a->ndim - 2] = k;
          sum += at (a, in_a, a->ndim) * at (b, in_b, a->ndim);
        }
      g_assert_cmpfloat (nth (result, i), ==, sum);
    }
}

static void
run_rounds (const Property *property, WgDevice *device)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (g_str_hash (property->name));

  for (int i = 0; i < ROUNDS; i++)
    {
      g_auto (WgScope) s = WG_SCOPE_INIT;

      property->check (&(Round){ .s = &s, .device = device, .rand = rand });
    }
}

static void
test_on_cpu (const void *property)
{
  run_rounds (property, wg_device_cpu ());
}

static void
test_on_gpu (const void *property)
{
  if (wg_test_simulate_gpus ("A100"))
    run_rounds (property, wg_device_find ("cuda", NULL));
}

int
main (int argc, char **argv)
{
  static const Property properties[] = {
    { "broadcast", check_broadcast }, { "write", check_write },
    { "reshape", check_reshape },     { "sum", check_sum },
    { "rows", check_rows },           { "matmul", check_matmul }
  };

  wg_test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (properties); i++)
    {
      g_autofree char *cpu = g_strconcat ("/properties/cpu/", properties[i].name, NULL);
      g_autofree char *gpu = g_strconcat ("/properties/gpu/", properties[i].name, NULL);

      g_test_add_data_func (cpu, &properties[i], test_on_cpu);
      g_test_add_data_func (gpu, &properties[i], test_on_gpu);
    }
  return g_test_run ();
}
