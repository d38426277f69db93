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
  protocol: 'tap',
  suite: 'fibctl',
  timeout: 180,
)

if get_option('netlink') and not meson.is_cross_build()
  test_snapshot = find_program('test_snapshot')
  test('fibctl_snapshot', test_snapshot, args: fibctl, protocol: 'tap', suite: 'fibctl', timeout: 180)
  test(
    'fibctl_snapshot_guest',
    guest,
    args: ['--tap', test_snapshot.full_path(), fibctl, 'guest'],
    env: {'FIB_SNAPSHOTS': '1'},
    protocol: 'tap',
    suite: 'fibctl',
    timeout: 400,
  )
endif
