batch_dep = declare_dependency(
  link_with: static_library(
    'batch',
    files(
      'address.c',
      'link.c',
      'names.c',
      'nexthop.c',
      'route.c',
      'route_get.c',
      'route_print.c',
      'route_show.c',
      'rule.c',
      'run.c',
      'script.c',
      'source.c',
      'sysctl.c',
      'words.c',
    ),
    dependencies: [tools_common_dep, routefile_dep],
  ),
  dependencies: [tools_common_dep, routefile_dep],
)

fibctl_sources += files('main.c')
fibctl_deps += batch_dep
