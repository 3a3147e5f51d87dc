app_sources += files(
  'wg-form.c',
  'wg-metrics.c',
  'wg-tensors-page-actions.c',
  'wg-tensors-page-console.c',
  'wg-tensors-page-content.c',
  'wg-tensors-page.c',
)
subdir('sources')
subdir('browser')
subdir('viewer')
subdir('compare')
