core_sources += files(
  'wg-cases.c',
  'wg-comparator.c',
  'wg-gemm-cases.c',
  'wg-guarded-arrays.c',
  'wg-index-cases.c',
  'wg-map-cases.c',
  'wg-reduce-cases.c',
  'wg-selftest.c',
  'wg-verify-gemm.c',
  'wg-verify-map.c',
  'wg-verify-reduce.c',
  'wg-verify-scan.c',
)
