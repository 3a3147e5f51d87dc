core_tests += [
  'core/client/test-remote.c',
]
