core_sources += files(
  'wg-checkpoint-writer.c',
  'wg-pickler.c',
  'wg-zip-writer.c',
)
