core_sources += files(
  'wg-archive.c',
  'wg-zip-split.c',
  'wg-zip.c',
)
