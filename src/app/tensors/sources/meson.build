app_sources += files(
  'wg-open-file.c',
  'wg-published.c',
  'wg-recent.c',
  'wg-row.c',
  'wg-shelf.c',
  'wg-subject.c',
)
