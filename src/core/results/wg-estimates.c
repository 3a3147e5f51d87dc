/* Quantiles, their standard errors, and Student's distribution. */
#include "results/wg-estimates.h"

#include <math.h>
#include <stdlib.h>

/* Past this, Student's distribution is within 2% of the normal one in every tail that we use. */
#define MOST_DEGREES 400
/* What stays the same through a run, such as the addresses of its code, moves it by about this. */
#define LEAST_BIAS 0.02
/* A machine's slow spells outlast a round, so more rounds do not average all of their spread away.
 */
#define BIAS_PER_SPREAD 0.5

static int
compare_doubles (const void *left, const void *right)
{
  double a = *(const double *) left;
  double b = *(const double *) right;

  return (a > b) - (a < b);
}

static double *
copy_sorted (const GArray *values)
{
  double *sorted = g_memdup2 (values->data, values->len * sizeof (double));

  qsort (sorted, values->len, sizeof (double), compare_doubles);
  return sorted;
}

double
wg_array_quantile (const GArray *values, double fraction)
{
  if (values->len == 0)
    return NAN;

  g_autofree double *sorted = copy_sorted (values);
  double position = fraction * (values->len - 1);
  guint below = (guint) position;
  guint above = MIN (below + 1, values->len - 1);

  return sorted[below] + (sorted[above] - sorted[below]) * (position - below);
}

/* Whatever the distribution, the rank of a true quantile among the values varies by a known step.
 * So the values two steps to either side give its error. That also holds for a time that jumps
 * between two levels, where an estimate from the nearest values would see only one of them. */
double
wg_array_quantile_error (const GArray *values, double fraction)
{
  if (values->len < 2)
    return NAN;

  g_autofree double *sorted = copy_sorted (values);
  double step = sqrt (values->len * fraction * (1 - fraction));
  double rank = (values->len - 1) * fraction;
  guint low = (guint) fmax (floor (rank - 2 * step), 0);
  guint high = (guint) fmin (ceil (rank + 2 * step), values->len - 1);

  return log (sorted[high] / sorted[low]) / ((high - low) / step);
}

double
wg_array_spread (const GArray *values)
{
  return log (wg_array_quantile (values, 0.75) / wg_array_quantile (values, 0.25));
}

double
wg_rounds_estimate_bias (const GArray *rounds)
{
  return LEAST_BIAS + BIAS_PER_SPREAD * wg_array_spread (rounds);
}

/* The chance of passing @t. For whole degrees of freedom it is a finite series in the angle. */
static double
student_tail (double t, int degrees)
{
  if (degrees > MOST_DEGREES)
    return erfc (t / G_SQRT2) / 2;

  double angle = atan (t / sqrt (degrees));
  double cosine = cos (angle);
  gboolean odd = degrees % 2 == 1;
  double term = odd ? cosine : 1;
  double sum = 0;

  for (int power = odd; power <= degrees - 2; power += 2)
    {
      sum += term;
      term *= cosine * cosine * (power + 1) / (power + 2);
    }

  double inside = odd ? (angle + sin (angle) * sum) / G_PI_2 : sin (angle) * sum;

  return (1 - inside) / 2;
}

double
wg_student_quantile (double tail, int degrees)
{
  double low = 1e-3;
  double high = 1e12;

  while (high / low > 1.0001)
    {
      double middle = sqrt (low * high);

      if (student_tail (middle, degrees) > tail)
        low = middle;
      else
        high = middle;
    }
  return high;
}
