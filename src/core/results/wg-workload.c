/* What can be benchmarked, and how much work each call does. */
#include "results/wg-workload.h"

#include <math.h>

#include "base/wg-error.h"

const WgWorkload wg_workloads[] = {
  { "matmul", N_ ("Matrix product"), WG_WORK_PRODUCT, 3, 2 },
  { "add", N_ ("Addition"), WG_WORK_ELEMENTS, 3, 1 },
  { "mul", N_ ("Multiplication"), WG_WORK_ELEMENTS, 3, 1 },
  { "exp", N_ ("Exponential"), WG_WORK_ELEMENTS, 2, 1 },
  { "sum", N_ ("Sum"), WG_WORK_ELEMENTS, 1, 1 },
  { "softmax", N_ ("Softmax"), WG_WORK_ELEMENTS, 2, 5 },
  { "transpose", N_ ("Transpose"), WG_WORK_ELEMENTS, 2, 0 },
  { "copy", N_ ("Copy"), WG_WORK_ELEMENTS, 2, 0 },
  { "transfer", N_ ("Transfer"), WG_WORK_BYTES, 1, 0, TRUE },
  { "overlap", N_ ("Copies and kernels overlapped"), WG_WORK_ELEMENTS, 3, 0, TRUE },
  { NULL },
};

const WgPreset wg_presets[] = {
  { "quick", N_ ("Quick look"),
    N_ ("Matrix product and addition on every device. The CPU takes under 20 seconds.") },
  { "threads", N_ ("Threads"),
    N_ ("One CPU thread against all of them, and the size from which they pay off.") },
  { "overhead", N_ ("Call overhead"),
    N_ ("100,000 times x + x on a tiny and a large matrix, and what a missing synchronisation hides.") },
  { "block-size", N_ ("Block size"),
    N_ ("One product kernel with thread blocks of side 1, 16, 32 and 64, beside the CPU.") },
  { NULL },
};

const WgWorkload *
wg_workload_find (const char *name)
{
  for (const WgWorkload *workload = wg_workloads; workload->name != NULL; workload++)
    if (g_strcmp0 (workload->name, name) == 0)
      return workload;
  return NULL;
}

const WgPreset *
wg_preset_find (const char *name)
{
  for (const WgPreset *preset = wg_presets; preset->name != NULL; preset++)
    if (g_strcmp0 (preset->name, name) == 0)
      return preset;
  return NULL;
}

double
wg_workload_count_flops (const WgWorkload *self, WgExtent extent)
{
  double elements = (double) extent.m * (double) extent.n;

  return self->operations * elements * (self->kind == WG_WORK_PRODUCT ? (double) extent.k : 1);
}

double
wg_workload_count_bytes (const WgWorkload *self, WgExtent extent, int element_size)
{
  double m = (double) extent.m;
  double n = (double) extent.n;
  double k = (double) extent.k;

  if (self->kind == WG_WORK_BYTES)
    return m;
  return element_size
         * (self->kind == WG_WORK_PRODUCT ? m * k + k * n + m * n : self->arrays * m * n);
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
  return wg_extent_is_square (self)
             ? self.m
             : llround (cbrt ((double) self.m * (double) self.n * (double) self.k));
}

static gboolean
parse_side (char *text, int64_t *side)
{
  static const char *const suffixes[] = { "", "B", "K", "KiB", "M", "MiB", "G", "GiB" };
  char *end;
  guint64 value = g_ascii_strtoull (g_strstrip (text), &end, 10);

  for (guint i = 0; g_ascii_isdigit (*text) && i < G_N_ELEMENTS (suffixes); i++)
    if (g_ascii_strcasecmp (g_strchug (end), suffixes[i]) == 0)
      {
        guint shift = i / 2 * 10;

        *side = (int64_t) (value << shift);
        return value >= 1 && value <= (guint64) WG_MAX_SIDE >> shift;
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
