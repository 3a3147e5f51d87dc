/* Reads zip archives with libzip, through a store. */
#include "formats/zip/wg-zip.h"

#include <errno.h>
#include <pthread.h>
#include <zip.h>

#include "formats/store/wg-spool.h"
#include "formats/store/wg-store-cursor.h"
#include "formats/wg-reader.h"
#include "formats/zip/wg-zip-records.h"

#define PIECE ((int64_t) 64 << 10)

struct WgZip
{
  WgStore *store;
  WgStore *spool;
  int64_t claimed; /* the packed bytes of the members opened so far */

  pthread_mutex_t lock; /* guards the rest, and every member's progress */
  zip_t *archive;
  zip_error_t failure;
  int64_t position;
  int64_t last_read; /* the length of libzip's last read */
  int64_t allowance; /* the bytes that libzip may still read */
};

static zip_int64_t
serve_read (WgZip *self, void *data, zip_uint64_t wanted)
{
  int64_t length = (int64_t) MIN (wanted, (zip_uint64_t) (self->store->size - self->position));

  self->allowance -= length;
  if (self->allowance < 0 || !wg_store_read (self->store, self->position, length, data, NULL))
    {
      zip_error_set (&self->failure, ZIP_ER_READ, EIO);
      return -1;
    }
  self->position += length;
  self->last_read = length;
  return length;
}

/* Answers libzip's requests for the archive's bytes. */
static zip_int64_t
serve (void *user_data, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
  WgZip *self = user_data;
  zip_int64_t target;

  switch (command)
    {
    case ZIP_SOURCE_READ:
      return serve_read (self, data, length);
    case ZIP_SOURCE_SEEK:
      target = zip_source_seek_compute_offset (self->position, self->store->size, data, length,
                                               &self->failure);
      self->position = MAX (target, 0);
      return MIN (target, 0);
    case ZIP_SOURCE_TELL:
      return self->position;
    case ZIP_SOURCE_STAT:
      zip_stat_init (data);
      ((zip_stat_t *) data)->size = self->store->size;
      ((zip_stat_t *) data)->valid = ZIP_STAT_SIZE;
      return sizeof (zip_stat_t);
    case ZIP_SOURCE_ERROR:
      return zip_error_to_data (&self->failure, data, length);
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    default:
      return 0;
    }
}

static void
clear_zip (void *data)
{
  WgZip *self = data;

  g_clear_pointer (&self->archive, zip_discard);
  zip_error_fini (&self->failure);
  pthread_mutex_destroy (&self->lock);
  wg_store_unref (self->spool);
  wg_store_unref (self->store);
}

void
wg_zip_unref (WgZip *self)
{
  g_atomic_rc_box_release_full (self, clear_zip);
}

static gboolean
fail_damaged (zip_error_t *problem, GError **error)
{
  return wg_fail (error, WG_ERROR_FORMAT,
                  _ ("The zip archive is damaged, or packed in an unsupported way: %s."),
                  zip_error_strerror (problem));
}

static gboolean
fail_long_directory (GError **error)
{
  return wg_fail (error, WG_ERROR_LIMIT,
                  _ ("The zip archive's directory is longer than the limit of %d MiB."),
                  (int) (WG_MAX_ZIP_DIRECTORY / WG_MIB));
}

/* A large archive states its directory's size in a Zip64 record, which lets a refusal be quick. */
static gboolean
check_stated_size (WgStore *store, GError **error)
{
  guint8 end[ZIP_END64_SIZE + ZIP_END_SIZE];

  if (!wg_store_read (store, store->size - (int64_t) sizeof end, sizeof end, end, NULL)
      || memcmp (end, ZIP_END64_MAGIC, ZIP_MAGIC_LENGTH) != 0)
    return TRUE;
  if (!wg_check_entry_count (wg_decode_uint (end + ZIP_END64_N_MEMBERS, 8, FALSE), error))
    return FALSE;
  if (wg_decode_uint (end + ZIP_END64_DIRECTORY_SIZE, 8, FALSE) > WG_MAX_ZIP_DIRECTORY)
    return fail_long_directory (error);
  return TRUE;
}

