core_tests += [
  'project/test-bundle.c',
  'project/test-desktop.c',
  'project/test-docs.c',
  'project/test-layers.c',
]
