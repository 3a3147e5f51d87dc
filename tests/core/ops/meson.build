core_tests += [
  'core/ops/nn/test-nn-layers.c',
  'core/ops/nn/test-nn-losses.c',
  'core/ops/nn/test-nn-windows.c',
  'core/ops/test-op-properties.c',
  'core/ops/test-op-table.c',
  'core/ops/test-tensor.c',
]
