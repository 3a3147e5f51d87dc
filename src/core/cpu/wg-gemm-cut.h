/* How the `simd` product C[m][n] = A[m][k] B[k][n] is cut up.
 *
 * The k terms of each sum are taken in slabs, as many as one packed piece of B holds. A pass adds
 * one slab, or all of them, to the whole of C. Within a pass C is cut into blocks, and one block in
 * one pass is a task. */
#pragma once

#include "cpu/wg-families.h"

/* A thread's scratch memory holds B's slab, A's rows, and C's block if that needs converting. */
#define WG_GEMM_MOST_B_BYTES (768 << 10)
#define WG_GEMM_MOST_A_BYTES (256 << 10)
#define WG_GEMM_MOST_C_BYTES (WG_SCRATCH_BYTES - WG_GEMM_MOST_B_BYTES - WG_GEMM_MOST_A_BYTES)

/* Vector multiply-adds that are worth handing to another thread. */
#define WG_GEMM_LEAST_WORK (1 << 14)

/* An A that lies in columns is packed this many rows at once, to use whole cache lines. */
#define WG_GEMM_TRANSPOSED_ROWS (8 * WG_TILE_ROWS)

typedef struct
{
  int64_t slab_terms;
  int64_t pass_terms;
  int64_t block_rows;
  int64_t block_columns;
  int64_t blocks_down;
  int64_t blocks_across;
  int64_t n_tasks;
  int64_t tasks_per_chunk;
} WgGemmCut;

/* Where a task's block lies in C, and its size. */
typedef struct
{
  int64_t batch;
  int64_t row;
  int64_t column;
  int64_t rows;
  int64_t columns;
} WgGemmPlace;

void wg_gemm_cut_init (WgGemmCut *self, const WgGemmPlan *plan, const WgTypedKernels *typed,
                       const WgProductKernels *product);

/* Consecutive tasks lie below each other, so they use the same part of B. */
WgGemmPlace wg_gemm_cut_locate (const WgGemmCut *self, const WgGemmPlan *plan, int64_t task);
