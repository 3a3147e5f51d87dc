/* The percentiles that a histogram gives. */
#include "view/wg-histogram.h"

const double wg_histogram_percents[WG_HISTOGRAM_PERCENTILES] = {
  0.1, 1, 5, 25, 50, 75, 95, 99, 99.9
};
