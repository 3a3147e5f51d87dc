/* The `naive` product: the definition, as three loops on one thread. It is slow because each step
 * of the inner loop reads another cache line of B, and waits for the previous addition. */
#include "cpu/wg-families.h"

#define DEFINE_MULTIPLY(T)                                                                         \
  static void multiply_##T (const WgGemmPlan *plan, int64_t batch)                                 \
  {                                                                                                \
    T *c = (T *) plan->c.data + batch * plan->m * plan->n;                                         \
    for (int64_t i = 0; i < plan->m; i++)                                                          \
      for (int64_t j = 0; j < plan->n; j++)                                                        \
        {                                                                                          \
          T sum = 0;                                                                               \
          for (int64_t p = 0; p < plan->k; p++)                                                    \
            sum += *(T *) wg_panel_of (&plan->a, batch, i, p).data                                 \
                   * *(T *) wg_panel_of (&plan->b, batch, p, j).data;                              \
          c[i * plan->n + j] = sum;                                                                \
        }                                                                                          \
  }

/* clang-format off */
DEFINE_MULTIPLY (float)
DEFINE_MULTIPLY (double)
/* clang-format on */

gboolean
wg_cpu_gemm_naive (const WgGemmPlan *plan, GError **error)
{
  for (int64_t batch = 0; batch < plan->batch; batch++)
    if (plan->dtype == WG_DTYPE_FLOAT32)
      multiply_float (plan, batch);
    else
      multiply_double (plan, batch);
  return TRUE;
}
