/* Random numbers from the distributions that are built on uniform and normal ones. */
#include "ops/wg-random.h"

#include <math.h>

#include "backend/wg-convert.h"
#include "ops/wg-clamp.h"
#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-pointwise.h"
#include "ops/wg-reduce.h"
#include "ops/wg-sort.h"
#include "ops/wg-statistics.h"
#include "ops/wg-view.h"

WgTensor *
wg_uniform_like (WgScope *s, const WgTensor *model, WgGenerator *generator)
{
  if (s->error)
    return NULL;

  WgTensor *x = wg_empty (s, model->device, WG_DTYPE_FLOAT64, model->shape, model->ndim);
  return wg_fill_uniform (s, x, generator, 0, 1);
}

WgTensor *
wg_random_permutation (WgScope *s, WgDevice *device, WgDtype dtype, int64_t count,
                       WgGenerator *generator)
{
  WgTensor *keys = wg_empty (s, device, WG_DTYPE_FLOAT64, &count, 1);
  WgTensor *order = wg_argsort (s, wg_fill_uniform (s, keys, generator, 0, 1), 0, FALSE);

  if (order == NULL)
    return NULL;
  if (wg_dtype_is_float (dtype) && count - 1 > ldexp (1, wg_dtype_precision (dtype)))
    return wg_scope_fail (s, WG_ERROR_TYPE, _ ("%s cannot hold every whole number below %lld."),
                          wg_dtype_name (dtype), (long long) count);
  if (count > 0)
    wg_check_number_fits (s, wg_int (s, count - 1), dtype);
  return wg_cast (s, order, dtype);
}

WgTensor *
wg_random_normal (WgScope *s, WgTensor *mean, WgTensor *std, WgGenerator *generator)
{
  mean = wg_detach (s, mean);
  std = wg_detach (s, std);

  /* The sum serves as new memory of the right shape and type. */
  WgTensor *noise = wg_add (s, mean, std);
  if (!wg_all (s, wg_map2 (s, WG_MAP_GE, std, wg_int (s, 0))))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("A standard deviation cannot be negative."));
  noise = wg_fill_normal (s, noise, generator, 0, 1);
  return wg_add (s, wg_mul (s, noise, std), mean);
}

WgTensor *
wg_bernoulli_like (WgScope *s, const WgTensor *model, WgTensor *p, WgGenerator *generator)
{
  if (!wg_check_probabilities (s, p))
    return NULL;
  return wg_cast (s, wg_map2 (s, WG_MAP_LT, wg_uniform_like (s, model, generator), p),
                  model->dtype);
}

static WgTensor *
standard_exponential_like (WgScope *s, const WgTensor *model, WgGenerator *generator)
{
  return wg_neg (s, wg_map1 (s, WG_MAP_LOG1P, wg_neg (s, wg_uniform_like (s, model, generator))));
}

WgTensor *
wg_exponential_like (WgScope *s, const WgTensor *model, double rate, WgGenerator *generator)
{
  if (!wg_check_float (s, "exponential_", model))
    return NULL;
  if (!(rate > 0))
    return wg_scope_fail (s, WG_ERROR_FAILED, _ ("The rate must be greater than zero."));
  return wg_cast (s,
                  wg_div (s, standard_exponential_like (s, model, generator), wg_float (s, rate)),
                  model->dtype);
}

/* The classes with the largest weights, after each weight is divided by an exponential number. */
static WgTensor *
draw_without_replacement (WgScope *s, WgTensor *weights, int64_t count, WgGenerator *generator)
{
  WgTensor *keys = wg_div (s, weights, standard_exponential_like (s, weights, generator));

  return wg_clone (s, wg_narrow (s, wg_argsort (s, keys, -1, TRUE), -1, 0, count));
}

/* Looks up random points among the running sums of the weights. */
static WgTensor *
draw_with_replacement (WgScope *s, WgTensor *weights, int64_t count, WgGenerator *generator)
{
  int last = weights->ndim - 1;
  int64_t shape[2] = { weights->shape[0] };

  shape[last] = count;

  WgTensor *points = wg_empty (s, weights->device, WG_DTYPE_FLOAT64, shape, weights->ndim);
  WgTensor *sums = wg_scan (s, WG_SCAN_SUM, weights, -1, NULL);
  points = wg_mul (s, wg_fill_uniform (s, points, generator, 0, 1), wg_narrow (s, sums, -1, -1, 1));
  return wg_clamp (s, wg_searchsorted (s, sums, points, TRUE), NULL,
                   wg_int (s, weights->shape[last] - 1));
}

WgTensor *
wg_multinomial (WgScope *s, WgTensor *weights, int64_t count, gboolean replacement,
                WgGenerator *generator)
{
  if (!wg_check_float (s, "multinomial", weights)
      || !wg_check_ndim (s, "multinomial", weights, 1, 2))
    return NULL;

  int last = weights->ndim - 1;
  gboolean are_too_few = !replacement && count > weights->shape[last];
  weights = wg_cast (s, wg_detach (s, weights), WG_DTYPE_FLOAT64);

  WgTensor *totals = wg_sum (s, weights, WG_DIM (last), TRUE);
  if (count < 1 || are_too_few || !wg_all (s, wg_map2 (s, WG_MAP_GE, weights, wg_int (s, 0)))
      || !wg_all (s, totals) || !wg_all (s, wg_map1 (s, WG_MAP_ISFINITE, totals)))
    return wg_scope_fail (
        s, WG_ERROR_FAILED,
        _ ("Cannot draw %lld from these weights. They must be finite, not negative and not all zero."),
        (long long) count);
  if (replacement)
    return draw_with_replacement (s, weights, count, generator);
  return draw_without_replacement (s, weights, count, generator);
}
