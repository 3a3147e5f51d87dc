core_sources += files(
  'wg-device.c',
  'wg-module-loader.c',
  'wg-pool.c',
  'wg-survey-cache.c',
  'wg-survey.c',
)
