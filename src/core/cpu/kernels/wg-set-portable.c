/* The loops for any processor: 16-byte vectors, which the compiler maps to SSE2, NEON or scalars.
 */
#define WG_SET_SYMBOL wg_kernels_portable
#define WG_SET_NAME "portable"
#define WG_VECTOR_BYTES 16

/* NEON has 32 registers, and multiplies by one lane of a register, so a tile takes 24 of them. */
#ifdef __aarch64__
#define WG_TILE_VECTORS 4
#else
#define WG_TILE_VECTORS 2
#endif

#include "cpu/kernels/wg-kernel-set.h"
