core_tests += [
  'core/devices/test-device-report.c',
  'core/devices/test-peaks.c',
  'core/devices/test-sensors.c',
  'core/devices/test-toolkit.c',
]
