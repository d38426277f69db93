# The model and the rig, which the other suites of tables and the table fuzzer use too.
table_rig_dep = declare_dependency(
  link_with: static_library(
    'table_rig',
    files('check.c', 'draw.c', 'lookup.c', 'model.c', 'rig.c'),
    c_args: untraced_args,
    dependencies: [libfib_dep, test_support_dep],
  ),
  dependencies: [libfib_dep, test_support_dep],
)

test_table = executable(
  'test_table',
  files(
    'arguments.c',
    'batch.c',
    'bulk.c',
    'churn.c',
    'edges.c',
    'growth.c',
    'hosts.c',
    'inline.c',
    'inspect.c',
    'lifetime.c',
    'main.c',
    'no_memory.c',
    'queries.c',
    'readers.c',
    'renewal.c',
    'sources.c',
  ),
  c_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
  dependencies: table_rig_dep,
)

foreach variant : ['flat', 'lpc', 'radix', 'portable', 'avx2', 'avx512']
  foreach family : ['4', '6']
    test(
      'table_@0@_ipv@1@'.format(variant, family),
      test_table,
      args: [variant, family],
      protocol: 'tap',
      suite: 'table',
      priority: variant == 'flat' ? 1 : 0, # the longest go first
      timeout: 300,
    )
  endforeach
endforeach
