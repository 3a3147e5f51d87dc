records_sources += files(
  'wg-timings-cells.c',
  'wg-timings-column.c',
  'wg-timings-export.c',
  'wg-timings-google.c',
  'wg-timings-header.c',
  'wg-timings-json.c',
  'wg-timings-nvbench.c',
  'wg-timings-points.c',
  'wg-timings-row.c',
  'wg-timings-table.c',
  'wg-timings.c',
)