/* Whether the file was cut off inside its final record. Newer versions of libzip report that as an
 * inconsistent archive, but the user should hear that it is truncated. */
static gboolean
ends_within_last_record (WgStore *store)
{
  guint8 end[ZIP_END_SIZE - 1];

  return wg_store_read (store, store->size - (int64_t) sizeof end, sizeof end, end, NULL)
         && memmem (end, sizeof end, ZIP_END_MAGIC, ZIP_MAGIC_LENGTH) != NULL;
}

WgZip *
wg_zip_open (WgStore *store, GError **error)
{
  if (!check_stated_size (store, error))
    return NULL;

  g_autoptr (WgZip) self = g_atomic_rc_box_new0 (WgZip);
  zip_error_t problem;

  self->store = wg_store_ref (store);
  self->spool = wg_spool_new ();
  self->allowance = WG_MAX_ZIP_DIRECTORY;
  pthread_mutex_init (&self->lock, NULL);
  zip_error_init (&self->failure);
  zip_error_init (&problem);

  zip_source_t *source = zip_source_function_create (serve, self, &problem);
  if (source != NULL)
    self->archive = zip_open_from_source (source, ZIP_RDONLY, &problem);
  if (self->archive != NULL)
    {
      self->allowance = G_MAXINT64;
      return g_steal_pointer (&self);
    }

  if (self->allowance < 0)
    fail_long_directory (error);
  else if ((zip_error_code_zip (&problem) == ZIP_ER_INCONS && !ends_within_last_record (store))
           || zip_error_code_zip (&problem) == ZIP_ER_MULTIDISK)
    fail_damaged (&problem, error);
  else
    g_set_error (
        error, WG_ERROR, WG_ERROR_FORMAT,
        _ ("The file is truncated: the directory at the end of the zip archive is missing or incomplete."));
  zip_source_free (source);
  zip_error_fini (&problem);
  return NULL;
}

int64_t
wg_zip_count (WgZip *self)
{
  return zip_get_num_entries (self->archive, 0);
}

const char *
wg_zip_get_name (WgZip *self, int64_t index)
{
  const char *name = zip_get_name (self->archive, index, ZIP_FL_ENC_GUESS);

  return name != NULL ? name : "";
}

int64_t
wg_zip_find (WgZip *self, const char *name)
{
  return zip_name_locate (self->archive, name, 0);
}

typedef struct
{
  WgStore store;
  WgZip *zip;
  int64_t index;
  int64_t spooled_at;
  zip_file_t *stream; /* open while the member is partly in the spool */
  int64_t spooled;
  GError *failure;
} PackedMember;

static zip_file_t *
open_stream (WgZip *self, int64_t index, GError **error)
{
  zip_file_t *stream = zip_fopen_index (self->archive, index, 0);

  if (stream == NULL)
    fail_damaged (zip_get_error (self->archive), error);
  return stream;
}

/* A read past the last byte makes libzip check the CRC. */
static gboolean
read_stream (zip_file_t *stream, void *data, int64_t length, gboolean is_last, GError **error)
{
  char extra;

  if (zip_fread (stream, data, length) == length
      && (!is_last || zip_fread (stream, &extra, 1) == 0))
    return TRUE;
  if (zip_error_code_zip (zip_file_get_error (stream)) == ZIP_ER_OK)
    return wg_fail (error, WG_ERROR_FORMAT,
                    _ ("The zip archive is damaged: a member does not have its stated size."));
  return fail_damaged (zip_file_get_error (stream), error);
}

/* Reads near the start of a member by unpacking it from the beginning each time. Listing an archive
 * reads only such headers, so it leaves no stream open. */
static gboolean
read_start (PackedMember *self, int64_t offset, int64_t length, void *buffer, GError **error)
{
  zip_file_t *stream = open_stream (self->zip, self->index, error);
  g_autofree char *start = g_malloc (offset + length);

  if (stream == NULL)
    return FALSE;

  gboolean done =
      read_stream (stream, start, offset + length, offset + length == self->store.size, error);
  zip_fclose (stream);
  if (done)
    memcpy (buffer, start + offset, length);
  return done;
}

