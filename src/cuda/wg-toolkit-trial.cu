/* meson compiles this to see whether the toolkit works. It needs the headers that kernels need. */
#include <mma.h>

__global__ void
trial (float *value)
{
  *value = 1;
}
