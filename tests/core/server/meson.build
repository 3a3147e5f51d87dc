core_tests += [
  'core/server/test-console-requests.c',
  'core/server/test-view-requests.c',
]
