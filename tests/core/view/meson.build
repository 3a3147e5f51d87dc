core_tests += [
  'core/view/test-indices.c',
]
