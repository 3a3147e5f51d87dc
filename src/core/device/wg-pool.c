/* Keeps a device's freed blocks for reuse, in bins by size. */
#include <pthread.h>
#include <stdatomic.h>

#include "base/wg-format.h"
#include "device/wg-pool-private.h"

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(data, bytes) ((void) (data), (void) (bytes))
#define ASAN_UNPOISON_MEMORY_REGION(data, bytes) ((void) (data), (void) (bytes))
#endif

#define SMALLEST_STEP_LOG2 6
#define LARGEST_STEP (2 << 20)
#define BINS_PER_DOUBLING_LOG2 3
#define N_BINS (64 << BINS_PER_DOUBLING_LOG2)
#define LARGEST_BLOCK (INT64_C (1) << 60)

/* Once this many freed blocks of one size may still be in use on other streams, the pool waits for
 * the device instead of allocating more. */
#define MOST_BUSY_BLOCKS 16

typedef struct
{
  void *data;
  int64_t bytes;
  int64_t freed_in_epoch;
  gboolean side_streams_in_use; /* when it was freed */
} Block;

typedef struct
{
  Block *blocks;
  int count;
  int capacity;
} Bin;

struct WgPool
{
  pthread_mutex_t lock;
  Bin bins[N_BINS];
  WgPoolStats stats;
  int64_t cache_limit;

  int64_t epoch;       /* counts the synchronisations begun */
  int64_t idle_before; /* blocks freed in an earlier epoch are idle */
  int threads_on_side_streams;
  int64_t side_streams_left_in_epoch;
};

static atomic_int_fast64_t allocations_until_failure = -1;

WgPool *
wg_pool_new (int64_t cache_limit)
{
  WgPool *self = g_new0 (WgPool, 1);

  pthread_mutex_init (&self->lock, NULL);
  self->cache_limit = cache_limit;
  self->side_streams_left_in_epoch = -1;
  return self;
}

/* Rounds *@bytes up by at most an eighth, and by at most LARGEST_STEP. */
static inline Bin *
find_bin (WgPool *self, int64_t *bytes)
{
  int64_t last = MAX (*bytes, 1) - 1;
  int magnitude = 63 - __builtin_clzll (last | 1);
  int step_log2 = MAX (magnitude - BINS_PER_DOUBLING_LOG2, SMALLEST_STEP_LOG2);

  *bytes = (last | (MIN (INT64_C (1) << step_log2, LARGEST_STEP) - 1)) + 1;
  return &self->bins[((step_log2 - SMALLEST_STEP_LOG2) << BINS_PER_DOUBLING_LOG2)
                     + (last >> step_log2)];
}

/* Whether @stream may use a freed block now. Work on the default stream runs in order, so it may
 * reuse its own blocks at once. Any other block must wait for a synchronisation. */
static inline gboolean
is_safe (const WgPool *self, const Block *block, const WgStream *stream)
{
  return (stream == NULL && !block->side_streams_in_use)
         || block->freed_in_epoch < self->idle_before;
}

static inline void
count_used (WgPool *self, int64_t bytes)
{
  self->stats.used_bytes += bytes;
  self->stats.peak_used_bytes = MAX (self->stats.peak_used_bytes, self->stats.used_bytes);
}

static inline void *
take_cached (WgPool *self, Bin *bin, int64_t bytes, const WgStream *stream, int *busy)
{
  void *data = NULL;

  pthread_mutex_lock (&self->lock);
  for (int i = bin->count - 1; i >= 0 && data == NULL; i--)
    {
      if (bin->blocks[i].bytes != bytes)
        continue;
      if (!is_safe (self, &bin->blocks[i], stream))
        {
          ++*busy;
          continue;
        }
      data = bin->blocks[i].data;
      bin->blocks[i] = bin->blocks[--bin->count];
      self->stats.cached_bytes -= bytes;
      count_used (self, bytes);
    }
  pthread_mutex_unlock (&self->lock);
  return data;
}

static void *
take_new (WgDevice *device, int64_t bytes, GError **error)
{
  GError *first_error = NULL;
  void *data = device->backend->allocate (device->index, bytes, &first_error);

  if (g_error_matches (first_error, WG_ERROR, WG_ERROR_NO_MEMORY))
    {
      g_error_free (first_error);
      wg_pool_empty_cache (device);
      data = device->backend->allocate (device->index, bytes, error);
    }
  else if (first_error != NULL)
    g_propagate_error (error, first_error);
  if (data == NULL)
    return NULL;

  pthread_mutex_lock (&device->pool->lock);
  count_used (device->pool, bytes);
  pthread_mutex_unlock (&device->pool->lock);
  return data;
}

static inline gboolean
failure_is_due (void)
{
  return atomic_load_explicit (&allocations_until_failure, memory_order_relaxed) >= 0
         && atomic_fetch_sub (&allocations_until_failure, 1) == 0;
}

