core_sources += files(
  'wg-codecs.c',
  'wg-compressed.c',
  'wg-spool.c',
  'wg-store-cursor.c',
  'wg-store.c',
)
