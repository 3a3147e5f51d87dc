/* Vectorised sums and extremes. */
#include "inspect/wg-sums.h"

#include "base/wg-simd.h"

/* Separate sums, enough to hide the latency of an addition. */
#define LANES 16

WG_SIMD_CLONES WgSums
wg_sums_of_doubles (const double *values, int count)
{
  double origin = values[0];
  double min = origin;
  double max = origin;
  double sum = 0;
  double squares = 0;
  int64_t zeros = 0;

#pragma omp simd reduction(min : min) reduction(max : max) reduction(+ : sum, squares, zeros)
  for (int i = 0; i < count; i++)
    {
      double value = values[i];

      min = value < min ? value : min;
      max = value > max ? value : max;
      zeros += value == 0;
      sum += value - origin;
      squares += (value - origin) * (value - origin);
    }
  return (WgSums){
    .min = min, .max = max, .zeros = zeros, .origin = origin, .sum = sum, .squares = squares
  };
}

WG_SIMD_CLONES WgSums
wg_sums_of_short_floats (const float *values, int count)
{
  float min = values[0];
  float max = values[0];
  double sums[LANES] = { 0 };
  double squares[LANES] = { 0 };
  int zeros = 0;
  int whole = count / LANES * LANES;

#pragma omp simd reduction(min : min) reduction(max : max) reduction(+ : zeros)
  for (int i = 0; i < count; i++)
    {
      min = values[i] < min ? values[i] : min;
      max = values[i] > max ? values[i] : max;
      zeros += values[i] == 0;
    }

  for (const float *row = values; row < values + whole; row += LANES)
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
      {
        sums[lane] += row[lane];
        squares[lane] += (double) row[lane] * row[lane];
      }

  WgSums result = { .min = min, .max = max, .zeros = zeros };
  for (int lane = 0; lane < LANES; lane++)
    {
      double rest = whole + lane < count ? values[whole + lane] : 0;

      result.sum += sums[lane] + rest;
      result.squares += squares[lane] + rest * rest;
    }
  return result;
}
