router_fixture_dep = declare_dependency(
  link_with: static_library(
    'router_fixture',
    files('fixture.c', 'generate.c'),
    c_args: '-DCASES_DIR="@0@"'.format(meson.current_source_dir() / 'cases'),
    dependencies: [batch_dep, test_support_dep],
  ),
  compile_args: '-DCASES_DIR="@0@"'.format(meson.current_source_dir() / 'cases'),
  dependencies: [batch_dep, test_support_dep],
)

foreach name : ['cases']
  test(
    'router_' + name,
    executable('test_router_' + name, 'test_' + name + '.c', dependencies: router_fixture_dep),
    suite: 'router',
    timeout: 300,
  )
endforeach
