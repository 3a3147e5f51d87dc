core_sources += files(
  'wg-table-dialect.c',
  'wg-table-syntax.c',
  'wg-table.c',
)
