core_tests += [
  'core/inspect/test-difference.c',
  'core/inspect/test-grids.c',
  'core/inspect/test-mapped-writer.c',
  'core/inspect/test-statistics.c',
]
