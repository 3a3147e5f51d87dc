records_sources += files(
  'wg-backend-info.c',
  'wg-device-report-markdown.c',
  'wg-device-report.c',
  'wg-device-type.c',
  'wg-diagnosis.c',
  'wg-gauge.c',
  'wg-listing.c',
  'wg-occupancy.c',
  'wg-peaks.c',
  'wg-property-table.c',
  'wg-property.c',
  'wg-sample.c',
)
