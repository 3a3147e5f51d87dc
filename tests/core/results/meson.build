core_tests += [
  'core/results/test-charts.c',
  'core/results/test-outliers.c',
  'core/results/test-verdicts.c',
  'core/results/test-results.c',
]
