/* Empties caches: line by line where the processor can, and otherwise by crowding them out. */
#include "bench/wg-flush.h"

#include "ops/wg-copy.h"
#include "ops/wg-create.h"
#include "ops/wg-reduce.h"

#define USUAL_CACHE_BYTES (64 << 20)
#define LINE_BYTES 64

/* Crowding out is not enough for a CPU: each group of cores has a last cache of its own, and those
 * keep lines that were used often in preference to a stream that is read once. */
#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#define CAN_EVICT_LINES TRUE

/* The older instruction waits for each line, which takes some processors 50 times as long. */
__attribute__ ((target ("clflushopt"))) static void
evict_lines (char *first, const char *end)
{
  unsigned unused;
  unsigned features = 0;

  __get_cpuid_count (7, 0, &unused, &features, &unused, &unused);
  for (char *line = first; line < end; line += LINE_BYTES)
    if (features & bit_CLFLUSHOPT)
      _mm_clflushopt (line);
    else
      _mm_clflush (line);
  _mm_mfence ();
}
#elif defined(__aarch64__)
#define CAN_EVICT_LINES TRUE

static void
evict_lines (char *first, const char *end)
{
  for (char *line = first; line < end; line += LINE_BYTES)
    __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
  __asm__ volatile("dsb sy" : : : "memory");
}
#else
#define CAN_EVICT_LINES FALSE

static void
evict_lines (char *first, const char *end)
{
}
#endif

/* Takes as many bytes as @like has. */
static void
evict (char *data, const WgTensor *like)
{
  evict_lines (data - (uintptr_t) data % LINE_BYTES,
               data + like->numel * wg_dtype_size (like->dtype));
}

static void
evict_from_host (const WgFixture *fixture)
{
  const WgTensor *operands[] = { fixture->inputs[0], fixture->inputs[1], fixture->out };

  for (size_t i = 0; i < G_N_ELEMENTS (operands); i++)
    if (operands[i] != NULL && wg_device_is_cpu (operands[i]->device))
      evict (wg_tensor_get_data (operands[i]), operands[i]);
  for (size_t i = 0; i < G_N_ELEMENTS (fixture->host_buffers); i++)
    if (fixture->host_buffers[i] != NULL)
      evict (fixture->host_buffers[i], fixture->out);
}

static int64_t
count_scratch_bytes (WgDevice *device, int64_t cache_bytes)
{
  if (wg_device_is_cpu (device) && CAN_EVICT_LINES)
    return 0;

  /* A cache does not evict its lines in strict order, so its own size would leave some. */
  return 4 * (cache_bytes > 0 ? cache_bytes : USUAL_CACHE_BYTES);
}

/* Reading comes last, so that the timed call does not pay for writing back the scratch lines. */
static gboolean
crowd_out (WgDevice *device, int64_t bytes, GError **error)
{
  g_auto (WgScope) s = WG_SCOPE_INIT;
  int64_t count = MAX (bytes / (int64_t) sizeof (float), 1);
  g_autoptr (WgTensor) scratch = wg_tensor_new (device, WG_DTYPE_FLOAT32, &count, 1, error);

  if (scratch == NULL)
    return FALSE;

  /* Not zeros, which some memory systems compress. */
  wg_fill (&s, scratch, wg_float (&s, G_PI));
  wg_reduce (&s, WG_REDUCE_SUM, scratch, WG_ALL_DIMS, FALSE, NULL);
  return wg_scope_check (&s, error);
}

gboolean
wg_flush_caches (WgFixture *fixture, int64_t cache_bytes, GError **error)
{
  WgDevice *device = fixture->point.device;
  int64_t bytes = count_scratch_bytes (device, cache_bytes);

  evict_from_host (fixture);
  if (device->backend->unpin_cache != NULL && !device->backend->unpin_cache (device->index, error))
    return FALSE;
  return bytes == 0 || crowd_out (device, bytes, error);
}
