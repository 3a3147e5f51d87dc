/* The ops that the CPU does in one pass, against the steps that a gradient or a GPU takes. */
#include <math.h>

#include "autograd/wg-autograd.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-gather.h"
#include "ops/wg-join.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-sort-keys.h"
#include "ops/wg-sort.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"
#include "support/wg-test.h"

#define ROUNDS 120
#define RANK 3

typedef struct
{
  WgScope *s;
  GRand *rand;
  WgTensor *x;
  WgTensor *traced; /* the same values in float64, with a gradient */
} Round;

typedef void (*Check) (Round *round);

static int
pick (Round *self, int least, int most)
{
  return g_rand_int_range (self->rand, least, most + 1);
}

/* Whole numbers below @limit, perhaps transposed and with gaps. */
static WgTensor *
random_tensor (Round *self, const int64_t *shape, WgDtype dtype, int64_t limit)
{
  WgGenerator generator = { .seed = g_rand_int (self->rand) };
  int first = pick (self, 0, RANK - 1);
  int second = pick (self, 0, RANK - 1);
  int step = pick (self, 0, 3) == 0 ? 2 : 1;
  int64_t stored[RANK] = { shape[0], shape[1], shape[2] };
  WgTensor *x;

  stored[first] = shape[second];
  stored[second] = shape[first];
  stored[RANK - 1] *= step;
  x = wg_empty (self->s, wg_device_cpu (), dtype, stored, RANK);
  x = wg_fill_integers (self->s, x, &generator, 0, limit);
  x = wg_slice (self->s, x, RANK - 1, 0, stored[RANK - 1], step);
  return wg_transpose (self->s, x, first, second);
}

static void
assert_same (Round *self, WgTensor *got, WgTensor *expected)
{
  g_assert_no_error (self->s->error);
  g_assert_true (wg_layout_same_shape (&got->layout, &expected->layout));
  g_assert_true (wg_all (self->s, wg_isclose (self->s, wg_cast (self->s, got, expected->dtype),
                                              wg_detach (self->s, expected), 0, 0, TRUE)));
}

static void
check_flip (Round *self)
{
  guint32 dims = pick (self, 0, (1 << RANK) - 1);

  assert_same (self, wg_flip (self->s, self->x, dims), wg_flip (self->s, self->traced, dims));
}

static void
check_triangle (Round *self)
{
  gboolean upper = pick (self, 0, 1);
  int64_t diagonal = pick (self, -1, 1) * pick (self, 0, 1 << pick (self, 0, 10));

  assert_same (self, wg_triangle (self->s, self->x, upper, diagonal),
               wg_triangle (self->s, self->traced, upper, diagonal));
}

static void
check_gather (Round *self)
{
  int dim = pick (self, 0, RANK - 1);
  int64_t size = self->x->shape[dim];
  int64_t shape[RANK];
  g_auto (WgScope) failing = WG_SCOPE_INIT;

  for (int i = 0; i < RANK; i++)
    shape[i] = pick (self, 1, (int) self->x->shape[i] + (i == dim ? 9 : 0));

  WgTensor *index = random_tensor (self, shape, WG_DTYPE_INT64, size);
  WgTensor *last = index;

  assert_same (self, wg_gather (self->s, self->x, dim, index),
               wg_gather (self->s, self->traced, dim, index));

  for (int i = 0; i < RANK; i++)
    last = wg_select (self->s, last, 0, -1);
  wg_fill (self->s, last, wg_int (self->s, pick (self, 0, 1) ? size : -1));
  g_assert_null (wg_gather (&failing, self->x, dim, index));
  g_assert_error (failing.error, WG_ERROR, WG_ERROR_INDEX);
}

/* The sums are whole numbers that float32 holds exactly. */
static void
check_squares (Round *self)
{
  WgDims dims = pick (self, 1, (1 << RANK) - 1);
  gboolean keepdim = pick (self, 0, 1);
  WgTensor *x = wg_to_float (self->s, self->x);

  assert_same (self, wg_sum_squares (self->s, x, dims, keepdim),
               wg_sum_squares (self->s, self->traced, dims, keepdim));
}

/* The unique rows of a one-column matrix are the same elements, found without the shortcut. */
static void
check_unique (Round *self)
{
  WgScope *s = self->s;
  WgTensor *x = wg_flatten (s, self->x, 0, -1);
  WgTensor *inverse;
  WgTensor *counts;
  WgTensor *expected_inverse;
  WgTensor *expected_counts;

  /* This makes infinities and NaN. */
  if (wg_dtype_is_float (x->dtype))
    x = wg_map2 (s, WG_MAP_DIV, wg_sub (s, x, wg_int (s, 2)), wg_flip (s, x, 1));

  WgTensor *values = wg_unique (s, x, TRUE, &inverse, &counts);
  WgTensor *rows = wg_unique (s, wg_unsqueeze (s, x, 1), TRUE, &expected_inverse, &expected_counts);

  assert_same (self, values, wg_select (s, rows, 1, 0));
  assert_same (self, inverse, expected_inverse);
  assert_same (self, counts, expected_counts);
}

