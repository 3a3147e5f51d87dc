core_sources += files(
  'wg-checkpoint-numpy.c',
  'wg-checkpoint-tensor.c',
  'wg-checkpoint-walk.c',
  'wg-checkpoint.c',
  'wg-pickle-heap.c',
  'wg-pickle.c',
)
