core_tests += [
  'core/verify/test-verify.c',
]
