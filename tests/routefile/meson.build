foreach name : ['everyday', 'extents', 'json', 'lines', 'mrt', 'real', 'samples', 'updates']
  test(
    'routefile_' + name,
    executable(
      'test_routefile_' + name,
      files('test_' + name + '.c', 'harness.c'),
      dependencies: [routefile_dep, archive_dep, test_support_dep],
    ),
    workdir: meson.current_source_dir() / (name == 'everyday' ? name : 'samples'),
    env: test_env,
    protocol: 'tap',
    suite: 'routefile',
  )
endforeach
