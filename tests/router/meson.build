router_fixture_dep = declare_dependency(
  link_with: static_library(
    'router_fixture',
    files('fixture.c', 'generate.c', 'copy.c', 'shadow.c'),
    c_args: '-DCASES_DIR="@0@"'.format(meson.current_source_dir() / 'cases'),
    dependencies: [batch_dep, test_support_dep],
  ),
  compile_args: '-DCASES_DIR="@0@"'.format(meson.current_source_dir() / 'cases'),
  dependencies: [batch_dep, test_support_dep],
)

further_suites = {'limits': 'scale', 'locals': 'torture', 'races': 'torture'}
foreach name : [
  'cases',
  'encap',
  'explain',
  'hooks',
  'limits',
  'locals',
  'lookup',
  'mirror',
  'mtu',
  'peers',
  'races',
  'resilient',
  'reverse_path',
  'rules',
  'vrf',
]
  test(
    'router_' + name,
    executable('test_router_' + name, 'test_' + name + '.c', dependencies: router_fixture_dep),
    protocol: 'tap',
    suite: ['router', further_suites.get(name, [])],
    timeout: 300,
  )
endforeach

# These link the static library, to stand between the router and the calls that they name.
wrapped_calls = {
  'faults': ['fib__alloc'],
  'forward': ['fib__decide', 'fib_lookup4_batch', 'fib_lookup4_tables'],
  'work': [
    'fib_add',
    'fib_list',
    'fib_lookup4_rcu',
    'fib_reclaim',
    'fib__attrs_next',
    'fib__set_next',
    'fib__treap_next',
  ],
}
foreach name, calls : wrapped_calls
  test(
    'router_' + name,
    executable(
      'test_router_' + name,
      'test_' + name + '.c',
      link_whole: libfib.get_static_lib(),
      link_args: '-Wl,--wrap=' + ',--wrap='.join(calls),
      dependencies: [router_fixture_dep, urcu_dep],
    ),
    protocol: 'tap',
    suite: 'router',
    timeout: 300,
  )
endforeach

test(
  'router_fibctl',
  find_program('fibctl-batch'),
  args: [
    fibctl,
    meson.current_source_dir() / 'cases',
    files(meson.project_source_root() / 'docs/batch.md'),
    files('../docs/cut-block'),
  ],
  suite: 'fibctl',
)

router_ip = find_program('ip', '/usr/sbin/ip', '/sbin/ip', required: false)
# The preloaded library must be of ip's own architecture.
if not meson.is_cross_build() and cc.sizeof('void *') == 8
  kernel_test = executable(
    'test_router_kernel',
    'test_kernel.c',
    'kernel.c',
    dependencies: router_fixture_dep,
  )
  kernel_args = [
    router_ip.found() ? router_ip.full_path() : '',
    shared_module(
      'plain_errors',
      'plain_errors.c',
      c_args: '-fno-sanitize=all',
      override_options: 'b_sanitize=none',
    ),
  ]
  test('router_kernel', kernel_test, args: kernel_args, protocol: 'tap', suite: 'router', timeout: 300)
  test(
    'router_kernel_vrfs',
    guest,
    args: ['--tap', kernel_test, kernel_args, 'guest'],
    protocol: 'tap',
    suite: 'router',
    timeout: 300,
  )
endif
