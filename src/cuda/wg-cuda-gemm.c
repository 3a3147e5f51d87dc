/* The ladder of matrix products: which variant can run, which one is the default, and its launch.
 */
#include "cuda/wg-cuda-cublas.h"
#include "cuda/wg-cuda-launch.h"

#define FLOATS (1U << WG_DTYPE_FLOAT32 | 1U << WG_DTYPE_FLOAT64)
#define HALVES (1U << WG_DTYPE_FLOAT16 | 1U << WG_DTYPE_BFLOAT16)
#define DEFAULT_BLOCK_SIZE 32

/* Under a watchdog, a launch gets this many multiply-adds per multiprocessor: well under a second
 * of the slowest variant. Those with register tiles get more. */
#define WATCHDOG_WORK (INT64_C (1) << 26)

typedef enum
{
  NAIVE,
  COALESCED,
  SHARED,
  REGISTERS,
  WARP_TILES,
  TENSOR_CORES,
  CUBLAS,
  CUBLAS_TF32,
  N_VARIANTS
} VariantId;

/* clang-format off */
const WgVariant wg_cuda_variants[] = {
  [NAIVE] = {
    .name = "naive", .idea = N_("One thread per element; a warp's reads lie a whole row apart."),
    .dtypes = FLOATS, .takes_block_size = TRUE },
  [COALESCED] = {
    .name = "coalesced", .idea = N_("Neighbouring threads read neighbouring addresses, so their reads merge."),
    .dtypes = FLOATS, .takes_block_size = TRUE },
  [SHARED] = {
    .name = "shared", .idea = N_("A block loads each tile once into shared memory and reuses it."),
    .dtypes = FLOATS },
  [REGISTERS] = {
    .name = "registers", .idea = N_("Each thread keeps a tile of sums in registers and reads far less."),
    .dtypes = FLOATS },
  [WARP_TILES] = {
    .name = "warp-tiles", .idea = N_("A tile per warp, 128-bit loads, and double buffering to hide their latency."),
    .dtypes = FLOATS },
  [TENSOR_CORES] = {
    .name = "tensor-cores", .idea = N_("Warps hand 16×16 tiles of halves to the tensor cores; sums are float32."),
    .dtypes = HALVES, .tensor_cores = TRUE },
  [CUBLAS] = {
    .name = "cublas", .idea = N_("NVIDIA's own library, at the full precision of the type."),
    .dtypes = FLOATS | HALVES, .tensor_cores = TRUE, .float64_tensor_cores = TRUE },
  [CUBLAS_TF32] = {
    .name = "cublas-tf32", .idea = N_("cuBLAS on tensor cores, with float32 inputs rounded to 11 bits (TF32)."),
    .dtypes = 1U << WG_DTYPE_FLOAT32, .tensor_cores = TRUE, .tf32 = TRUE },
  [N_VARIANTS] = { NULL },
};
/* clang-format on */

static gboolean
find_variant (const char *name, WgDtype dtype, VariantId *variant, GError **error)
{
  for (*variant = NAIVE; *variant < N_VARIANTS; (*variant)++)
    if (g_str_equal (wg_cuda_variants[*variant].name, name))
      return (wg_cuda_variants[*variant].dtypes & 1U << dtype) != 0
             || wg_fail (error, WG_ERROR_UNSUPPORTED, _ ("The variant %s does not take %s."), name,
                         wg_dtype_name (dtype));
  return wg_fail (error, WG_ERROR_NOT_FOUND, _ ("CUDA has no matmul variant named “%s”."), name);
}

static gboolean
has_vector_rows (const WgMatrix *matrix, int64_t columns, const WgGemmPlan *plan)
{
  int size = wg_dtype_size (plan->dtype);

  return matrix->column_stride == size && wg_cuda_is_aligned (matrix->data, matrix->row_stride)
         && wg_cuda_is_aligned (NULL, columns * size)
         && (plan->batch == 1 || wg_cuda_is_aligned (NULL, matrix->batch_stride));
}

static const WgMatmulKernel *
get_kernel (VariantId variant, WgDtype dtype, gboolean aligned)
{
  static const WgMatmulKernel *const pairs[] = {
    [NAIVE] = wg_kernels_matmul_naive,           [COALESCED] = wg_kernels_matmul_coalesced,
    [SHARED] = wg_kernels_matmul_shared,         [REGISTERS] = wg_kernels_matmul_registers,
    [WARP_TILES] = wg_kernels_matmul_warp_tiles, [TENSOR_CORES] = wg_kernels_matmul_tensor_cores,
  };
  int second = dtype == WG_DTYPE_FLOAT64 || dtype == WG_DTYPE_BFLOAT16;

  if (variant == SHARED && (FLOATS & 1U << dtype) == 0)
    return &wg_kernels_matmul_converting[!wg_dtype_is_float (dtype)];
  if (variant == WARP_TILES && aligned)
    return &wg_kernels_matmul_warp_tiles_aligned[second];
  return &pairs[variant][second];
}

/* A new GPU may be running code that was compiled for an old one, so both must qualify. */
static gboolean
check_tensor_cores (const WgCudaLimits *limits, VariantId variant, WgDtype dtype, GError **error)
{
  const char *kind = variant == CUBLAS_TF32 ? "TF32" : wg_dtype_name (dtype);
  int needed = dtype == WG_DTYPE_FLOAT16 ? 70 : 80;
  struct cudaFuncAttributes attributes;

  if (variant != TENSOR_CORES && variant != CUBLAS_TF32)
    return TRUE;
  if (limits->capability < needed)
    return wg_fail (error, WG_ERROR_UNSUPPORTED,
                    _ ("Tensor cores for %s need compute capability %d.0; this GPU has %d.%d."),
                    kind, needed / 10, limits->capability / 10, limits->capability % 10);
  if (variant == CUBLAS_TF32)
    return TRUE;
  return wg_cuda_call (error, cudaFuncGetAttributes, &attributes,
                       get_kernel (variant, dtype, FALSE)->kernel.function)
         && (attributes.ptxVersion >= needed
             || wg_fail (
                 error, WG_ERROR_UNSUPPORTED,
                 _ ("Tensor cores for %s need a build for compute capability %d.0 or later."), kind,
                 needed / 10));
}

