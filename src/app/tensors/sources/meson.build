app_sources += files(
  'wg-open-file.c',
  'wg-raw-form.c',
  'wg-recent.c',
  'wg-request-slot.c',
  'wg-row-text.c',
  'wg-row-tree.c',
  'wg-row.c',
  'wg-server-tensors.c',
  'wg-tensor-collection.c',
  'wg-tensor-ref.c',
)
