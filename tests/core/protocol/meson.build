core_tests += [
  'core/protocol/test-framing.c',
  'core/protocol/test-messages.c',
]
