/* Finds the zip archives that were saved one after another into a file. A zip reader sees only one
 * of them, so the file is taken apart from its end. */
#include "formats/store/wg-store-cursor.h"
#include "formats/wg-reader.h"
#include "formats/zip/wg-zip.h"

/* The bytes of the records that end an archive, and of a member's entry in the directory. */
#define END_SIZE 22
#define END64_SIZE (56 + 20)
#define ENTRY_SIZE 46

static gboolean
read_record (WgStore *store, int64_t offset, const char *signature, int64_t size, guint8 *record)
{
  return wg_store_read (store, offset, size, record, NULL) && memcmp (record, signature, 4) == 0;
}

/* Where the last archive's final record ends, or 0 without one. A comment may follow that record,
 * and @end is set to after it. */
static int64_t
find_last_record (WgStore *store, int64_t *end)
{
  int64_t length = MIN (store->size, END_SIZE + G_MAXUINT16);
  int64_t base = store->size - length;
  g_autofree guint8 *tail = g_malloc (length);

  *end = store->size;
  if (!wg_store_read (store, base, length, tail, NULL))
    return 0;
  for (int64_t at = length - END_SIZE; at >= 0; at--)
    if (memcmp (tail + at, "PK\5\6", 4) == 0)
      {
        int64_t comment = (int64_t) wg_decode_uint (tail + at + 20, 2, FALSE);

        *end = MIN (store->size, base + at + END_SIZE + comment);
        return base + at + END_SIZE;
      }
  return 0;
}

/* For the archive whose final record ends at @end: where its offsets count from, and where its
 * first member is. PyTorch counts from the archive's start, and Python's zipfile from the file's.
 */
static gboolean
locate (WgStore *store, int64_t end, int64_t *origin, int64_t *start)
{
  guint8 record[END64_SIZE];
  int64_t directory_end = end - END_SIZE;

  if (!read_record (store, directory_end, "PK\5\6", END_SIZE, record))
    return FALSE;

  uint64_t size = wg_decode_uint (record + 12, 4, FALSE);
  uint64_t offset = wg_decode_uint (record + 16, 4, FALSE);
  if (read_record (store, directory_end - END64_SIZE, "PK\6\6", END64_SIZE, record))
    {
      directory_end -= END64_SIZE;
      size = wg_decode_uint (record + 40, 8, FALSE);
      offset = wg_decode_uint (record + 48, 8, FALSE);
    }
  if (size > (uint64_t) directory_end || offset > directory_end - size)
    return FALSE;

  int64_t directory = directory_end - (int64_t) size;
  *origin = directory - (int64_t) offset;
  *start = directory;
  if (!read_record (store, directory, "PK\1\2", ENTRY_SIZE, record))
    return size == 0;

  /* An offset of 4 GiB or more is in the entry's first extra field. */
  uint64_t first = wg_decode_uint (record + 42, 4, FALSE);
  if (first == G_MAXUINT32)
    {
      int64_t extra = directory + ENTRY_SIZE + (int64_t) wg_decode_uint (record + 28, 2, FALSE);

      if (!wg_store_read (store, extra, 4, record, NULL)
          || !wg_store_read (store, extra + 4 + (int64_t) wg_decode_uint (record + 2, 2, FALSE) - 8,
                             8, record, NULL))
        return FALSE;
      first = wg_decode_uint (record, 8, FALSE);
    }
  *start = *origin + (int64_t) MIN (first, offset);
  return TRUE;
}

/* Its offsets may count from before an archive. libzip must see zeros there, or it might choose the
 * earlier archive's directory. */
typedef struct
{
  WgStore store;
  int64_t origin;
  int64_t start; /* in the parent */
} LaterArchive;

static gboolean
later_read (WgStore *store, int64_t offset, int64_t length, void *buffer, GError **error)
{
  const LaterArchive *self = (LaterArchive *) store;
  int64_t hidden = CLAMP (self->start - self->origin - offset, 0, length);

  memset (buffer, 0, hidden);
  return wg_store_read (store->parent, self->origin + offset + hidden, length - hidden,
                        (char *) buffer + hidden, error);
}

static WgStore *
open_later (WgStore *store, int64_t origin, int64_t start, int64_t end)
{
  static const WgStoreClass class = { .read = later_read };
  LaterArchive *self = wg_store_alloc (sizeof *self, &class, end - origin, store);

  self->origin = origin;
  self->start = start;
  return &self->store;
}

GPtrArray *
wg_zip_split (WgStore *store, int64_t *first, int64_t *end, GError **error)
{
  g_autoptr (GPtrArray) archives = g_ptr_array_new_with_free_func ((GDestroyNotify) wg_store_unref);
  int64_t record_end = find_last_record (store, end);
  int64_t archive_end = *end;
  int64_t origin;
  int64_t start;
  guint8 record[END_SIZE];

  *first = 0;
  while (locate (store, record_end, &origin, &start) && start > 0)
    {
      if (archives->len + 1 == WG_MAX_ZIP_ARCHIVES)
        return wg_fail_null (error, WG_ERROR_LIMIT,
                             _ ("The file holds more than the limit of %d zip archives."),
                             WG_MAX_ZIP_ARCHIVES);
      g_ptr_array_add (archives, open_later (store, origin, start, archive_end));
      if (!read_record (store, start - END_SIZE, "PK\5\6", END_SIZE, record))
        {
          *first = start;
          break;
        }
      record_end = archive_end = start;
    }
  if (*first == 0)
    g_ptr_array_add (archives, wg_store_new_range (store, 0, archive_end));

  for (guint i = 0, j = archives->len - 1; i < j; i++, j--)
    {
      void *later = archives->pdata[i];

      archives->pdata[i] = archives->pdata[j];
      archives->pdata[j] = later;
    }
  return g_steal_pointer (&archives);
}
