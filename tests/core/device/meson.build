core_tests += [
  'core/device/test-pool.c',
]
