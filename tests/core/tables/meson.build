core_tests += [
  'core/tables/test-text-tables.c',
]
