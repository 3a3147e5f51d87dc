core_tests += [
  'core/base/test-base.c',
  'core/base/test-key-file.c',
]
