core_tests += [
  'core/script/test-interpreter.c',
  'core/script/test-saving.c',
]
