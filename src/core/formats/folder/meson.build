core_sources += files(
  'wg-classify.c',
  'wg-folder.c',
  'wg-merge.c',
  'wg-shards.c',
)
