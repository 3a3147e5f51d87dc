/* Chooses the kernel set for this processor. */
#include "cpu/wg-kernels.h"

#include <pthread.h>
#include <stdatomic.h>

#include "cpu/wg-cpu.h"

#define MOST_SETS 4

static const WgKernels *runnable[MOST_SETS + 1];
static const WgKernels *_Atomic current;

static void
find_runnable (void)
{
  int count = 0;

#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx512f") && __builtin_cpu_supports ("avx512vl")
      && __builtin_cpu_supports ("avx512bw") && __builtin_cpu_supports ("avx512dq"))
    {
      /* Plain AVX-512 has the same loops, without the bfloat16 product. */
      static WgKernels avx512;

      avx512 = wg_kernels_avx512_bf16;
      avx512.name = "avx512";
      avx512.bfloat16_product = NULL;
      if (__builtin_cpu_supports ("avx512bf16"))
        runnable[count++] = &wg_kernels_avx512_bf16;
      runnable[count++] = &avx512;
    }
  /* Every processor with these two has F16C as well. */
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    runnable[count++] = &wg_kernels_avx2;
#endif
  runnable[count] = &wg_kernels_portable;
}

const WgKernels *const *
wg_kernels_list (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, find_runnable);
  return runnable;
}

static const WgKernels *
choose_default (void)
{
  const WgKernels *const *list = wg_kernels_list ();

  for (int i = 0; list[i] != NULL; i++)
    if (g_strcmp0 (list[i]->name, g_getenv ("WARPGLASS_SIMD")) == 0)
      return list[i];
  return list[0];
}

void
wg_kernels_use (const WgKernels *kernels)
{
  atomic_store (&current, kernels != NULL ? kernels : choose_default ());
}

const WgKernels *
wg_kernels_get (void)
{
  if (G_UNLIKELY (atomic_load (&current) == NULL))
    wg_kernels_use (NULL);
  return atomic_load (&current);
}

const char *
wg_cpu_simd_name (void)
{
  return wg_kernels_get ()->name;
}