static int64_t
count_blocks_per_launch (const WgCudaLimits *limits, VariantId variant, int64_t tile, int64_t k)
{
  int64_t work = variant <= SHARED ? WATCHDOG_WORK : 16 * WATCHDOG_WORK;

  if (!limits->has_watchdog)
    return WG_CUDA_MAX_BLOCKS;

  /* A block of less than a warp still takes a warp's time. */
  return limits->multiprocessors * MAX (work / MAX (tile * tile, WG_WARP_SIZE) / MAX (k, 1), 1);
}

static gboolean
launch_variant (const WgCudaLimits *limits, VariantId variant, const WgGemmPlan *plan,
                WgStream *stream, GError **error)
{
  bool aligned =
      has_vector_rows (&plan->a, plan->k, plan) && has_vector_rows (&plan->b, plan->n, plan);
  const WgMatmulKernel *chosen = get_kernel (variant, plan->dtype, aligned);
  int side = plan->block_size > 0 ? plan->block_size : DEFAULT_BLOCK_SIZE;
  int64_t tile = chosen->tile > 0 ? chosen->tile : side;
  WgMatmulArgs args = { .plan = *plan,
                        .tile_rows = wg_div_up (plan->m, tile),
                        .tile_columns = wg_div_up (plan->n, tile),
                        .first_tile = 0,
                        .aligned = aligned };
  WgLaunch launch = {
    .limits = limits, .stream = stream, .kernel = &chosen->kernel, .threads = chosen->threads
  };
  int64_t tiles = plan->batch * args.tile_rows * args.tile_columns;
  int64_t per_launch = count_blocks_per_launch (limits, variant, tile, plan->k);

  if (chosen->threads == 0)
    launch.threads = launch.thread_rows = side;

  for (; args.first_tile < tiles; args.first_tile += per_launch)
    {
      launch.blocks = MIN (tiles - args.first_tile, per_launch);
      if (!wg_cuda_launch (&launch, &args, error))
        return FALSE;
    }
  return TRUE;
}

/* Without cuBLAS. Large tiles leave multiprocessors idle on a small product. */
static VariantId
choose_own_variant (const WgCudaLimits *limits, const WgGemmPlan *plan)
{
  gboolean small = MIN (plan->m, plan->n) <= 32
                   || plan->batch * plan->m * plan->n < limits->multiprocessors * 2048;

  if (!wg_dtype_is_float (plan->dtype) || small)
    return SHARED;
  if (FLOATS & 1U << plan->dtype)
    return WARP_TILES;
  return check_tensor_cores (limits, TENSOR_CORES, plan->dtype, NULL) ? TENSOR_CORES : SHARED;
}

static gboolean
run_default (int device, const WgCudaLimits *limits, const WgGemmPlan *plan, WgStream *stream,
             GError **error)
{
  if (wg_dtype_is_float (plan->dtype) && wg_cublas_takes_as_is (plan))
    {
      g_autoptr (GError) failure = NULL;

      if (wg_cublas_gemm (device, plan, FALSE, stream, &failure))
        return TRUE;
      if (failure->code != WG_ERROR_UNSUPPORTED && failure->code != WG_ERROR_NO_MEMORY)
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
    }
  return launch_variant (limits, choose_own_variant (limits, plan), plan, stream, error);
}

gboolean
wg_cuda_gemm (int device, const WgGemmPlan *plan, WgStream *stream, GError **error)
{
  const WgCudaLimits *limits = wg_cuda_select (device, error);
  VariantId variant;

  if (limits == NULL)
    return FALSE;
  if (plan->variant == NULL)
    return run_default (device, limits, plan, stream, error);
  if (!find_variant (plan->variant, plan->dtype, &variant, error)
      || !check_tensor_cores (limits, variant, plan->dtype, error))
    return FALSE;
  if (variant >= CUBLAS)
    return wg_cublas_gemm (device, plan, variant == CUBLAS_TF32, stream, error);
  return launch_variant (limits, variant, plan, stream, error);
}

gboolean
wg_cuda_variant_facts (int device, const char *name, WgDtype dtype, WgVariantFacts *facts,
                       GError **error)
{
  const WgCudaLimits *limits = wg_cuda_select (device, error);
  struct cudaFuncAttributes attributes;
  const WgMatmulKernel *chosen;
  VariantId variant;

  *facts = (WgVariantFacts){ 0 };
  if (limits == NULL || !find_variant (name, dtype, &variant, error)
      || !check_tensor_cores (limits, variant, dtype, error))
    return FALSE;
  if (variant >= CUBLAS)
    return wg_cublas_describe (device, facts->library, sizeof facts->library, error);

  chosen = get_kernel (variant, dtype, TRUE);
  if (!wg_cuda_call (error, cudaFuncGetAttributes, &attributes, chosen->kernel.function))
    return FALSE;
  facts->registers = attributes.numRegs;
  facts->shared_bytes = (int) attributes.sharedSizeBytes;
  facts->threads_per_block =
      chosen->threads > 0 ? chosen->threads : DEFAULT_BLOCK_SIZE * DEFAULT_BLOCK_SIZE;
  return TRUE;
}
