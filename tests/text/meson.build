test(
  'text',
  executable('test_text', 'test_text.c', dependencies: [libfib_dep, test_support_dep]),
  suite: 'text',
)
