/* Recognises a compressed file, and unpacks it once. */
#include "formats/store/wg-compressed.h"

#include <errno.h>

#include "base/wg-text.h"
#include "formats/store/wg-codecs.h"
#include "formats/store/wg-spool.h"
#include "formats/wg-reader.h"

#define PIECE ((int64_t) 256 << 10)

typedef struct
{
  const char *name;
  const char *extension;
  const char *magic;
  int magic_length;
  const WgCodec *codec;
  gboolean (*confirm) (const guint8 *bytes, int64_t length); /* for a magic that is too short */
} Compression;

/* zlib's magic is one letter, with which text can start too. Only joblib writes such files, so
 * check that the data unpack to the start of a pickle (0x80) or of a .npy (0x93). */
static gboolean
confirm_zlib (const guint8 *bytes, int64_t length)
{
  guint8 start[256] = { 0 };
  WgCodecBuffers buffers = {
    .input = bytes, .n_input = length, .output = start, .n_output = sizeof start
  };
  void *state = wg_codec_zlib.start ();

  if (state == NULL)
    return FALSE;

  WgCodecStatus status = wg_codec_zlib.step (state, &buffers);
  wg_codec_zlib.finish (state);
  if (start[0] == 0x80 || start[0] == 0x93)
    return TRUE;

  /* Pickles of protocols 0 and 1 start with one of these. They are likelier to come by chance, so
   * also ask for an undamaged stream and a line break. */
  return start[0] != 0 && strchr ("(}]c", start[0]) != NULL && status != WG_CODEC_DAMAGED
         && memchr (start, '\n', sizeof start) != NULL;
}

/* The magic of the first block follows the file's own. */
static gboolean
confirm_bzip2 (const guint8 *bytes, int64_t length)
{
  return length >= 10 && memcmp (bytes + 4, "1AY&SY", 6) == 0;
}

/* LZMA's header has the dictionary's size, and then all ones for a length that is not known. */
static gboolean
confirm_lzma (const guint8 *bytes, int64_t length)
{
  return length >= 13 && memcmp (bytes + 5, "\xff\xff\xff\xff\xff\xff\xff\xff", 8) == 0;
}

static const Compression compressions[] = {
  { .name = "gzip",
    .extension = ".gz",
    .magic = "\x1f\x8b\x08",
    .magic_length = 3,
    .codec = &wg_codec_zlib },
  { .name = "zlib",
    .extension = ".z",
    .magic = "\x78",
    .magic_length = 1,
    .codec = &wg_codec_zlib,
    .confirm = confirm_zlib },
  { .name = "bzip2",
    .extension = ".bz2",
    .magic = "BZh",
    .magic_length = 3,
    .codec = &wg_codec_bzip2,
    .confirm = confirm_bzip2 },
  { .name = "xz",
    .extension = ".xz",
    .magic = "\xfd\x37zXZ",
    .magic_length = 5,
    .codec = &wg_codec_lzma },
  { .name = "LZMA",
    .extension = ".lzma",
    .magic = "\x5d\0\0",
    .magic_length = 3,
    .codec = &wg_codec_lzma,
    .confirm = confirm_lzma },
  { .name = "LZ4",
    .extension = ".lz4",
    .magic = "\x04\x22\x4d\x18",
    .magic_length = 4,
    .codec = &wg_codec_lz4 },
  { .name = "Zstandard",
    .extension = ".zst",
    .magic = "\x28\xb5\x2f\xfd",
    .magic_length = 4,
    .codec = &wg_codec_zstd },
};

static const Compression *
find_compression (const guint8 *bytes, int64_t length)
{
  for (size_t i = 0; i < G_N_ELEMENTS (compressions); i++)
    {
      const Compression *kind = &compressions[i];

      if (length >= kind->magic_length && memcmp (bytes, kind->magic, kind->magic_length) == 0
          && (kind->confirm == NULL || kind->confirm (bytes, length)))
        return kind;
    }
  return NULL;
}

static gboolean
is_compressed (const WgHead *head)
{
  return find_compression ((const guint8 *) head->bytes, head->length) != NULL;
}

