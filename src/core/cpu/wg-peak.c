/* Measures the arithmetic peak of the processor. */
#include <stdatomic.h>

#include "base/wg-system.h"
#include "cpu/wg-cpu.h"
#include "cpu/wg-kernels.h"
#include "cpu/wg-parallel.h"

/* A run takes about 5 ms, so that the time to wake the threads does not count. */
#define ROUNDS_PER_CHUNK 40000
#define CHUNKS_PER_THREAD 64

typedef struct
{
  const WgProductKernels *product;
  _Atomic int64_t operations;
} Run;

static void
spin (int64_t chunk, int thread, void *user_data)
{
  Run *run = user_data;

  atomic_fetch_add (&run->operations, (int64_t) run->product->spin (ROUNDS_PER_CHUNK)
                                          * run->product->terms_per_element);
}

double
wg_cpu_measure_peak (WgDtype dtype, double seconds)
{
  double deadline = wg_system_seconds () + seconds;
  double best = 0;
  double end;

  g_return_val_if_fail (wg_dtype_is_float (dtype), 0);

  do
    {
      Run run = { .product = wg_kernels_get_product (wg_kernels_get (), dtype) };
      double start = wg_system_seconds ();

      wg_parallel_for (wg_parallel_get_threads () * CHUNKS_PER_THREAD, spin, &run);
      end = wg_system_seconds ();
      best = MAX (best, (double) atomic_load (&run.operations) / (end - start));
    }
  while (end < deadline);
  return best;
}
