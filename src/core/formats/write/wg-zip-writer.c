/* libzip lays out the archive. It pulls each member from a source, and writes through a WgSaver. */
#include "formats/write/wg-zip-writer.h"

#include <errno.h>
#include <zip.h>

#include "base/wg-saver.h"

#define ALIGNMENT 64
#define LOCAL_HEADER_BYTES 30
#define FIELD_HEADER_BYTES 4
#define ZIP64_FIELD_BYTES 20

/* The extra field in which PyTorch keeps its padding. */
#define PADDING_FIELD 0x4246

typedef struct
{
  WgZipWriter *writer;
  char *name;
  WgSource *body;
  int64_t size;

  GBytes *piece;        /* what is being handed to libzip: the head, then each run of the body */
  size_t piece_done;    /* in bytes */
  int64_t next_element; /* of the body */
} Member;

struct WgZipWriter
{
  GPtrArray *members;
  int64_t total_bytes;

  /* While it saves. */
  WgSaver *saver;
  const WgProgress *progress;
  int64_t position;
  GError *error;
};

static void
member_free (void *data)
{
  Member *self = data;

  g_free (self->name);
  g_clear_pointer (&self->body, wg_source_unref);
  g_bytes_unref (self->piece);
  g_free (self);
}

WgZipWriter *
wg_zip_writer_new (void)
{
  WgZipWriter *self = g_new0 (WgZipWriter, 1);

  self->members = g_ptr_array_new_with_free_func (member_free);
  return self;
}

void
wg_zip_writer_free (WgZipWriter *self)
{
  g_ptr_array_unref (self->members);
  g_clear_pointer (&self->saver, wg_saver_free);
  g_clear_error (&self->error);
  g_free (self);
}

void
wg_zip_writer_add (WgZipWriter *self, const char *name, const void *head, size_t head_length,
                   WgSource *body)
{
  Member *member = g_new0 (Member, 1);

  member->writer = self;
  member->name = g_strdup (name);
  member->piece = g_bytes_new (head, head_length);
  member->size = head_length;
  if (body != NULL)
    {
      member->body = wg_source_ref (body);
      member->size += body->count * wg_element_size (body->element);
    }
  self->total_bytes += member->size;
  g_ptr_array_add (self->members, member);
}

/* The piece is empty once the body has been read. */
static gboolean
read_next_piece (Member *self)
{
  WgZipWriter *writer = self->writer;
  double fraction = MIN ((double) writer->position / (writer->total_bytes + 1), 1);
  int64_t count = 0;
  size_t bytes = 0;

  if (self->body != NULL)
    {
      count = MIN (self->body->count - self->next_element, wg_source_get_run (self->body));
      bytes = count * wg_element_size (self->body->element);
    }

  void *raw = g_malloc (bytes);
  int64_t first = self->next_element;

  g_bytes_unref (self->piece);
  self->piece = g_bytes_new_take (raw, bytes);
  self->piece_done = 0;
  self->next_element += count;
  return wg_progress_report (writer->progress, fraction, &writer->error)
         && (count == 0 || wg_source_read_raw (self->body, first, count, raw, &writer->error));
}

static zip_int64_t
read_member (Member *self, void *buffer, size_t room)
{
  if (self->piece_done == g_bytes_get_size (self->piece) && !read_next_piece (self))
    return -1;

  const char *piece = g_bytes_get_data (self->piece, NULL);
  size_t length = MIN (room, g_bytes_get_size (self->piece) - self->piece_done);

  if (length > 0)
    memcpy (buffer, piece + self->piece_done, length);
  self->piece_done += length;
  return length;
}

/* The writer's GError has the cause, so libzip needs only a code. */
static zip_int64_t
describe_failure (int code, void *data, zip_uint64_t length)
{
  return zip_error_to_data (&(zip_error_t){ .zip_err = code, .sys_err = EIO }, data, length);
}

