/* Softmax and its logarithm: exp (x - max) over the sum of those. A NaN needs no care in the
 * maximum, because it reaches the whole row through the sum. */
#include "cuda/kernels/wg-map-op.cuh"
#include "cuda/kernels/wg-row.cuh"

using Exp = WgMapFunction<WG_MAP_EXP>;
using Log = WgMapFunction<WG_MAP_LOG>;

template <typename T>
static WG_DEVICE T
larger (T a, T b)
{
  return a > b ? a : b;
}

template <typename T>
static WG_DEVICE T
group_max (const WgGroup &group, T value, T *slots)
{
  return wg_group_merge (group, value, slots, [] (T a, T b) { return larger (a, b); });
}

/* Any dtype, strides and length, in three passes over the row. */
template <typename T>
static __global__ void
__launch_bounds__ (WG_BLOCK_THREADS) softmax (const WgScanArgs __grid_constant__ args)
{
  __shared__ double slots[WG_BLOCK_THREADS];
  const WgGroup group (args.groups);
  const WgRow<T> row (args, group.row);
  T largest = -INFINITY;
  double sum = 0;

#pragma unroll 1
  for (int64_t i = group.lane; i < row.length; i += group.lanes)
    largest = larger (row.read (i), largest);
  largest = (T) group_max<double> (group, largest, slots);

#pragma unroll 1
  for (int64_t i = group.lane; i < row.length; i += group.lanes)
    sum += Exp::apply<T> (row.read (i) - largest);
  sum = wg_group_sum (group, sum, slots);

  const bool logarithm = args.plan.op == WG_SCAN_LOG_SOFTMAX;
  const T norm = logarithm ? Log::apply ((T) sum) : (T) sum;

#pragma unroll 1
  for (int64_t i = group.lane; i < row.length; i += group.lanes)
    {
      const T shifted = row.read (i) - largest;

      row.write (i, logarithm ? shifted - norm : Exp::apply (shifted) / norm);
    }
}

/* out[rows, vectors * length] from an input of that shape. The row stays in registers, so memory is
 * read once and written once, 128 bits at a time. */
template <typename Dtype>
static __global__ void
__launch_bounds__ (WG_SOFTMAX_MAX_THREADS)
    softmax_dense (const WgSoftmaxArgs __grid_constant__ args)
{
  using T = typename Dtype::Value;
  using Vector = WgVector<typename Dtype::Stored>;
  constexpr int length = Vector::length;
  constexpr int per_thread = WG_SOFTMAX_VECTORS (length);
  __shared__ T slots[WG_SOFTMAX_MAX_THREADS];
  const WgGroup group (args.groups);
  const int vectors = group.row < args.rows ? args.vectors : 0;
  const int64_t row = group.row < args.rows ? group.row : 0;
  const Vector *in = (const Vector *) ((const char *) args.in + row * args.in_pitch);
  Vector *out = (Vector *) ((char *) args.out + row * args.out_pitch);
  Vector loaded[per_thread] = {};
  T values[per_thread * length];
  T largest = -INFINITY;
  T sum = 0;

#pragma unroll
  for (int v = 0; v < per_thread; v++)
    if (v * group.lanes + group.lane < vectors)
      loaded[v] = wg_load_vector<typename Dtype::Stored> (in + v * group.lanes + group.lane);

#pragma unroll
  for (int i = 0; i < per_thread * length; i++)
    {
      const bool inside = i / length * group.lanes + group.lane < vectors;

      values[i] = inside ? Dtype::widen (loaded[i / length].items[i % length]) : (T) -INFINITY;
      largest = larger (values[i], largest);
    }
  largest = group_max (group, largest, slots);

#pragma unroll
  for (T &value : values)
    {
      const T power = Exp::apply (value - largest);

      sum += power;
      value = args.logarithm ? value - largest : power;
    }
  sum = wg_group_sum (group, sum, slots);

  const T norm = args.logarithm ? Log::apply (sum) : 1 / sum;

#pragma unroll
  for (int v = 0; v < per_thread; v++)
    if (v * group.lanes + group.lane < vectors)
      {
        Vector result;

#pragma unroll
        for (int j = 0; j < length; j++)
          {
            const T value = values[v * length + j];

            result.items[j] = Dtype::narrow (args.logarithm ? value - norm : value * norm);
          }
        wg_store_vector (out + v * group.lanes + group.lane, result);
      }
}

#define KERNEL(T) WG_KERNEL ("softmax", WG_BLOCK_THREADS * sizeof (double), softmax<T>)
#define DENSE_KERNEL(Dtype, name)                                                                  \
  WG_KERNEL (name, WG_SOFTMAX_MAX_THREADS * sizeof (Dtype::Value), softmax_dense<Dtype>)

const WgKernel wg_kernels_softmax[] = { KERNEL (float), KERNEL (double) };
const WgKernel wg_kernels_softmax_dense[] = { WG_FOR_FLOAT_DTYPES (DENSE_KERNEL, "softmax-dense") };
