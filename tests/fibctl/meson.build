test(
  'fibctl',
  find_program('test_commands'),
  args: fibctl,
  protocol: 'tap',
  suite: 'fibctl',
  timeout: 180,
)

test(
  'fibctl_model',
  executable('test_fibctl_model', 'test_model.c', dependencies: test_support_dep),
  args: fibctl,
  suite: 'fibctl',
  timeout: 180,
)