const WgFileFormat wg_file_format_compressed = {
  .name = "compressed",
  .flags = WG_FORMAT_COMPRESSED,
  .matches = is_compressed,
  .signature = WG_SIGNATURE_SHORT,
};

gboolean
wg_has_compressed_extension (const char *path)
{
  for (size_t i = 0; i < G_N_ELEMENTS (compressions); i++)
    if (wg_text_has_extension (path, compressions[i].extension))
      return TRUE;
  return FALSE;
}

typedef struct
{
  WgStore *store;
  WgStore *spool;
  const WgProgress *progress;
  const Compression *compression;
  int64_t offset; /* of the next piece */
  WgCodecBuffers buffers;
  guint8 input[PIECE];
  guint8 output[PIECE];
} Unpacker;

static gboolean
refill (Unpacker *self, GError **error)
{
  int64_t length = MIN (PIECE, self->store->size - self->offset);

  if (self->buffers.n_input > 0)
    return TRUE;
  self->buffers.input = self->input;
  self->buffers.n_input = length;
  self->offset += length;
  return wg_store_read (self->store, self->offset - length, length, self->input, error);
}

static gboolean
keep_output (Unpacker *self, int64_t length, GError **error)
{
  int64_t size = self->spool->size + length;

  if (size > WG_FREE_UNPACKED && size / WG_MAX_EXPANSION > self->store->size)
    return wg_fail (error, WG_ERROR_LIMIT,
                    _ ("It would unpack to more than the limit of %d times its size."),
                    WG_MAX_EXPANSION);
  return wg_spool_append (self->spool, length, self->output, error)
         && wg_progress_report (self->progress, (double) self->offset / self->store->size, error);
}

static gboolean
unpack_stream (Unpacker *self, void *state, GError **error)
{
  WgCodecStatus status = WG_CODEC_GOING;

  while (status == WG_CODEC_GOING)
    {
      if (!refill (self, error))
        return FALSE;

      size_t n_input = self->buffers.n_input;
      self->buffers.output = self->output;
      self->buffers.n_output = PIECE;
      status = self->compression->codec->step (state, &self->buffers);

      int64_t made = PIECE - (int64_t) self->buffers.n_output;
      if (status == WG_CODEC_GOING && made == 0 && self->buffers.n_input == n_input)
        return wg_fail (error, WG_ERROR_FORMAT,
                        _ ("The file is truncated: its %s stream has no end."),
                        self->compression->name);
      if (status == WG_CODEC_DAMAGED)
        return wg_fail (
            error, WG_ERROR_FORMAT,
            _ ("The file's %s stream is damaged, or needs more than the limit of %d MiB of memory."),
            self->compression->name, (int) (WG_MAX_CODEC_MEMORY / WG_MIB));
      if (!keep_output (self, made, error))
        return FALSE;
    }
  return TRUE;
}

WgStore *
wg_unpack (WgStore *store, const WgProgress *progress, GError **error)
{
  g_autoptr (WgStore) spool = wg_spool_new ();
  g_autofree Unpacker *self = g_new0 (Unpacker, 1);

  self->store = store;
  self->spool = spool;
  self->progress = progress;
  if (!refill (self, error))
    return NULL;
  self->compression = find_compression (self->input, (int64_t) self->buffers.n_input);
  if (self->compression == NULL)
    return wg_fail_null (error, WG_ERROR_CHANGED, _ ("The file changed while it was being read."));

  /* A file that was appended to has several streams. */
  const WgCodec *codec = self->compression->codec;
  do
    {
      void *state = codec->start ();
      if (state == NULL)
        return wg_fail_null (error, WG_ERROR_NO_MEMORY, "%s.", g_strerror (ENOMEM));

      gboolean unpacked = unpack_stream (self, state, error);
      codec->finish (state);
      if (!unpacked)
        return NULL;
    }
  while (wg_store_has_data_after (store, self->offset - (int64_t) self->buffers.n_input));
  return g_steal_pointer (&spool);
}
