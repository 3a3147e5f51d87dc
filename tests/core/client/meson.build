core_tests += [
  'core/client/test-connection.c',
  'core/client/test-file-kind.c',
  'core/client/test-remote.c',
  'core/client/test-route.c',
]
