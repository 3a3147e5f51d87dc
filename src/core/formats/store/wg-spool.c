/* Keeps decoded data out of memory. */
#include "formats/store/wg-spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

/* Small files then open even where nothing is writable. */
#define IN_MEMORY ((int64_t) 4 << 20)

/* A folder of many small files must not add up to much. Past this, new spools start in a file. */
#define ALL_IN_MEMORY (64 << 20)

static int bytes_in_memory;

typedef struct
{
  WgStore store;
  pthread_mutex_t lock;
  GByteArray *head;
  int64_t head_size; /* the most that it may grow to */
  int fd;
} Spool;

/* /tmp comes last because it is often held in memory. */
static gboolean
create_file (Spool *self, GError **error)
{
  const char *folders[] = { g_getenv ("TMPDIR"), "/var/tmp", "/tmp" };

  for (size_t i = 0; i < G_N_ELEMENTS (folders) && self->fd < 0; i++)
    if (folders[i] != NULL && *folders[i] != '\0')
      {
        g_autofree char *path = g_build_filename (folders[i], "warpglass-XXXXXX", NULL);

        self->fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
        if (self->fd >= 0)
          unlink (path);
      }
  return self->fd >= 0
         || wg_fail (error, WG_ERROR_IO,
                     _ ("No temporary file could be created. Set TMPDIR to a folder with room."));
}

static gboolean
transfer (int fd, gboolean writing, int64_t offset, int64_t length, char *data, GError **error)
{
  for (int64_t done = 0; done < length;)
    {
      ssize_t moved = writing ? pwrite (fd, data + done, length - done, offset + done)
                              : pread (fd, data + done, length - done, offset + done);

      if (moved == 0 || (moved < 0 && errno != EINTR))
        return wg_fail (error, WG_ERROR_IO,
                        _ ("A temporary file failed: %s. Set TMPDIR to a folder with room."),
                        g_strerror (moved == 0 ? EIO : errno));
      done += MAX (moved, 0);
    }
  return TRUE;
}

static gboolean
spool_read (WgStore *store, int64_t offset, int64_t length, void *buffer, GError **error)
{
  Spool *self = (Spool *) store;
  int64_t near = CLAMP (self->head_size - offset, 0, length);

  pthread_mutex_lock (&self->lock);
  int fd = self->fd;
  if (near > 0)
    memcpy (buffer, self->head->data + offset, near);
  pthread_mutex_unlock (&self->lock);
  return transfer (fd, FALSE, offset + near, length - near, (char *) buffer + near, error);
}

gboolean
wg_spool_write (WgStore *spool, int64_t offset, int64_t length, const void *data, GError **error)
{
  Spool *self = (Spool *) spool;
  int64_t near = CLAMP (self->head_size - offset, 0, length);

  pthread_mutex_lock (&self->lock);
  if (near > 0)
    {
      int growth = (int) MAX (offset + near - self->head->len, 0);

      g_atomic_int_add (&bytes_in_memory, growth);
      g_byte_array_set_size (self->head, self->head->len + growth);
      memcpy (self->head->data + offset, data, near);
    }
  gboolean ready = near == length || create_file (self, error);
  int fd = self->fd;
  pthread_mutex_unlock (&self->lock);
  return ready && transfer (fd, TRUE, offset + near, length - near, (char *) data + near, error);
}

int64_t
wg_spool_reserve (WgStore *spool, int64_t length)
{
  spool->size += length;
  return spool->size - length;
}

gboolean
wg_spool_append (WgStore *spool, int64_t length, const void *data, GError **error)
{
  return length == 0
         || wg_spool_write (spool, wg_spool_reserve (spool, length), length, data, error);
}

static void
spool_clear (WgStore *store)
{
  Spool *self = (Spool *) store;

  if (self->fd >= 0)
    close (self->fd);
  g_atomic_int_add (&bytes_in_memory, -(int) self->head->len);
  g_byte_array_unref (self->head);
  pthread_mutex_destroy (&self->lock);
}

WgStore *
wg_spool_new (void)
{
  static const WgStoreClass class = { .read = spool_read, .verify = NULL, .clear = spool_clear };
  Spool *self = wg_store_alloc (sizeof *self, &class, 0, NULL);

  pthread_mutex_init (&self->lock, NULL);
  self->head = g_byte_array_new ();
  self->head_size = g_atomic_int_get (&bytes_in_memory) < ALL_IN_MEMORY ? IN_MEMORY : 0;
  self->fd = -1;
  return &self->store;
}