static zip_int64_t
serve_member (void *user_data, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
  Member *self = user_data;
  zip_stat_t *facts = data;

  switch (command)
    {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_READ:
      return read_member (self, data, length);
    case ZIP_SOURCE_STAT:
      zip_stat_init (facts);
      facts->size = self->size;
      facts->valid = ZIP_STAT_SIZE;
      return sizeof *facts;
    case ZIP_SOURCE_ERROR:
      return describe_failure (ZIP_ER_READ, data, length);
    default:
      return 0;
    }
}

/* To libzip, the destination is an empty file that can be written. */
static zip_int64_t
serve_destination (void *user_data, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
  WgZipWriter *self = user_data;
  zip_stat_t *facts = data;

  switch (command)
    {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
      zip_stat_init (facts);
      facts->size = 0;
      facts->valid = ZIP_STAT_SIZE;
      return sizeof *facts;
    case ZIP_SOURCE_WRITE:
      self->position += length;
      if (self->error != NULL || !wg_saver_write (self->saver, data, length, &self->error))
        return -1;
      return length;
    case ZIP_SOURCE_SEEK_WRITE:
      self->position =
          zip_source_seek_compute_offset (self->position, G_MAXINT64, data, length, NULL);
      return wg_saver_seek (self->saver, self->position, &self->error) ? 0 : -1;
    case ZIP_SOURCE_TELL_WRITE:
      return self->position;
    case ZIP_SOURCE_ERROR:
      return describe_failure (ZIP_ER_WRITE, data, length);
    default:
      return 0;
    }
}

/* *@offset is where the member's header will start, and becomes where the next one's will. */
static gboolean
add_member (zip_t *archive, Member *member, int64_t *offset)
{
  static const zip_uint8_t zeros[ALIGNMENT];
  zip_source_t *source = zip_source_function (archive, serve_member, member);
  zip_int64_t index = zip_file_add (archive, member->name, source, ZIP_FL_ENC_UTF_8);

  if (index < 0)
    {
      zip_source_free (source);
      return FALSE;
    }

  int64_t start = *offset + LOCAL_HEADER_BYTES + strlen (member->name) + FIELD_HEADER_BYTES;
  if (member->size >= G_MAXUINT32)
    start += ZIP64_FIELD_BYTES;

  int padding = (ALIGNMENT - start % ALIGNMENT) % ALIGNMENT;
  *offset = start + padding + member->size;
  return zip_set_file_compression (archive, index, ZIP_CM_STORE, 0) == 0
         && zip_file_extra_field_set (archive, index, PADDING_FIELD, ZIP_EXTRA_FIELD_NEW, zeros,
                                      padding, ZIP_FL_LOCAL)
                == 0;
}

static gboolean
write_members (WgZipWriter *self, GError **error)
{
  zip_source_t *destination = zip_source_function_create (serve_destination, self, NULL);
  zip_t *archive = zip_open_from_source (destination, ZIP_TRUNCATE, NULL);
  gboolean added = TRUE;
  int64_t offset = 0;

  if (archive == NULL)
    {
      zip_source_free (destination);
      return wg_fail (error, WG_ERROR_NO_MEMORY, _ ("out of memory"));
    }
  for (guint i = 0; added && i < self->members->len; i++)
    added = add_member (archive, self->members->pdata[i], &offset);
  if (added && zip_close (archive) == 0)
    return TRUE;

  if (self->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->error));
  else
    g_set_error (error, WG_ERROR, WG_ERROR_IO, _ ("Cannot make the zip archive: %s"),
                 zip_strerror (archive));
  zip_discard (archive);
  return FALSE;
}

gboolean
wg_zip_writer_save (WgZipWriter *self, const char *path, const WgProgress *progress, GError **error)
{
  /* libzip writes no file for an archive without members, which is just this last record. */
  static const char empty_archive[22] = "PK\5\6";

  if (self->members->len == 0)
    return wg_save_bytes (path, empty_archive, sizeof empty_archive, error);
  self->progress = progress;
  self->saver = wg_saver_new (path, error);
  return self->saver != NULL && write_members (self, error) && wg_saver_commit (self->saver, error);
}
