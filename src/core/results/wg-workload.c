/* What can be benchmarked, and how much work each call does. */
#include "results/wg-workload.h"

#include <math.h>

#include "backend/wg-plan.h"
#include "base/wg-error.h"

#define ANY_DTYPE ((1U << WG_N_DTYPES) - 1)

/* clang-format off */
static const WgVariant no_variants[] = { { NULL } };

static const WgVariant cpu_kernel[] = {
  { .name = "simd", .dtypes = ANY_DTYPE, .takes_threads = TRUE,
    .idea = N_ ("The console’s own kernel: vector instructions, on every core once the work is large.") },
  { NULL },
};

static const WgVariant gpu_kernel[] = {
  { .name = "kernel", .dtypes = ANY_DTYPE,
    .idea = N_ ("The console’s own kernel, with neighbouring threads on neighbouring addresses.") },
  { NULL },
};

static const WgVariant transfer_variants[] = {
  { .name = "to-device", .dtypes = ANY_DTYPE,
    .idea = N_ ("From ordinary host memory, which the driver first copies to a buffer of its own.") },
  { .name = "to-device-pinned", .dtypes = ANY_DTYPE, .pinned = TRUE,
    .idea = N_ ("From pinned host memory, which the GPU reads directly.") },
  { .name = "to-host", .dtypes = ANY_DTYPE, .to_host = TRUE,
    .idea = N_ ("To ordinary host memory, by way of the driver’s buffer.") },
  { .name = "to-host-pinned", .dtypes = ANY_DTYPE, .to_host = TRUE, .pinned = TRUE,
    .idea = N_ ("To pinned host memory, which the GPU writes directly.") },
  { .name = "peer", .dtypes = ANY_DTYPE, .from_peer = TRUE,
    .idea = N_ ("From the next GPU to this one.") },
  { NULL },
};

static const WgVariant overlap_variants[] = {
  { .name = "one-stream", .dtypes = ANY_DTYPE, .pinned = TRUE,
    .idea = N_ ("Each piece is copied in, added and copied out before the next one starts.") },
  { .name = "streams", .dtypes = ANY_DTYPE, .pinned = TRUE, .many_streams = TRUE,
    .idea = N_ ("Copies and kernels have streams of their own, which wait for one another through events.") },
  { NULL },
};

/* The fields of the kinds that run one kernel of the console. */
#define CONSOLE_KERNEL \
  .summary = N_ ("The console’s own kernel, in bytes per second."), \
  .cpu_variants = cpu_kernel, .gpu_variants = gpu_kernel

/* The fields of the kinds that copy between the host and a GPU. */
#define CROSSES_BUS \
  .summary = N_ ("Between the host’s memory and a GPU’s, so it needs a GPU."), \
  .cpu_variants = no_variants, .crosses_bus = TRUE

static const WgWorkloadKind product = {
  .recipe = WG_RECIPE_PRODUCT, .is_product = TRUE,
  .summary = N_ ("A ladder of kernels, from the textbook loop to the vendor’s library.") };
static const WgWorkloadKind pointwise = { .recipe = WG_RECIPE_POINTWISE, CONSOLE_KERNEL };
static const WgWorkloadKind reduction = { .recipe = WG_RECIPE_REDUCTION, CONSOLE_KERNEL, .reduces = TRUE };
static const WgWorkloadKind scan = { .recipe = WG_RECIPE_SCAN, CONSOLE_KERNEL };
static const WgWorkloadKind transpose = { .recipe = WG_RECIPE_TRANSPOSE, CONSOLE_KERNEL };
static const WgWorkloadKind copy = { .recipe = WG_RECIPE_COPY, CONSOLE_KERNEL };
static const WgWorkloadKind transfer = {
  .recipe = WG_RECIPE_TRANSFER, CROSSES_BUS, .gpu_variants = transfer_variants, .is_sized_in_bytes = TRUE };
static const WgWorkloadKind overlap = {
  .recipe = WG_RECIPE_OVERLAP, CROSSES_BUS, .gpu_variants = overlap_variants, .compares_streams = TRUE };

