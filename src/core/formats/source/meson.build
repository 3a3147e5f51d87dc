core_sources += files(
  'wg-chunks.c',
  'wg-decoded.c',
  'wg-digest.c',
  'wg-element.c',
  'wg-slice.c',
  'wg-source-tensor.c',
  'wg-source.c',
  'wg-sparse-layout.c',
  'wg-sparse.c',
  'wg-strided.c',
)
