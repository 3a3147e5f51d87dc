core_tests += [
  'core/backend/test-scalars.c',
]
