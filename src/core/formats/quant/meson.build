core_sources += files(
  'wg-affine.c',
  'wg-blocks-iq.c',
  'wg-blocks-k.c',
  'wg-blocks-nibbles.c',
  'wg-blocks-plain.c',
  'wg-code-books.c',
  'wg-quant.c',
)
