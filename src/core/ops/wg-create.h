/* New tensors: constants, sequences and seeded random numbers. */
#pragma once

#include "ops/wg-scope.h"

/* Plain numbers as operands. They go with a tensor on any device. */
WgTensor *wg_float (WgScope *s, double value);
WgTensor *wg_int (WgScope *s, int64_t value);
WgTensor *wg_bool (WgScope *s, gboolean value);

/* Uninitialised. */
WgTensor *wg_empty (WgScope *s, WgDevice *device, WgDtype dtype, const int64_t *shape, int ndim);

/* Uninitialised, with @x's shape and the order of its dimensions in memory. */
WgTensor *wg_empty_like (WgScope *s, const WgTensor *x, WgDevice *device, WgDtype dtype);

WgTensor *wg_zeros (WgScope *s, WgDevice *device, WgDtype dtype, const int64_t *shape, int ndim);
WgTensor *wg_zeros_like (WgScope *s, const WgTensor *x);
WgTensor *wg_eye (WgScope *s, WgDevice *device, WgDtype dtype, int64_t rows, int64_t columns);

/* The int64 numbers from 0 to @count - 1. */
WgTensor *wg_iota (WgScope *s, WgDevice *device, int64_t count);

/* @start, @end and @step are numbers. */
WgTensor *wg_arange (WgScope *s, WgDevice *device, WgDtype dtype, WgTensor *start, WgTensor *end,
                     WgTensor *step);
WgTensor *wg_linspace (WgScope *s, WgDevice *device, WgDtype dtype, double start, double end,
                       int64_t steps);

/* Start one as { .seed = N }. It gives the same numbers on every device and thread count. */
typedef struct
{
  uint64_t seed;
  uint64_t position;
} WgGenerator;

/* These fill @x and return it. The ranges leave out @high. */
WgTensor *wg_fill_uniform (WgScope *s, WgTensor *x, WgGenerator *generator, double low,
                           double high);
WgTensor *wg_fill_normal (WgScope *s, WgTensor *x, WgGenerator *generator, double mean, double std);
WgTensor *wg_fill_integers (WgScope *s, WgTensor *x, WgGenerator *generator, int64_t low,
                            int64_t high);

/* @base to the powers that wg_linspace() gives. */
WgTensor *wg_logspace (WgScope *s, WgDevice *device, WgDtype dtype, double start, double end,
                       int64_t steps, double base);
