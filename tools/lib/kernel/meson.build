kernel_routes_deps = [tools_common_dep, routefile_dep]
if get_option('netlink')
  kernel_routes_deps += [libfib_netlink_dep, dependency('libmnl')]
endif

kernel_routes_dep = declare_dependency(
  link_with: static_library(
    'kernel_routes',
    get_option('netlink') ? ['host.c', 'routes.c', 'rules.c'] : 'absent.c',
    dependencies: kernel_routes_deps,
  ),
  dependencies: kernel_routes_deps,
)
