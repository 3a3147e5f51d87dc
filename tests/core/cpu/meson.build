core_tests += [
  'core/cpu/test-cpu-accuracy.c',
  'core/cpu/test-cpu-backend.c',
  'core/cpu/test-cpu-float64.c',
  'core/cpu/test-cpu-kernels.c',
  'core/cpu/test-cpu-shortcuts.c',
  'core/cpu/test-cpu-threads.c',
]
