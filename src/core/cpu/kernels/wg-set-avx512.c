/* The loops for AVX-512: 32 registers of 64 bytes, of which a product's tile takes 24. Only the
 * bfloat16 product needs AVX512-BF16, and wg-kernels.c leaves it out where that is missing. */
#define WG_SET_SYMBOL wg_kernels_avx512_bf16
#define WG_SET_NAME "avx512-bf16"
#define WG_VECTOR_BYTES 64
#define WG_TILE_VECTORS 4

/* In assembly, so that the compiler is not free to use this extension anywhere else. */
#define add_product_pairs(sum, a, b) __asm__("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))

#include "cpu/kernels/wg-kernel-set.h"
