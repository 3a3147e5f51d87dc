core_tests += [
  'core/bench/test-bench.c',
]
