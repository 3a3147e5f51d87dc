records_sources += files(
  'wg-device-report-markdown.c',
  'wg-device-report.c',
  'wg-diagnosis.c',
  'wg-gauge.c',
  'wg-listing-copy.c',
  'wg-listing.c',
  'wg-occupancy.c',
  'wg-peaks.c',
  'wg-property.c',
  'wg-sample.c',
  'wg-sheet.c',
)
