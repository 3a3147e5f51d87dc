/* What the decoders of GGML's blocks share. The comment on each decoder gives a block's fields in
 * order, with their bytes; d and m are float16 factors. */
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

/* wg-blocks-plain.c */
extern const WgQuant wg_quant_q1_0;
extern const WgQuant wg_quant_q2_0;
extern const WgQuant wg_quant_q4_0;
extern const WgQuant wg_quant_q4_1;
extern const WgQuant wg_quant_q5_0;
extern const WgQuant wg_quant_q5_1;
extern const WgQuant wg_quant_q8_0;
extern const WgQuant wg_quant_q8_1;
extern const WgQuant wg_quant_q8_k;
extern const WgQuant wg_quant_tq1_0;
extern const WgQuant wg_quant_tq2_0;

/* wg-blocks-k.c */
extern const WgQuant wg_quant_q2_k;
extern const WgQuant wg_quant_q3_k;
extern const WgQuant wg_quant_q4_k;
extern const WgQuant wg_quant_q5_k;
extern const WgQuant wg_quant_q6_k;

/* wg-blocks-iq.c */
extern const WgQuant wg_quant_iq1_s;
extern const WgQuant wg_quant_iq1_m;
extern const WgQuant wg_quant_iq2_xxs;
extern const WgQuant wg_quant_iq2_xs;
extern const WgQuant wg_quant_iq2_s;
extern const WgQuant wg_quant_iq3_xxs;
extern const WgQuant wg_quant_iq3_s;

/* wg-blocks-nibbles.c */
extern const WgQuant wg_quant_iq4_nl;
extern const WgQuant wg_quant_iq4_xs;
extern const WgQuant wg_quant_mxfp4;
extern const WgQuant wg_quant_nvfp4;

/* wg-code-books.c. An entry is eight signed bytes or four unsigned ones, the first the lowest. */
extern const uint64_t wg_book_iq1[2048];
extern const uint64_t wg_book_iq2_xxs[256];
extern const uint64_t wg_book_iq2_xs[512];
extern const uint64_t wg_book_iq2_s[1024];
extern const uint32_t wg_book_iq3_xxs[256];
extern const uint32_t wg_book_iq3_s[512];
