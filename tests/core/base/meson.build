core_tests += [
  'core/base/test-base.c',
]
