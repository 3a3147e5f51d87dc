/* The commonest pointwise ops at memory speed: 128-bit accesses that a warp makes side by side, and
 * every load of a thread in flight before its first store. */
#include "cuda/kernels/wg-map-op.cuh"

template <WgMapOp Op, typename Dtype>
static WG_DEVICE typename Dtype::Stored
apply (const WgDenseArgs &args, typename Dtype::Stored a, typename Dtype::Stored b)
{
  using T = typename Dtype::Value;

  if (Op == WG_MAP_COPY && args.inputs[0] != nullptr)
    return a;
  return Dtype::narrow (WgMapFunction<Op>::apply (
      args.inputs[0] != nullptr ? Dtype::widen (a) : (T) args.immediates[0],
      args.inputs[1] != nullptr ? Dtype::widen (b) : (T) args.immediates[1]));
}

template <WgMapOp Op, typename Dtype>
static __global__ void
__launch_bounds__ (WG_BLOCK_THREADS) dense (const WgDenseArgs __grid_constant__ args)
{
  using Stored = typename Dtype::Stored;
  using Vector = WgVector<Stored>;
  constexpr int inputs = WgMapFunction<Op>::inputs;
  const int64_t vectors = (uint64_t) args.count / Vector::length;
  const int64_t first = (int64_t) blockIdx.x * (blockDim.x * WG_DENSE_UNROLL) + threadIdx.x;
  Vector loaded[WG_DENSE_UNROLL][2] = {};

#pragma unroll
  for (int u = 0; u < WG_DENSE_UNROLL; u++)
#pragma unroll
    for (int i = 0; i < inputs; i++)
      if (first + u * blockDim.x < vectors && args.inputs[i] != nullptr)
        loaded[u][i] =
            wg_load_vector<Stored> ((const Vector *) args.inputs[i] + first + u * blockDim.x);

#pragma unroll
  for (int u = 0; u < WG_DENSE_UNROLL; u++)
    if (first + u * blockDim.x < vectors)
      {
        Vector result;

#pragma unroll
        for (int j = 0; j < Vector::length; j++)
          result.items[j] = apply<Op, Dtype> (args, loaded[u][0].items[j], loaded[u][1].items[j]);
        wg_store_vector ((Vector *) args.out + first + u * blockDim.x, result);
      }

  /* The first threads of the grid take what is left after the last whole vector. */
  const int64_t tail = vectors * Vector::length + first;
  if (tail < args.count)
    {
      const Stored *a = (const Stored *) args.inputs[0];
      const Stored *b = (const Stored *) args.inputs[1];

      ((Stored *) args.out)[tail] =
          apply<Op, Dtype> (args, a != nullptr ? a[tail] : 0, b != nullptr ? b[tail] : 0);
    }
}

#define KERNEL(Dtype, op) WG_KERNEL ("dense", 0, dense<op, Dtype>)
#define KERNELS(id) { WG_MAP_##id, { WG_FOR_FLOAT_DTYPES (KERNEL, WG_MAP_##id) } },

const WgDenseKernels wg_kernels_dense[] = { WG_DENSE_OPS (KERNELS){ WG_N_MAP_OPS, {} } };
