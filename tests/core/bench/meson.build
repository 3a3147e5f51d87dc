core_tests += [
  'core/bench/test-bench.c',
  'core/bench/test-tables.c',
]
