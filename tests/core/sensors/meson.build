core_tests += [
  'core/sensors/test-sensors.c',
]
