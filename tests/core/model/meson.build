core_tests += [
  'core/model/test-indices.c',
]
