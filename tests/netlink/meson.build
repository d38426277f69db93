netlink_test_deps = [libfib_netlink_dep, mnl_dep, test_support_dep, dependency('jansson')]
netlink_test_dep = declare_dependency(
  link_with: static_library(
    'netlink_test',
    files('fixture.c', 'listing.c', 'message.c', 'network.c', 'session.c'),
    dependencies: netlink_test_deps,
  ),
  dependencies: netlink_test_deps,
)

netlink_tests = {}
foreach name : ['kernel', 'silent', 'paths', 'repair', 'random', 'load', 'fpm', 'zebra']
  netlink_tests += {name: executable('test_' + name, 'test_' + name + '.c', dependencies: netlink_test_dep)}
  test('netlink_' + name, netlink_tests[name], protocol: 'tap', suite: 'netlink', timeout: 300)
endforeach

guest_tests = {
  'vrf': [executable('test_vrf', 'test_vrf.c', dependencies: netlink_test_dep)],
  'zebra_vrf': [netlink_tests['zebra'], '--guest'],
}
if get_option('tools')
  guest_tests += {
    'random_vrf': [
      executable('test_random_vrf', 'test_random_vrf.c', dependencies: netlink_test_dep),
      executable('print_script', 'print_script.c', dependencies: router_fixture_dep),
    ],
  }
endif
foreach name, command : guest_tests
  test('netlink_' + name, guest, args: ['--tap', command], protocol: 'tap', suite: 'netlink', timeout: 300)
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
  protocol: 'tap',
  suite: 'netlink',
)

if get_option('tools') or get_option('bench')
  measure_mirror = executable(
    'measure_mirror',
    'measure_mirror.c',
    dependencies: [netlink_test_dep, routefile_dep, cc.find_library('m')],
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
    protocol: 'tap',
    suite: 'netlink',
    timeout: 300,
  )
endif
