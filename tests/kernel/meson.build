if is_variable('routefile_dep') and get_option('netlink')
  test(
    'kernel',
    executable(
      'test_kernel',
      files('kernel.c', 'test_kernel.c'),
      dependencies: [table_rig_dep, routefile_dep, dependency('libmnl')],
    ),
    protocol: 'tap',
    suite: 'kernel',
    timeout: 300,
  )
endif
