/* Inputs and checks for the tests of ops/nn/. Everything is float64 on the CPU, so that a plain
 * loop over doubles can serve as the reference. */
#pragma once

#include <math.h>

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "support/wg-test.h"

#define TOLERANCE 1e-12

/* Stands for two arguments: an array of the sizes, and their number. */
#define SHAPE(...)                                                                                 \
  (const int64_t[]){ __VA_ARGS__ }, sizeof ((const int64_t[]){ __VA_ARGS__ }) / sizeof (int64_t)

static inline WgTensor *
from_values (WgScope *s, const double *values, const int64_t *shape, int ndim)
{
  return wg_scope_take (s, wg_tensor_new_from_host (wg_device_cpu (), WG_DTYPE_FLOAT64, shape, ndim,
                                                    values, &s->error));
}

/* Values from -2 up to 2. */
static inline WgTensor *
random_values (WgScope *s, uint64_t seed, const int64_t *shape, int ndim)
{
  WgGenerator generator = { .seed = seed };

  return wg_fill_uniform (s, wg_empty (s, wg_device_cpu (), WG_DTYPE_FLOAT64, shape, ndim),
                          &generator, -2, 2);
}

static inline double
read_element (const WgTensor *x, const int64_t *position, int ndim)
{
  int64_t offset = 0;

  g_assert_cmpint (x->ndim, ==, ndim);
  for (int i = 0; i < ndim; i++)
    {
      g_assert_true (position[i] >= 0 && position[i] < x->shape[i]);
      offset += position[i] * x->strides[i];
    }
  return wg_tensor_read_double (x, offset);
}

#define AT(x, ...) read_element ((x), SHAPE (__VA_ARGS__))

#define assert_close(got, wanted) g_assert_cmpfloat_with_epsilon ((got), (wanted), TOLERANCE)

static inline void
assert_shape (WgScope *s, const WgTensor *x, const int64_t *shape, int ndim)
{
  g_assert_no_error (s->error);
  g_assert_cmpmem (x->shape, x->ndim * sizeof (int64_t), shape, ndim * sizeof (int64_t));
}

/* Checks that an op gave NULL and an error of that class, and readies the scope for the next op. */
static inline void
assert_refused (WgScope *s, const WgTensor *result, WgErrorCode code)
{
  g_assert_null (result);
  g_assert_error (s->error, WG_ERROR, (int) code);
  g_clear_error (&s->error);
}
