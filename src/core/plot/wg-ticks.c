/* Round numbers for an axis. */
#include "plot/wg-ticks.h"

#include <math.h>

/* Lets a tick stand on an end of the range in spite of rounding. */
#define SLACK 1e-9

static gboolean
start (WgTicks *ticks, double low, double high, int *most)
{
  ticks->count = 0;
  *most = CLAMP (*most, 1, WG_MAX_TICKS);
  if (!isfinite (low) || !isfinite (high) || low > high)
    return FALSE;
  if (low == high)
    ticks->values[ticks->count++] = low;
  return low < high;
}

double
wg_ticks_step (double span, int parts)
{
  double least = span / MAX (parts, 1);
  double decade = pow (10, floor (log10 (least)));
  double mantissa = least / decade * (1 - SLACK);

  return decade * (mantissa <= 1 ? 1 : mantissa <= 2 ? 2 : mantissa <= 5 ? 5 : 10);
}

static void
fill_multiples (WgTicks *ticks, double low, double high, int most, double least_step)
{
  /* Halved, since the span of two finite numbers may not be finite. */
  double step = MAX (wg_ticks_step ((high / 2 - low / 2) / MAX (most - 1, 1) * 2, 1), least_step);
  double first = ceil (low / step - SLACK);
  double last = floor (high / step + SLACK);
  double per_unit = round (1 / step);

  for (int i = 0; i < most && first + i <= last; i++)
    {
      /* 3 / 10.0 is the double nearest 0.3, and 3 * 0.1 is not. Adding 0 clears a minus zero. */
      double value = (step < 1 && step > 1e-15 ? (first + i) / per_unit : (first + i) * step) + 0.0;

      if (isfinite (value) && (ticks->count == 0 || value > ticks->values[ticks->count - 1]))
        ticks->values[ticks->count++] = value;
    }
}

void
wg_ticks_linear (WgTicks *ticks, double low, double high, int most)
{
  if (start (ticks, low, high, &most))
    fill_multiples (ticks, low, high, most, 0);
}

void
wg_ticks_integer (WgTicks *ticks, double low, double high, int most)
{
  if (start (ticks, ceil (low), floor (high), &most))
    fill_multiples (ticks, ceil (low), floor (high), most, 1);
}

static void
fill_powers (WgTicks *ticks, double base, double low, double high, int most)
{
  int first = (int) ceil (log (low) / log (base) - SLACK);
  int last = (int) floor (log (high) / log (base) + SLACK);
  int stride = MAX ((last - first + most) / most, 1);

  for (int power = first; power <= last && ticks->count < most; power++)
    if (power % stride == 0)
      ticks->values[ticks->count++] = pow (base, power);
}

void
wg_ticks_log (WgTicks *ticks, double low, double high, int most)
{
  static const double mantissas[] = { 1, 2, 5 };

  if (!start (ticks, low > 0 ? low : NAN, high, &most))
    return;

  double decades = log10 (high) - log10 (low);

  if (decades < 0.7)
    fill_multiples (ticks, low, high, most, 0);
  else if (decades * 3 + 1 > most)
    fill_powers (ticks, 10, low, high, most);
  else
    for (int power = (int) floor (log10 (low)); power <= (int) ceil (log10 (high)); power++)
      for (size_t i = 0; i < G_N_ELEMENTS (mantissas) && ticks->count < most; i++)
        {
          double value = mantissas[i] * pow (10, power);

          if (value >= low * (1 - SLACK) && value * (1 - SLACK) <= high)
            ticks->values[ticks->count++] = value;
        }
}

void
wg_ticks_log2 (WgTicks *ticks, double low, double high, int most)
{
  if (start (ticks, low > 0 ? low : NAN, high, &most))
    fill_powers (ticks, 2, low, high, most);
}
