fibctl_sources = files(
  'answers.c',
  'dot.c',
  'dump.c',
  'explain.c',
  'figures.c',
  'lookup.c',
  'main.c',
  'render.c',
  'source.c',
  'stats.c',
  'tables.c',
)
fibctl_deps = [tools_common_dep, routefile_dep, kernel_routes_dep, dependency('jansson')]

install_man('fibctl.1')
