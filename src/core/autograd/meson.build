core_sources += files(
  'wg-autograd.c',
  'wg-gradients.c',
  'wg-map-gradients.c',
  'wg-product-gradients.c',
  'wg-reduce-gradients.c',
)
