test(
  'text',
  executable('test_text', 'test_text.c', dependencies: [libfib_dep, test_support_dep]),
  protocol: 'tap',
  suite: 'text',
)
