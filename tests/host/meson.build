test(
  'host',
  executable(
    'test_host',
    'test_host.c',
    dependencies: [table_rig_dep, urcu_dep, dependency('liburcu-memb'), dependency('liburcu-qsbr')],
  ),
  protocol: 'tap',
  suite: 'host',
  timeout: 300,
)

test(
  'dlopen',
  executable(
    'test_dlopen',
    'test_dlopen.c',
    dependencies: [test_support_dep, cc.find_library('dl', required: false)],
  ),
  args: libfib.get_shared_lib(),
  protocol: 'tap',
  suite: 'host',
)

if get_option('b_sanitize') == 'none' and not get_option('fuzz') and not meson.is_cross_build()
  test(
    'from_python',
    find_program('python3'),
    args: [files('from_python.py'), libfib.get_shared_lib()],
    suite: 'host',
  )
endif
