/* The few things that GCC's vector extensions cannot say. Nothing else names an instruction set. */
#pragma once

#include <math.h>
#include <string.h>

#include "cpu/wg-kernels.h"

#if defined(__AVX512F__) && WG_VECTOR_BYTES == 64
#include <immintrin.h>
#define HAS_X86_VECTORS
#define store_past_caches(to, from) _mm512_stream_si512 ((void *) (to), _mm512_loadu_si512 (from))
#elif defined(__AVX2__) && WG_VECTOR_BYTES == 32
#include <immintrin.h>
#define HAS_X86_VECTORS
#define store_past_caches(to, from)                                                                \
  _mm256_stream_si256 ((__m256i *) (to), _mm256_loadu_si256 ((const __m256i *) (from)))
#else
#define store_past_caches(to, from) memcpy (to, from, WG_VECTOR_BYTES)
#endif

#ifdef HAS_X86_VECTORS
#define fence_stores() _mm_sfence ()
#else
#define fence_stores() ((void) 0)
#endif

/* Eight float16 values to float32 and back, in one instruction each. */
#ifdef HAS_X86_VECTORS
#define widen_eight_halves(to, from)                                                               \
  _mm256_storeu_ps ((float *) (to), _mm256_cvtph_ps (_mm_loadu_si128 ((const __m128i *) (from))))
#define narrow_eight_floats(to, from)                                                              \
  _mm_storeu_si128 ((__m128i *) (to), _mm256_cvtps_ph (_mm256_loadu_ps ((const float *) (from)),   \
                                                       _MM_FROUND_TO_NEAREST_INT))
#endif

/* sum += a * b. It is in assembly because, with the intrinsic, GCC moves a tile's sums between
 * registers until they spill. */
#ifdef HAS_X86_VECTORS
#define add_product_f32(sum, a, b) __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#define add_product_f64(sum, a, b) __asm__("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#elif defined(__aarch64__) && WG_VECTOR_BYTES == 16
#include <arm_neon.h>
#define add_product_f32(sum, a, b) ((sum) = vfmaq_f32 (sum, a, b))
#define add_product_f64(sum, a, b) ((sum) = vfmaq_f64 (sum, a, b))
#else
#define add_product_f32(sum, a, b) ((sum) += (a) * (b))
#define add_product_f64(sum, a, b) ((sum) += (a) * (b))
#endif
#define add_product_i64(sum, a, b) ((sum) += (a) * (b))

/* The 64-bit products of the lower 32 bits of each 64-bit lane. */
#ifdef HAS_X86_VECTORS
#define multiply_lower_words(product, a, b)                                                        \
  __asm__("vpmuludq %2, %1, %0" : "=v"(product) : "v"(a), "v"(b))
#endif

/* a * b + c for scalars, in loops that the compiler vectorises. */
#if defined(__FMA__) || defined(__aarch64__)
#define HAS_FUSED_MULTIPLY_ADD
#define fused_f32(a, b, c) fmaf (a, b, c)
#define fused_f64(a, b, c) fma (a, b, c)
#else
#define fused_f32(a, b, c) ((a) * (b) + (c))
#define fused_f64(a, b, c) ((a) * (b) + (c))
#endif

#define MAYBE_UNUSED __attribute__ ((unused))
#define PRAGMA(text) _Pragma (#text)
#define UNROLLED PRAGMA (GCC unroll 32)

/* Says that the iterations of the next loop are independent. `omp simd` would say so too, but makes
 * a loop that cannot be vectorised an error. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT PRAGMA (GCC ivdep)
#endif

typedef char Bytes __attribute__ ((vector_size (WG_VECTOR_BYTES), aligned (1), may_alias));

#define LESSER(a, b) ((a) < (b) ? (a) : (b))

WG_INLINE void
prefetch_bytes (const void *start, int bytes)
{
  UNROLLED
  for (int offset = 0; offset < bytes; offset += WG_CACHE_LINE)
    __builtin_prefetch ((const char *) start + offset);
}

/* A pointwise loop computes this many elements before it writes them. */
#define STRETCH 32

/* Processors prefetch less eagerly for stores than for loads, so ask this many bytes ahead. */
#define STORES_AHEAD 1024

/* Copies whole vectors. With @streams they go past the caches. */
WG_INLINE void
write_stretch (void *to, const void *from, int bytes, bool streams)
{
  if (!streams)
    prefetch_bytes ((char *) to + STORES_AHEAD, bytes);
  UNROLLED
  for (int offset = 0; offset < bytes; offset += WG_VECTOR_BYTES)
    if (streams)
      store_past_caches ((char *) to + offset, (const char *) from + offset);
    else
      *(Bytes *) ((char *) to + offset) = *(const Bytes *) ((const char *) from + offset);
}