static void
run_rounds (gconstpointer data)
{
  const Check *check = data;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < ROUNDS; i++)
    {
      g_auto (WgScope) s = WG_SCOPE_INIT;
      Round round = { .s = &s, .rand = rand };
      int longest = i % 4 == 0 ? 300 : 12;
      int64_t shape[RANK];

      for (int dim = 0; dim < RANK; dim++)
        shape[dim] = pick (&round, 1, dim == 0 ? 3 : longest);
      round.x = random_tensor (&round, shape, pick (&round, WG_DTYPE_UINT8, WG_DTYPE_FLOAT64), 8);
      round.traced = wg_clone (&s, wg_cast (&s, round.x, WG_DTYPE_FLOAT64));
      g_assert_true (wg_set_requires_grad (&s, round.traced, TRUE));
      (*check) (&round);
    }
}

/* Keys of every width, so that the radix sort takes every number of passes. */
static void
test_sort_keys (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  int64_t keys[3000];
  int64_t order[G_N_ELEMENTS (keys)];
  int64_t scratch[G_N_ELEMENTS (keys)];

  for (int shift = 0; shift < 64; shift++)
    {
      int length = g_rand_int_range (rand, 1, G_N_ELEMENTS (keys));

      for (int i = 0; i < length; i++)
        keys[i] = (int64_t) ((uint64_t) g_rand_int (rand) << 32 | g_rand_int (rand)) >> shift;
      wg_sort_keys (keys, length, order, scratch);
      for (int i = 1; i < length; i++)
        {
          int64_t before = order[i - 1];
          int64_t after = order[i];

          g_assert_true (after >= 0 && after < length);
          g_assert_true (keys[before] < keys[after]
                         || (keys[before] == keys[after] && before < after));
        }
    }
}

/* Six keys that lie close together are counted, and the same far apart are sorted. */
static void
test_group_keys (void)
{
  static const int64_t close_keys[] = { 2, -1, 2, 4, -1, 2 };
  static const int64_t expected_firsts[] = { 1, 0, 3 };
  static const int64_t expected_sizes[] = { 2, 3, 1 };
  static const int64_t expected_groups[] = { 1, 0, 1, 2, 0, 1 };
  static const int64_t spacings[] = { 1, 2, G_MAXINT64 / 4 };
  int64_t keys[6];
  int64_t firsts[6];
  int64_t sizes[6];
  int64_t group_at[6];

  for (gsize run = 0; run < G_N_ELEMENTS (spacings); run++)
    {
      WgKeyGroups groups = {
        .wants_group_at = true, .firsts = firsts, .sizes = sizes, .group_at = group_at
      };

      for (int i = 0; i < 6; i++)
        keys[i] = close_keys[i] * spacings[run];
      g_assert_cmpint (wg_group_keys (keys, 6, &groups), ==, 3);
      g_assert_cmpmem (firsts, sizeof expected_firsts, expected_firsts, sizeof expected_firsts);
      g_assert_cmpmem (sizes, sizeof expected_sizes, expected_sizes, sizeof expected_sizes);
      g_assert_cmpmem (group_at, sizeof group_at, expected_groups, sizeof expected_groups);
    }
}

static void
test_nan_keys_stay_apart (void)
{
  static const int64_t keys[] = { 7, 7, 7 };
  int64_t firsts[3];
  int64_t sizes[3];
  int64_t group_at[3];
  WgKeyGroups groups = {
    .has_nan_key = true, .nan_key = 7, .firsts = firsts, .sizes = sizes, .group_at = group_at
  };

  g_assert_cmpint (wg_group_keys (keys, 3, &groups), ==, 3);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    Check check;
  } checks[] = {
    { "/shortcuts/flip", check_flip },     { "/shortcuts/triangle", check_triangle },
    { "/shortcuts/gather", check_gather }, { "/shortcuts/squares", check_squares },
    { "/shortcuts/unique", check_unique },
  };

  wg_test_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++)
    g_test_add_data_func (checks[i].path, &checks[i].check, run_rounds);
  g_test_add_func ("/shortcuts/sort-keys", test_sort_keys);
  g_test_add_func ("/shortcuts/group-keys", test_group_keys);
  g_test_add_func ("/shortcuts/nan-keys-stay-apart", test_nan_keys_stay_apart);
  return g_test_run ();
}
