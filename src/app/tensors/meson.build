app_sources += files(
  'wg-forms.c',
  'wg-tensors-page-actions.c',
  'wg-tensors-page-console.c',
  'wg-tensors-page.c',
)
subdir('sources')
subdir('browser')
subdir('viewer')
subdir('compare')
