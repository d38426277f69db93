test(
  'text',
  executable('test_text', 'test_text.c', dependencies: [libfib_dep, cmocka_dep]),
  suite: 'text',
)
