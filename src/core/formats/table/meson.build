core_sources += files(
  'wg-table-dialect.c',
  'wg-table-labels.c',
  'wg-table-printed.c',
  'wg-table-rows.c',
  'wg-table-syntax.c',
  'wg-table-text.c',
  'wg-table-values.c',
  'wg-table.c',
)
