app_sources += files(
  'wg-open-file.c',
  'wg-recent.c',
  'wg-row.c',
  'wg-server-tensors.c',
  'wg-tensor-collection.c',
  'wg-tensor-ref.c',
)
