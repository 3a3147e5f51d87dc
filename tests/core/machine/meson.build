core_tests += [
  'core/machine/test-device-report.c',
  'core/machine/test-device-type.c',
  'core/machine/test-peaks.c',
  'core/machine/test-toolkit.c',
]
