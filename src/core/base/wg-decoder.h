/* The one place where bytes become text. A byte order mark gives the encoding, which is otherwise
 * UTF-8. Nothing is guessed: an invalid byte becomes its code, as in "Gr<F6><DF>e". */
#pragma once

#include "base/wg-error.h"

/* All of a file's bytes as UTF-8, without the mark. The text may hold NULs. */
GString *wg_decode (const char *data, size_t length, GError **error);

/* The same for text that must not be altered. It ends before the first invalid byte, if there is
 * one, and *@is_whole says whether there was none. */
GString *wg_decode_until_invalid (const char *data, size_t length, gboolean *is_whole,
                                  GError **error);

/* As wg_decode(), a piece at a time. The first piece must hold the whole mark. */
typedef struct WgDecoder WgDecoder;

WgDecoder *wg_decoder_new (void);
gboolean wg_decoder_append (WgDecoder *self, const char *data, size_t length, gboolean is_last,
                            GString *text, GError **error);
void wg_decoder_free (WgDecoder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WgDecoder, wg_decoder_free)
