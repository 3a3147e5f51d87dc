/* A fingerprint that keeps up with reading from the page cache, which GLib's checksums do not. It
 * guards against accidents, not against an adversary. */
#include "formats/source/wg-digest.h"

/* 2^64 divided by the golden ratio: odd, with well mixed bits. */
#define MULTIPLIER UINT64_C (0x9e3779b97f4a7c15)

/* Each step is reversible, so changing one word always changes the digest. */
static inline void
add_words (WgDigest *self, const void *data)
{
  uint64_t words[G_N_ELEMENTS (self->lanes)];

  memcpy (words, data, sizeof words);
#pragma GCC unroll 4
  for (size_t i = 0; i < G_N_ELEMENTS (words); i++)
    {
      uint64_t mixed = (self->lanes[i] ^ words[i]) * MULTIPLIER;

      self->lanes[i] = mixed ^ mixed >> 32;
    }
}

void
wg_digest_add (WgDigest *self, const void *data, size_t length)
{
  WgDigest digest = *self;
  char rest[sizeof digest] = { 0 };
  size_t whole = length - length % sizeof digest;

  for (size_t done = 0; done < whole; done += sizeof digest)
    add_words (&digest, (const char *) data + done);
  memcpy (rest, (const char *) data + whole, length - whole);
  add_words (&digest, rest);
  *self = digest;
}

gboolean
wg_digest_confirm (const WgDigest *self, WgSource *source, int64_t run, const WgProgress *progress,
                   GError **error)
{
  size_t size = wg_element_size (source->element);
  g_autofree void *raw = g_malloc (run * size);
  WgDigest again = { 0 };

  for (int64_t first = 0; first < source->count; first += run)
    {
      int64_t count = MIN (run, source->count - first);

      if (!wg_progress_report (progress, 1, error)
          || !wg_source_read_raw (source, first, count, raw, error))
        return FALSE;
      wg_digest_add (&again, raw, count * size);
    }
  return memcmp (self, &again, sizeof again) == 0 || wg_store_fail_changed (error);
}
