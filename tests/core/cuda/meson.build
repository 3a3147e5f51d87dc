core_tests += [
  'core/cuda/test-cublas-search.c',
  'core/cuda/test-cuda-double.c',
  'core/cuda/test-cuda-faults.c',
  'core/cuda/test-cuda-kernels.c',
  'core/cuda/test-cuda-matmul.c',
  'core/cuda/test-cuda-module.c',
]
