/* Numbers as text, always with a decimal point. Free each result with g_free(). */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The shortest text that reads back as @value, as Python spells it: 0.1, 2.0, 1e-05, nan, -inf. */
char *wg_format_double (double value);
char *wg_format_float (float value);

/* @digits significant digits, without trailing zeros: 0.00123, 1234, 1.5e+09. */
char *wg_format_significant (double value, int digits);

/* Three significant digits and a decimal prefix: (3.52e11, "FLOP/s") gives "352 GFLOP/s". */
char *wg_format_quantity (double value, const char *unit);

/* 850 ns, 6.1 ms, 125 s. */
char *wg_format_seconds (double seconds);

/* 512 B, 48 KiB, 15.8 GiB. */
char *wg_format_bytes (double bytes);

/* 1,048,576. */
char *wg_format_count (int64_t count);

/* Three digits, or the whole number from 1,000 up: "2.53", "12,345". */
char *wg_format_rounded (double value);

/* A fraction as a percentage: "85%", "<0.1%". */
char *wg_format_share (double share);

/* [2, 3, 4], for shapes and indices. */
char *wg_format_integers (const int64_t *values, int count);
