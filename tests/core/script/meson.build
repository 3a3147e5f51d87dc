core_tests += [
  'core/script/test-interpreter.c',
]