const WgWorkload wg_workloads[] = {
  { .name = "matmul", .title = N_ ("Matrix product"), .kind = &product,
    .n_inputs = 2, .arrays = 3, .operations = 2 },
  { .name = "add", .title = N_ ("Addition"), .kind = &pointwise, .op = WG_MAP_ADD,
    .n_inputs = 2, .arrays = 3, .operations = 1, .can_loop = TRUE },
  { .name = "mul", .title = N_ ("Multiplication"), .kind = &pointwise, .op = WG_MAP_MUL,
    .n_inputs = 2, .arrays = 3, .operations = 1 },
  { .name = "exp", .title = N_ ("Exponential"), .kind = &pointwise, .op = WG_MAP_EXP,
    .n_inputs = 1, .arrays = 2, .operations = 1 },
  { .name = "sum", .title = N_ ("Sum"), .kind = &reduction, .op = WG_REDUCE_SUM,
    .n_inputs = 1, .arrays = 1, .operations = 1 },
  { .name = "softmax", .title = N_ ("Softmax"), .kind = &scan, .op = WG_SCAN_SOFTMAX,
    .n_inputs = 1, .arrays = 2, .operations = 5 },
  { .name = "transpose", .title = N_ ("Transpose"), .kind = &transpose, .op = WG_MAP_COPY,
    .n_inputs = 1, .arrays = 2 },
  { .name = "copy", .title = N_ ("Copy"), .kind = &copy, .op = WG_MAP_COPY,
    .n_inputs = 1, .arrays = 2 },
  { .name = "transfer", .title = N_ ("Transfer"), .kind = &transfer, .op = WG_MAP_COPY,
    .n_inputs = 1, .arrays = 1 },
  { .name = "overlap", .title = N_ ("Copies and kernels overlapped"), .kind = &overlap, .op = WG_MAP_ADD,
    .n_inputs = 2, .arrays = 3 },
  { NULL },
};
/* clang-format on */

const WgWorkload *
wg_workload_find (const char *name)
{
  for (const WgWorkload *workload = wg_workloads; workload->name != NULL; workload++)
    if (g_strcmp0 (workload->name, name) == 0)
      return workload;
  return NULL;
}

const WgVariant *
wg_variant_find (const WgVariant *variants, const char *name)
{
  for (const WgVariant *variant = variants; variant != NULL && variant->name != NULL; variant++)
    if (g_str_equal (variant->name, name))
      return variant;
  return NULL;
}

gboolean
wg_variant_is_named (const WgVariant *self, const char *backend, const char *typed)
{
  g_autofree char *qualified = g_strconcat (backend, ":", self->name, NULL);

  return g_str_equal (typed, self->name) || g_str_equal (typed, qualified);
}

double
wg_workload_count_flops (const WgWorkload *self, WgExtent extent)
{
  double elements = (double) extent.m * (double) extent.n;

  return self->operations * elements * (self->kind->is_product ? (double) extent.k : 1);
}

double
wg_workload_count_bytes (const WgWorkload *self, WgExtent extent, int element_size)
{
  double m = (double) extent.m;
  double n = (double) extent.n;
  double k = (double) extent.k;

  if (self->kind->is_sized_in_bytes)
    return m;
  if (self->kind->is_product)
    return element_size * (m * k + k * n + m * n);
  return element_size * (self->arrays * m * n);
}

WgExtent
wg_extent_square (int64_t side)
{
  return (WgExtent){ .m = side, .n = side, .k = side };
}

gboolean
wg_extent_is_square (WgExtent self)
{
  return self.m == self.n && self.n == self.k;
}

int64_t
wg_extent_get_size (WgExtent self)
{
  if (wg_extent_is_square (self))
    return self.m;
  return llround (cbrt ((double) self.m * (double) self.n * (double) self.k));
}

static gboolean
parse_side (char *text, int64_t *side)
{
  static const struct
  {
    const char *suffix;
    int shift;
  } units[] = {
    { "", 0 },   { "B", 0 },    { "K", 10 }, { "KiB", 10 },
    { "M", 20 }, { "MiB", 20 }, { "G", 30 }, { "GiB", 30 },
  };
  char *suffix;

  g_strstrip (text);
  if (!g_ascii_isdigit (*text))
    return FALSE;

  guint64 value = g_ascii_strtoull (text, &suffix, 10);

  g_strchug (suffix);
  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_ascii_strcasecmp (suffix, units[i].suffix) == 0)
      {
        *side = (int64_t) (value << units[i].shift);
        return value >= 1 && value <= (guint64) WG_MAX_SIDE >> units[i].shift;
      }
  return FALSE;
}

gboolean
wg_extent_parse (const char *text, WgExtent *extent, GError **error)
{
  g_autoptr (GString) plain = g_string_new (text);

  g_string_replace (plain, "×", "x", 0);

  g_auto (GStrv) parts = g_strsplit_set (plain->str, "xX", 4);
  guint count = g_strv_length (parts);

  if (count == 1 && parse_side (parts[0], &extent->m))
    *extent = wg_extent_square (extent->m);
  else if (count != 3 || !parse_side (parts[0], &extent->m) || !parse_side (parts[1], &extent->n)
           || !parse_side (parts[2], &extent->k))
    return wg_fail (
        error, WG_ERROR_USAGE,
        _ ("“%s” is not a size. Give a whole number from 1 to 2^40, or MxNxK for a matrix product."),
        text);
  return TRUE;
}
