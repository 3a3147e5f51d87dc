/* Occupancy, by the rules in which a multiprocessor hands out warps, registers and shared memory.
 */
#include "machine/wg-occupancy.h"

#include "base/wg-checked.h"
#include "base/wg-format.h"

#define MAX_REGISTERS_PER_THREAD 255
#define REGISTER_UNIT 256 /* a warp's registers come in multiples of this */
#define SCHEDULERS 4      /* each owns an equal part of the register file */

typedef struct
{
  int capability;
  int warp_size;
  int block_threads;
  int block_registers;
  int block_shared;
  int block_shared_opt_in;
  int reserved_shared;
  int threads;
  int registers;
  int shared;
  int blocks;
} Limits;

/* 0 if it is missing or absurd, as it may be in a saved report. */
static int
get_limit (const WgDeviceInfo *device, const char *key)
{
  int64_t value = wg_device_info_get (device, key, 0);

  return value > 0 && value <= 1 << 24 ? (int) value : 0;
}

static gboolean
read_limits (const WgDeviceInfo *device, Limits *limits)
{
  *limits = (Limits){
    .capability = wg_device_info_get_capability (device),
    .warp_size = get_limit (device, "warpSize"),
    .block_threads = get_limit (device, "maxThreadsPerBlock"),
    .block_registers = get_limit (device, "regsPerBlock"),
    .block_shared = get_limit (device, "sharedMemPerBlock"),
    .block_shared_opt_in = get_limit (device, "sharedMemPerBlockOptin"),
    .reserved_shared = get_limit (device, "reservedSharedMemPerBlock"),
    .threads = get_limit (device, "maxThreadsPerMultiProcessor"),
    .registers = get_limit (device, "regsPerMultiprocessor"),
    .shared = get_limit (device, "sharedMemPerMultiprocessor"),
    .blocks = get_limit (device, "maxBlocksPerMultiProcessor"),
  };
  if (limits->capability < 70 || limits->block_shared_opt_in < limits->block_shared)
    limits->block_shared_opt_in = limits->block_shared;
  return limits->capability >= 50 && limits->capability < 130 && limits->warp_size == 32
         && limits->block_threads > 0 && limits->block_registers > 0 && limits->block_shared > 0
         && limits->threads >= limits->block_threads && limits->threads >= limits->warp_size
         && limits->registers > 0 && limits->shared > 0 && limits->blocks > 0;
}

static int64_t
round_up (int64_t value, int64_t unit)
{
  return wg_div_up (value, unit) * unit;
}

static gboolean
refuse (GError **error, const char *format, int64_t wanted, int64_t limit)
{
  g_autofree char *wanted_text = wg_format_count (wanted);
  g_autofree char *limit_text = wg_format_count (limit);

  return wg_fail (error, WG_ERROR_REFUSED, format, wanted_text, limit_text);
}

static gboolean
check_block (const Limits *limits, const WgKernelResources *kernel, int64_t block_registers,
             GError **error)
{
  if (kernel->threads_per_block > limits->block_threads)
    return refuse (error, _ ("A block of %s threads passes this GPU's limit of %s."),
                   kernel->threads_per_block, limits->block_threads);
  if (kernel->registers > MAX_REGISTERS_PER_THREAD)
    return refuse (error, _ ("%s registers per thread pass the limit of %s."), kernel->registers,
                   MAX_REGISTERS_PER_THREAD);
  if (block_registers > limits->block_registers)
    return refuse (error, _ ("The block would take %s registers, and this GPU's limit is %s."),
                   block_registers, limits->block_registers);
  if (kernel->shared_bytes > limits->block_shared_opt_in)
    return refuse (error, _ ("%s bytes of shared memory per block pass this GPU's limit of %s."),
                   kernel->shared_bytes, limits->block_shared_opt_in);
  return TRUE;
}

gboolean
wg_occupancy_compute (const WgDeviceInfo *device, const WgKernelResources *kernel,
                      WgOccupancy *occupancy, GError **error)
{
  Limits limits;
  int64_t warps;
  int64_t warp_registers;
  int64_t shared;
  int *allowed = occupancy->allowed;
  int partitions;

  if (!read_limits (device, &limits))
    return wg_fail (error, WG_ERROR_UNSUPPORTED, _ ("The launch limits of %s are not known."),
                    device->name);
  if (kernel->threads_per_block < 1 || kernel->registers < 0 || kernel->shared_bytes < 0)
    return wg_fail (error, WG_ERROR_REFUSED,
                    _ ("A block needs at least one thread, and no amount may be negative."));

  warps = wg_div_up (kernel->threads_per_block, limits.warp_size);
  warp_registers = round_up ((int64_t) kernel->registers * limits.warp_size, REGISTER_UNIT);
  shared = round_up ((int64_t) kernel->shared_bytes + limits.reserved_shared,
                     limits.capability >= 80 ? 128 : 256);
  /* The hardware's check assumes that every scheduler gets as many warps as the busiest. */
  if (!check_block (&limits, kernel,
                    (int64_t) MIN (warp_registers, 1 << 24) * round_up (warps, SCHEDULERS), error))
    return FALSE;

  partitions = limits.capability == 60 ? 2 : SCHEDULERS;
  occupancy->max_warps = limits.threads / limits.warp_size;
  allowed[WG_LIMITER_WARPS] = (int) (occupancy->max_warps / warps);
  allowed[WG_LIMITER_REGISTERS] =
      warp_registers == 0
          ? G_MAXINT
          : (int) (limits.registers / partitions / warp_registers * partitions / warps);
  allowed[WG_LIMITER_SHARED] = shared == 0 ? G_MAXINT : (int) (limits.shared / shared);
  allowed[WG_LIMITER_BLOCKS] = limits.blocks;

  occupancy->blocks = G_MAXINT;
  for (int i = 0; i < WG_N_LIMITERS; i++)
    occupancy->blocks = MIN (occupancy->blocks, allowed[i]);
  if (occupancy->blocks == 0)
    return wg_fail (error, WG_ERROR_REFUSED,
                    _ ("Not even one such block fits on a multiprocessor."));
  occupancy->warps = occupancy->blocks * (int) warps;
  occupancy->fraction = (double) occupancy->warps / occupancy->max_warps;
  occupancy->needs_opt_in = kernel->shared_bytes > limits.block_shared;
  return TRUE;
}

char *
wg_occupancy_explain (const WgOccupancy *occupancy)
{
  static const char *const causes[WG_N_LIMITERS] = {
    N_ ("Limited by the block's size, which does not divide the multiprocessor's warps evenly."),
    N_ ("Limited by registers: fewer per thread would make room for more blocks."),
    N_ ("Limited by shared memory: less per block would make room for more blocks."),
    N_ ("Limited by the number of resident blocks: larger blocks would fill more."),
  };
  GString *text = g_string_new ("");

  if (occupancy->warps == occupancy->max_warps)
    g_string_append (text, _ ("Nothing holds it back: every warp slot is filled."));
  else
    for (int i = 0; i < WG_N_LIMITERS; i++)
      if (occupancy->allowed[i] == occupancy->blocks)
        g_string_append_printf (text, "%s%s", text->len ? " " : "", _ (causes[i]));
  if (occupancy->needs_opt_in)
    g_string_append_printf (
        text, " %s",
        _ ("This much shared memory must be dynamic, and asked for with cudaFuncSetAttribute."));
  return g_string_free (text, FALSE);
}
