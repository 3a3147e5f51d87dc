core_tests += [
  'core/client/test-protocol.c',
  'core/client/test-remote.c',
]
