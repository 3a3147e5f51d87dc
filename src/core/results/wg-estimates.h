/* What a few timings say about the next one. */
#pragma once

#include <glib.h>

/* The quantile at @fraction of an array of double; NaN if it is empty. */
double wg_array_quantile (const GArray *values, double fraction);

/* The standard error of that quantile of independent, positive @values, as a share of it. NaN
 * unless there are at least two. */
double wg_array_quantile_error (const GArray *values, double fraction);

/* How many standard errors are passed by chance with probability @tail, where the standard error
 * has that many @degrees of freedom. */
double wg_student_quantile (double tail, int degrees);

/* The distance between the quartiles of positive @values, as a share. */
double wg_array_spread (const GArray *values);

/* The share by which a whole run may be off without its @rounds showing it. */
double wg_rounds_estimate_bias (const GArray *rounds);
