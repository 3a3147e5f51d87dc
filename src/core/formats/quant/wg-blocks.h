/* What the decoders of GGML's blocks share. The comment on each decoder lists the fields of a block
 * in order, with their size in bytes in brackets. The names d and m are GGML's: d is the block's
 * scale, and m its offset. Each is a float16. */
#pragma once

#include "backend/wg-half.h"
#include "base/wg-simd.h"
#include "formats/quant/wg-quant.h"
#include "formats/store/wg-store-cursor.h"

/* The most that rounding moves a subnormal float16. */
#define HALF_ROUNDING 0x1p-25F

static inline float
half_at (const guint8 *bytes, gboolean big_endian)
{
  return wg_float16_to_float (wg_decode_uint (bytes, 2, big_endian));
}

/* The types of each wg-blocks-*.c. Each table ends with a row that has no name. */
extern const WgQuant wg_quants_plain[];
extern const WgQuant wg_quants_k[];
extern const WgQuant wg_quants_iq[];
extern const WgQuant wg_quants_nibbles[];

/* wg-code-books.c. An entry is eight signed bytes or four unsigned ones, the first the lowest. */
extern const uint64_t wg_book_iq1[2048];
extern const uint64_t wg_book_iq2_xxs[256];
extern const uint64_t wg_book_iq2_xs[512];
extern const uint64_t wg_book_iq2_s[1024];
extern const uint32_t wg_book_iq3_xxs[256];
extern const uint32_t wg_book_iq3_s[512];
