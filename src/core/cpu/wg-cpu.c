/* The CPU back end's table, and its small slots. */
#include "cpu/wg-cpu.h"

#include <string.h>
#include <unistd.h>

#include "base/wg-checked.h"
#include "base/wg-system.h"
#include "cpu/wg-families.h"
#include "cpu/wg-parallel.h"
#include "cpu/wg-team.h"

#define WIDE_FLOATS (1U << WG_DTYPE_FLOAT32 | 1U << WG_DTYPE_FLOAT64)
#define NUMBERS (((1U << WG_N_DTYPES) - 1) & ~(1U << WG_DTYPE_BOOL))

enum
{
  NAIVE,
  SIMD,
  BLAS,
  N_VARIANTS
};

/* clang-format off */
static const WgVariant variants[N_VARIANTS + 1] = {
  [NAIVE] = {
    .name = "naive", .idea = N_("Three nested loops on one thread, as in a textbook."),
    .dtypes = WIDE_FLOATS },
  [SIMD] = {
    .name = "simd",
    .idea = N_("Packs blocks to fit the caches and keeps a tile in vector registers, on every core."),
    .dtypes = NUMBERS, .takes_threads = TRUE },
  [BLAS] = {
    .name = "blas", .idea = N_("OpenBLAS, with assembly kernels for each processor."),
    .dtypes = WIDE_FLOATS, .takes_threads = TRUE },
};
/* clang-format on */

static void
probe (WgProbe *result)
{
  *result = (WgProbe){ .n_devices = 1 };
}

static void
read_model_name (char *name, size_t capacity)
{
  g_autofree char *text = NULL;
  char *start = NULL;

  if (g_file_get_contents ("/proc/cpuinfo", &text, NULL, NULL)
      && (start = strstr (text, "model name")) != NULL)
    start = strchr (start, ':');
  if (start != NULL)
    start[strcspn (start, "\n")] = '\0';
  g_strlcpy (name, start != NULL ? g_strstrip (start + 1) : "CPU", capacity);
}

static gboolean
identify (int device, WgIdentity *identity, GError **error)
{
  int64_t available;

  /* Flushing must reach the caches of all the processor's cores, which is what sysconf() counts. */
  *identity =
      (WgIdentity){ .uuid = "cpu",
                    .cache_bytes = MAX (sysconf (_SC_LEVEL3_CACHE_SIZE), wg_cpu_last_cache ()) };
  read_model_name (identity->name, sizeof identity->name);
  wg_system_memory (&available, &identity->memory_bytes);
  return TRUE;
}

static gboolean
find_variant (const char *name, WgDtype dtype, int *index, GError **error)
{
  *index = name == NULL ? SIMD : 0;
  while (name != NULL && *index < N_VARIANTS && strcmp (name, variants[*index].name) != 0)
    ++*index;

  if (*index == N_VARIANTS)
    return wg_fail (error, WG_ERROR_NOT_FOUND, _ ("The CPU has no matrix product named “%s”."),
                    name);
  if (!(variants[*index].dtypes & 1U << dtype))
    return wg_fail (error, WG_ERROR_UNSUPPORTED, _ ("The CPU’s “%s” product does not take %s."),
                    variants[*index].name, wg_dtype_name (dtype));
  return TRUE;
}

static gboolean
variant_facts (int device, const char *variant, WgDtype dtype, WgVariantFacts *facts,
               GError **error)
{
  int index;

  *facts = (WgVariantFacts){ 0 };
  if (!find_variant (variant, dtype, &index, error))
    return FALSE;
  if (index == SIMD)
    g_snprintf (facts->library, sizeof facts->library, "Warpglass %s", wg_cpu_simd_name ());
  return index != BLAS || wg_cpu_blas_describe (facts->library, sizeof facts->library, error);
}

static gboolean
gemm (int device, const WgGemmPlan *plan, WgStream *stream, GError **error)
{
  static gboolean (*const products[N_VARIANTS]) (const WgGemmPlan *, GError **) = {
    [NAIVE] = wg_cpu_gemm_naive,
    [SIMD] = wg_cpu_gemm_simd,
    [BLAS] = wg_cpu_gemm_blas,
  };
  int index;

  if (!find_variant (plan->variant, plan->dtype, &index, error))
    return FALSE;
  return products[index](plan, error);
}

static gboolean
memory_info (int device, int64_t *free_bytes, int64_t *total_bytes, GError **error)
{
  wg_system_memory (free_bytes, total_bytes);
  return TRUE;
}

static gboolean
synchronize (int device, GError **error)
{
  return TRUE;
}

static gboolean
copy (int device, const WgCopyPlan *plan, WgStream *stream, GError **error)
{
  WgMapPlan map = {
    .op = WG_MAP_COPY,
    .compute = WG_COMPUTE_I64,
    .ndim = 1,
    .n_inputs = 1,
    .shape = { plan->bytes },
    .out = { .data = plan->to, .dtype = WG_DTYPE_UINT8, .strides = { 1 } },
    .inputs = { { .data = (void *) plan->from, .dtype = WG_DTYPE_UINT8, .strides = { 1 } } },
  };

  return plan->bytes == 0 || wg_cpu_map (device, &map, stream, error);
}

static void
generate_chunk (int64_t chunk, int thread, void *user_data)
{
  const WgGeneratePlan *plan = user_data;
  int64_t first = chunk * WG_CHUNK_ELEMENTS;

  wg_kernels_get ()->generate (plan, first, MIN (WG_CHUNK_ELEMENTS, plan->count - first));
}

static gboolean
generate (int device, const WgGeneratePlan *plan, WgStream *stream, GError **error)
{
  wg_parallel_for (wg_div_up (plan->count, WG_CHUNK_ELEMENTS), generate_chunk, (void *) plan);
  return TRUE;
}

void
wg_cpu_rest (void)
{
  wg_cpu_blas_stop_threads ();
  wg_team_wait_for_sleep ();
}

const WgBackend *
wg_cpu_backend (void)
{
  static const WgBackend backend = {
    .abi = WG_BACKEND_ABI,
    .name = "cpu",
    .variants = variants,
    .probe = probe,
    .identify = identify,
    .variant_facts = variant_facts,
    .allocate = wg_cpu_allocate,
    .free = wg_cpu_free,
    .memory_info = memory_info,
    .synchronize = synchronize,
    .copy = copy,
    .map = wg_cpu_map,
    .reduce = wg_cpu_reduce,
    .scan = wg_cpu_scan,
    .gemm = gemm,
    .gather = wg_cpu_gather,
    .scatter = wg_cpu_scatter,
    .generate = generate,
  };

  return &backend;
}
