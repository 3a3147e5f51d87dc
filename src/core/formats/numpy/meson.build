core_sources += files(
  'wg-literal.c',
  'wg-npy.c',
  'wg-numpy-type.c',
  'wg-numpy-values.c',
)
