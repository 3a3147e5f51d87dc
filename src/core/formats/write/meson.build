core_sources += files(
  'wg-checkpoint-writer.c',
  'wg-pickler.c',
  'wg-write.c',
  'wg-zip-writer.c',
)