void *
wg_pool_allocate (WgDevice *device, int64_t bytes, GError **error)
{
  WgStream *stream = wg_device_get_stream (device);
  int64_t rounded = bytes;
  int busy = 0;
  void *data;
  Bin *bin;

  if (G_UNLIKELY (bytes > LARGEST_BLOCK || failure_is_due ()))
    {
      g_autofree char *size = wg_format_bytes ((double) bytes);

      return wg_fail_null (error, WG_ERROR_NO_MEMORY,
                           _ ("Out of memory: cannot allocate %s on %s."), size, device->id);
    }

  bin = find_bin (device->pool, &rounded);
  data = take_cached (device->pool, bin, rounded, stream, &busy);
  if (G_UNLIKELY (data == NULL && busy >= MOST_BUSY_BLOCKS))
    {
      if (!wg_pool_synchronize (device, error))
        return NULL;
      data = take_cached (device->pool, bin, rounded, stream, &busy);
    }
  if (data == NULL)
    data = take_new (device, rounded, error);
  if (data != NULL && wg_device_is_cpu (device))
    {
      ASAN_POISON_MEMORY_REGION (data, rounded);
      ASAN_UNPOISON_MEMORY_REGION (data, bytes);
    }
  return data;
}

void
wg_pool_free (WgDevice *device, void *data, int64_t bytes)
{
  WgPool *self = device->pool;
  Bin *bin = find_bin (self, &bytes);
  gboolean overfull;

  if (data == NULL)
    return;
  if (wg_device_is_cpu (device))
    ASAN_POISON_MEMORY_REGION (data, bytes);

  pthread_mutex_lock (&self->lock);
  if (G_UNLIKELY (bin->count == bin->capacity))
    {
      bin->capacity = MAX (8, 2 * bin->capacity);
      bin->blocks = g_renew (Block, bin->blocks, bin->capacity);
    }
  bin->blocks[bin->count++] = (Block){
    .data = data,
    .bytes = bytes,
    .freed_in_epoch = self->epoch,
    .side_streams_in_use =
        self->threads_on_side_streams > 0 || self->side_streams_left_in_epoch >= self->idle_before,
  };
  self->stats.used_bytes -= bytes;
  self->stats.cached_bytes += bytes;
  overfull = self->stats.cached_bytes > self->cache_limit;
  pthread_mutex_unlock (&self->lock);

  if (G_UNLIKELY (overfull))
    wg_pool_empty_cache (device);
}

void
wg_pool_empty_cache (WgDevice *device)
{
  WgPool *self = device->pool;

  for (int i = 0; i < N_BINS; i++)
    {
      Bin bin;

      /* Freeing may wait for the device, so it happens outside the lock. */
      pthread_mutex_lock (&self->lock);
      bin = self->bins[i];
      self->bins[i] = (Bin){ 0 };
      for (int j = 0; j < bin.count; j++)
        self->stats.cached_bytes -= bin.blocks[j].bytes;
      pthread_mutex_unlock (&self->lock);

      for (int j = 0; j < bin.count; j++)
        {
          if (wg_device_is_cpu (device))
            ASAN_UNPOISON_MEMORY_REGION (bin.blocks[j].data, bin.blocks[j].bytes);
          device->backend->free (device->index, bin.blocks[j].data, bin.blocks[j].bytes);
        }
      g_free (bin.blocks);
    }
}

void
wg_pool_get_stats (WgDevice *device, WgPoolStats *stats)
{
  WgPool *self = device->pool;

  pthread_mutex_lock (&self->lock);
  *stats = self->stats;
  for (int i = N_BINS - 1; i >= 0 && stats->largest_free_block == 0; i--)
    for (int j = 0; j < self->bins[i].count; j++)
      stats->largest_free_block = MAX (stats->largest_free_block, self->bins[i].blocks[j].bytes);
  pthread_mutex_unlock (&self->lock);
}

void
wg_pool_reset_peak (WgDevice *device)
{
  WgPool *self = device->pool;

  pthread_mutex_lock (&self->lock);
  self->stats.peak_used_bytes = self->stats.used_bytes;
  pthread_mutex_unlock (&self->lock);
}

void
wg_pool_count_side_streams (WgPool *self, int change)
{
  pthread_mutex_lock (&self->lock);
  self->threads_on_side_streams += change;
  self->side_streams_left_in_epoch = self->epoch;
  pthread_mutex_unlock (&self->lock);
}

gboolean
wg_pool_synchronize (WgDevice *device, GError **error)
{
  WgPool *self = device->pool;
  int64_t epoch;

  pthread_mutex_lock (&self->lock);
  epoch = ++self->epoch;
  pthread_mutex_unlock (&self->lock);

  if (!device->backend->synchronize (device->index, error))
    return FALSE;

  pthread_mutex_lock (&self->lock);
  self->idle_before = MAX (self->idle_before, epoch);
  pthread_mutex_unlock (&self->lock);
  return TRUE;
}

gboolean
wg_pool_fail_after (int64_t successes)
{
  return atomic_exchange (&allocations_until_failure, successes) >= 0;
}
