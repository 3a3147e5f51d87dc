core_tests += [
  'core/protocol/test-protocol.c',
]
