/* The loops for AVX2 and FMA: 16 registers of 32 bytes, of which a product's tile takes 12. */
#define WG_SET_SYMBOL wg_kernels_avx2
#define WG_SET_NAME "avx2"
#define WG_VECTOR_BYTES 32
#define WG_TILE_VECTORS 2
#include "cpu/kernels/wg-kernel-set.h"
