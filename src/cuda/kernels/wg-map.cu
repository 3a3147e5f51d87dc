/* Any pointwise op, on any dtypes and strides. The op and the dtypes are the same for every thread,
 * so switching on them at run time never splits a warp, and three kernels serve them all. */
#include "cuda/kernels/wg-map-op.cuh"

template <typename T>
static WG_DEVICE T
from_immediate (WgImmediate immediate)
{
  return wg_is_integer<T> ? (T) immediate.i : (T) immediate.f;
}

template <typename T>
static WG_DEVICE T
read_input (const WgMapPlan &plan, int input, int64_t offset)
{
  const WgOperand &operand = plan.inputs[input];

  if (input >= plan.n_inputs)
    return 0;
  if (operand.data == nullptr)
    return from_immediate<T> (operand.immediate);
  return wg_load<T> ((const char *) operand.data + offset, operand.dtype);
}

template <typename T>
static WG_DEVICE T
apply (const WgMapPlan &plan, T a, T b, T c)
{
  const T p = from_immediate<T> (plan.parameters[0]);
  const T q = from_immediate<T> (plan.parameters[1]);
  const T r = from_immediate<T> (plan.parameters[2]);

  switch (plan.op)
    {
#define WG_MAP_OP(id, ...)                                                                         \
  case WG_MAP_##id:                                                                                \
    return WgMapFunction<WG_MAP_##id>::apply (a, b, c, p, q, r);
#include "backend/wg-map-ops.def"
#undef WG_MAP_OP
    default:
      return 0;
    }
}

template <typename T>
static __global__ void
__launch_bounds__ (WG_BLOCK_THREADS) map (const WgMapArgs __grid_constant__ args)
{
  const WgMapPlan &plan = args.plan;

#pragma unroll 1
  for (int64_t i = wg_grid_index (); i < args.count; i += wg_grid_threads ())
    {
      /* These byte offsets are unsigned so that they may overflow: the strides of an immediate or
       * an absent input are not initialised. */
      uint64_t out = 0;
      uint64_t a = 0;
      uint64_t b = 0;
      uint64_t c = 0;

      wg_unravel (i, plan.shape, 0, plan.ndim, [&] (int d, uint64_t coordinate) {
        out += coordinate * plan.out.strides[d];
        a += coordinate * plan.inputs[0].strides[d];
        b += coordinate * plan.inputs[1].strides[d];
        c += coordinate * plan.inputs[2].strides[d];
      });
      wg_store ((char *) plan.out.data + out, plan.out.dtype,
                apply (plan, read_input<T> (plan, 0, a), read_input<T> (plan, 1, b),
                       read_input<T> (plan, 2, c)));
    }
}

const WgKernel wg_kernels_map[] = {
  WG_KERNEL ("map", 0, map<float>),
  WG_KERNEL ("map", 0, map<double>),
  WG_KERNEL ("map", 0, map<int64_t>),
};
