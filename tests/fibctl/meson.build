test(
  'fibctl',
  find_program('test_commands'),
  args: fibctl,
  protocol: 'tap',
  suite: 'fibctl',
  timeout: 180,
)
