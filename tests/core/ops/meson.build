core_tests += [
  'core/ops/test-op-properties.c',
  'core/ops/test-op-table.c',
  'core/ops/test-tensor.c',
]
