netlink_test_deps = [libfib_netlink_dep, mnl_dep, test_support_dep, dependency('jansson')]
netlink_test_dep = declare_dependency(
  link_with: static_library(
    'netlink_test',
    files('fixture.c', 'listing.c', 'message.c', 'network.c'),
    dependencies: netlink_test_deps,
  ),
  dependencies: netlink_test_deps,
)

foreach name : ['kernel', 'repair', 'random', 'load', 'fpm', 'zebra']
  test(
    'netlink_' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: netlink_test_dep),
    suite: 'netlink',
    timeout: 300,
  )
endforeach

# For what calls the parts below the public API.
netlink_private_dep = declare_dependency(
  link_with: libfib_netlink.get_static_lib(),
  include_directories: private_includes,
  dependencies: [libfib_dep, mnl_dep],
)
test(
  'netlink_decode',
  executable(
    'test_decode',
    ['test_decode.c', 'message.c'],
    dependencies: [netlink_private_dep, test_support_dep],
  ),
  suite: 'netlink',
)

if get_option('tools') or get_option('bench')
  measure_mirror = executable(
    'measure_mirror',
    'measure_mirror.c',
    dependencies: [netlink_test_dep, routefile_dep],
  )
  test(
    'netlink_programs',
    executable('test_programs', 'test_programs.c', dependencies: netlink_test_dep),
    env: {
      'FIBCTL': get_option('tools') ? fibctl.full_path() : '',
      'FIBBENCH': get_option('bench') ? fibbench.full_path() : '',
      'MEASURE_MIRROR': measure_mirror.full_path(),
    },
    depends: [measure_mirror, get_option('tools') ? fibctl : [], get_option('bench') ? fibbench : []],
    suite: 'netlink',
    timeout: 300,
  )
endif
