mnl_dep = dependency('libmnl')

netlink_sources = files(
  'decode/attributes.c',
  'decode/decode.c',
  'decode/link.c',
  'decode/nexthop.c',
  'decode/policy.c',
  'decode/route.c',
  'fpm/listener.c',
  'fpm/stream.c',
  'kernel/channel.c',
  'kernel/follow_link.c',
  'kernel/follow_nexthop.c',
  'kernel/follow_route.c',
  'kernel/follow_rule.c',
  'kernel/follower.c',
  'kernel/kernel.c',
  'kernel/lifetimes.c',
  'kernel/recheck.c',
  'kernel/refusal.c',
  'kernel/round.c',
  'kernel/sysctls.c',
  'mirror.c',
  'target.c',
)

netlink_version_script = meson.current_source_dir() / 'libfib-netlink.map'
libfib_netlink = both_libraries(
  'fib-netlink',
  netlink_sources,
  include_directories: private_includes,
  link_args: '-Wl,--version-script=' + netlink_version_script,
  link_depends: netlink_version_script,
  dependencies: [libfib_dep, mnl_dep, urcu_dep.partial_dependency(compile_args: true)],
  gnu_symbol_visibility: 'hidden',
  version: library_version,
  soversion: soversion,
  install: true,
  install_rpath: '$ORIGIN',
)

libfib_netlink_dep = declare_dependency(
  link_with: libfib_netlink.get_shared_lib(),
  dependencies: libfib_dep,
)
meson.override_dependency('libfib-netlink', libfib_netlink_dep)

import('pkgconfig').generate(
  libfib_netlink,
  name: 'libfib-netlink',
  filebase: 'libfib-netlink',
  description: 'A libfib router that follows the Linux kernel or FRR',
  requires: libfib,
)
