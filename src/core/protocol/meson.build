records_sources += files(
  'wg-message.c',
)