static gboolean
spool_until (PackedMember *self, int64_t end, GError **error)
{
  g_autofree char *piece = self->spooled < end ? g_malloc (PIECE) : NULL;

  while (self->spooled < end && self->failure == NULL)
    {
      int64_t length = MIN (PIECE, self->store.size - self->spooled);

      if (self->stream == NULL)
        self->stream = open_stream (self->zip, self->index, &self->failure);
      if (self->stream != NULL
          && read_stream (self->stream, piece, length, self->spooled + length == self->store.size,
                          &self->failure)
          && wg_spool_write (self->zip->spool, self->spooled_at + self->spooled, length, piece,
                             &self->failure))
        self->spooled += length;
    }
  if (self->spooled == self->store.size || self->failure != NULL)
    g_clear_pointer (&self->stream, zip_fclose);
  if (self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  return self->failure == NULL;
}

static gboolean
packed_read (WgStore *store, int64_t offset, int64_t length, void *buffer, GError **error)
{
  PackedMember *self = (PackedMember *) store;

  pthread_mutex_lock (&self->zip->lock);
  if (self->spooled == 0 && offset + length <= PIECE)
    {
      gboolean is_read = read_start (self, offset, length, buffer, error);

      pthread_mutex_unlock (&self->zip->lock);
      return is_read;
    }

  gboolean is_spooled = spool_until (self, offset + length, error);
  pthread_mutex_unlock (&self->zip->lock);
  if (!is_spooled)
    return FALSE;
  return wg_store_read (self->zip->spool, self->spooled_at + offset, length, buffer, error);
}

static void
packed_clear (WgStore *store)
{
  PackedMember *self = (PackedMember *) store;

  pthread_mutex_lock (&self->zip->lock);
  g_clear_pointer (&self->stream, zip_fclose);
  pthread_mutex_unlock (&self->zip->lock);
  g_clear_error (&self->failure);
  wg_zip_unref (self->zip);
}

/* The offset of an uncompressed member's data, or -1. libzip has no function for this, so ask it
 * for the member's first byte, and see where it reads. */
static int64_t
find_stored_data (WgZip *self, int64_t index)
{
  zip_file_t *stream = zip_fopen_index (self->archive, index, 0);
  char byte;

  if (stream == NULL)
    return -1;
  self->last_read = 0;

  gboolean is_found = zip_fread (stream, &byte, 1) == 1 && self->last_read == 1;
  zip_fclose (stream);
  return is_found ? self->position - 1 : -1;
}

WgStore *
wg_zip_open_member (WgZip *self, int64_t index, GError **error)
{
  static const WgStoreClass class = { .read = packed_read, .clear = packed_clear };
  zip_stat_t status;

  if (zip_stat_index (self->archive, index, 0, &status) != 0)
    {
      fail_damaged (zip_get_error (self->archive), error);
      return NULL;
    }
  if (status.comp_size > (zip_uint64_t) (self->store->size - self->claimed))
    return wg_fail_null (error, WG_ERROR_FORMAT,
                         _ ("The zip archive is truncated, or its members overlap."));
  if (status.size > WG_MIB && status.size / WG_MAX_EXPANSION > status.comp_size)
    return wg_fail_null (error, WG_ERROR_LIMIT,
                         _ ("It would unpack to more than the limit of %d times its size."),
                         WG_MAX_EXPANSION);
  self->claimed += (int64_t) status.comp_size;

  int64_t size = (int64_t) status.size;
  gboolean is_stored = status.comp_method == ZIP_CM_STORE && status.size == status.comp_size;
  int64_t offset = is_stored ? find_stored_data (self, index) : -1;
  if (offset >= 0)
    {
      if (!wg_store_require (self->store, offset, size, error))
        return NULL;
      return wg_store_new_range (self->store, offset, size);
    }

  PackedMember *member = wg_store_alloc (sizeof *member, &class, size, self->store);
  member->zip = g_atomic_rc_box_acquire (self);
  member->index = index;
  member->spooled_at = size > PIECE ? wg_spool_reserve (self->spool, size) : 0;
  return &member->store;
}
