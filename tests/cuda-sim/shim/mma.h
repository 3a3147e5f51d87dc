/* The warp matrix functions for 16 by 16 by 16 products of row-major halves. They check the rules
 * of NVIDIA's programming guide on alignment and on agreement within a warp. As on a GPU, a lane
 * holds only part of the sums: here, half a row. */
#pragma once

#include "backend/wg-half.h"
#include "wg-sim-shim.hh"

struct __half
{
  uint16_t bits;

  operator float () const
  {
    return wg_float16_to_float (bits);
  }
};

struct __nv_bfloat16
{
  uint16_t bits;

  operator float () const
  {
    return wg_bfloat16_to_float (bits);
  }
};

namespace nvcuda::wmma
{
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;

enum layout_t
{
  mem_row_major
};

constexpr int SIDE = 16;
constexpr int SHARE = 8; /* the sums that one lane holds */

template <typename Use, int M, int N, int K, typename T, typename Layout = void> struct fragment;

template <typename T> struct fragment<matrix_a, SIDE, SIDE, SIDE, T, row_major>
{
  float row[SIDE];
};

template <typename T> struct fragment<matrix_b, SIDE, SIDE, SIDE, T, row_major>
{
  float columns[SIDE][SHARE];
};

template <> struct fragment<accumulator, SIDE, SIDE, SIDE, float>
{
  float sums[SHARE];
};

template <typename T> using A = fragment<matrix_a, SIDE, SIDE, SIDE, T, row_major>;
template <typename T> using B = fragment<matrix_b, SIDE, SIDE, SIDE, T, row_major>;
using Sums = fragment<accumulator, SIDE, SIDE, SIDE, float>;

static inline unsigned
own_row ()
{
  return wg_sim_position.linear_thread % SIDE;
}

static inline unsigned
own_column ()
{
  return wg_sim_position.linear_thread / SIDE % 2 * SHARE;
}

template <typename T>
static void
check_access (const T *matrix, unsigned pitch)
{
  wg_sim_check_alignment (matrix, 32);
  wg_sim_check_alignment (matrix + pitch, 16);
  if (wg_sim_exchange ((size_t) matrix, 0) != (size_t) matrix)
    wg_sim_abort_kernel (WG_SIM_ILLEGAL_INSTRUCTION);
}

template <typename T>
static void
load_matrix_sync (A<T> &a, const T *matrix, unsigned pitch)
{
  check_access (matrix, pitch);
  for (int k = 0; k < SIDE; k++)
    a.row[k] = matrix[own_row () * pitch + k];
}

template <typename T>
static void
load_matrix_sync (B<T> &b, const T *matrix, unsigned pitch)
{
  check_access (matrix, pitch);
  for (int k = 0; k < SIDE; k++)
    for (int j = 0; j < SHARE; j++)
      b.columns[k][j] = matrix[k * pitch + own_column () + j];
}

static inline void
store_matrix_sync (float *matrix, const Sums &c, unsigned pitch, layout_t layout)
{
  check_access (matrix, pitch);
  memcpy (matrix + own_row () * pitch + own_column (), c.sums, sizeof c.sums);
}

static inline void
fill_fragment (Sums &c, float value)
{
  for (float &sum : c.sums)
    sum = value;
}

template <typename T>
static void
mma_sync (Sums &d, const A<T> &a, const B<T> &b, const Sums &c)
{
  Sums result = c;

  for (int k = 0; k < SIDE; k++)
    for (int j = 0; j < SHARE; j++)
      result.sums[j] += a.row[k] * b.columns[k][j];
  d = result;
}
}
