/* The CPU back end. */
#pragma once

#include "backend/wg-backend.h"

const WgBackend *wg_cpu_backend (void);

/* The kernel set in use: "avx512-bf16", "avx512", "avx2" or "portable". It is the widest that the
 * processor has, unless WARPGLASS_SIMD names a narrower one. */
const char *wg_cpu_simd_name (void);

/* Measures the FLOP/s of multiply-adds that never leave the registers, as a product of @dtype does
 * them, on wg_parallel_get_threads() threads. Gives the best of the short runs that fit in
 * @seconds. */
double wg_cpu_measure_peak (WgDtype dtype, double seconds);

/* Returns once no idle thread, of Warpglass's or of OpenBLAS's, is spinning, so that what is timed
 * next has the cores to itself. It takes under a millisecond. The first operation after it is
 * slower, since it wakes or starts the threads. */
void wg_cpu_rest (void);
