core_sources += files(
  'wg-module-loader.c',
  'wg-device.c',
  'wg-pool.c',
  'wg-survey-cache.c',
  'wg-survey.c',
)
