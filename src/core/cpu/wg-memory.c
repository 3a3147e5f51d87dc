/* Host memory for tensors and for the kernels' own use, and the sizes of the caches. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/wg-checked.h"
#include "base/wg-format.h"
#include "base/wg-system.h"
#include "cpu/wg-families.h"

#define HUGE_PAGE (2 << 20)

/* Asking the system how much memory is left reads files, so it is done only after allocating this
 * many bytes. As many are kept in reserve. */
#define CHECK_INTERVAL (16 << 20)

static pthread_key_t scratch_key;
static _Atomic int64_t level2_cache;
static _Atomic int64_t last_cache;

static void *
allocate_aligned (int64_t bytes)
{
  gboolean huge = bytes >= HUGE_PAGE;
  int64_t whole_pages = wg_div_up (bytes, HUGE_PAGE) * HUGE_PAGE;
  void *data;

  /* Round up where that wastes little, so that the end is in a huge page too. */
  if (huge && whole_pages - bytes <= bytes / 8)
    bytes = whole_pages;
  if (posix_memalign (&data, huge ? HUGE_PAGE : WG_CACHE_LINE, MAX (bytes, 1)) != 0)
    return NULL;
  if (huge)
    madvise (data, bytes, MADV_HUGEPAGE);
  return data;
}

static void *
refuse (int64_t bytes, int64_t available, GError **error)
{
  g_autofree char *wanted = wg_format_bytes (bytes);
  g_autofree char *left = wg_format_bytes (available);

  if (bytes <= available)
    return wg_fail_null (error, WG_ERROR_NO_MEMORY,
                         _ ("The CPU is out of memory: the system refused %s."), wanted);
  return wg_fail_null (error, WG_ERROR_NO_MEMORY,
                       _ ("The CPU is out of memory: %s are needed and %s are available."), wanted,
                       left);
}

/* Linux grants more than it has and kills the process later, so look before asking. */
void *
wg_cpu_allocate (int device, int64_t bytes, GError **error)
{
  static _Atomic int64_t unchecked;
  int64_t available = INT64_MAX;
  int64_t total;
  void *data = NULL;

  if (bytes >= CHECK_INTERVAL || atomic_fetch_add (&unchecked, bytes) >= CHECK_INTERVAL)
    {
      wg_system_memory (&available, &total);
      available = MAX (available - CHECK_INTERVAL, 0);
      /* When little is left, the next allocation asks again. */
      atomic_store (&unchecked, available < CHECK_INTERVAL ? CHECK_INTERVAL : 0);
    }
  if (bytes <= available)
    data = allocate_aligned (bytes);
  if (data == NULL)
    return refuse (bytes, available, error);
  return data;
}

void
wg_cpu_free (int device, void *data, int64_t bytes)
{
  free (data);
}

static void
create_scratch_key (void)
{
  pthread_key_create (&scratch_key, free);
}

/* It is one huge page. That is physically contiguous, so a packed block spreads evenly over a
 * cache. */
void *
wg_cpu_get_scratch (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, create_scratch_key);
  if (pthread_getspecific (scratch_key) == NULL)
    pthread_setspecific (scratch_key, allocate_aligned (WG_SCRATCH_BYTES));
  return pthread_getspecific (scratch_key);
}

/* sysconf() would not do: for an AMD processor it adds up caches that no one core can use. */
static int64_t
read_cache_size (int level)
{
  for (int index = 0;; index++)
    {
      g_autofree char *folder =
          g_strdup_printf ("/sys/devices/system/cpu/cpu0/cache/index%d", index);
      g_autofree char *level_path = g_build_filename (folder, "level", NULL);
      g_autofree char *size_path = g_build_filename (folder, "size", NULL);
      g_autofree char *level_text = NULL;
      g_autofree char *kibibytes = NULL;

      if (!g_file_get_contents (level_path, &level_text, NULL, NULL)
          || !g_file_get_contents (size_path, &kibibytes, NULL, NULL))
        return 0;
      if (g_ascii_strtoll (level_text, NULL, 10) == level)
        return g_ascii_strtoll (kibibytes, NULL, 10) * 1024;
    }
}

static int64_t
remember_cache_size (_Atomic int64_t *size, int level, int64_t guess)
{
  if (atomic_load (size) == 0)
    {
      int64_t reported = read_cache_size (level);

      atomic_store (size, reported > 0 ? reported : guess);
    }
  return atomic_load (size);
}

int64_t
wg_cpu_level2_cache (void)
{
  return remember_cache_size (&level2_cache, 2, 512 << 10);
}

int64_t
wg_cpu_last_cache (void)
{
  return remember_cache_size (&last_cache, 3, 32 << 20);
}

void
wg_cpu_assume_last_cache (int64_t bytes)
{
  atomic_store (&last_cache, bytes);
}
