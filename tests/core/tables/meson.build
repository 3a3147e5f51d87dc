core_tests += [
  'core/tables/test-text-tables.c',
  'core/tables/test-timings.c',
]
