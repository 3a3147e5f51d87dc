app_sources += files(
  'wg-comparison.c',
  'wg-diff-panel.c',
)
