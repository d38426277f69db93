foreach name : ['harness', 'workload']
  test(
    'bench_' + name,
    executable(
      'test_bench_' + name,
      'test_' + name + '.c',
      dependencies: [bench_harness_dep, test_support_dep],
    ),
    protocol: 'tap',
    suite: 'bench',
    timeout: 300,
  )
endforeach

bench_scripts = {
  'experiments.sh': [
    'addresses',
    'aged',
    'bursts',
    'calls',
    'churn',
    'forward',
    'growth',
    'hosts',
    'linux',
    'load',
    'lookups',
    'memory',
    'router',
    'rules',
    'reach',
    'scaling',
    'shapes',
    'size',
    'sources',
    'sweep',
    'threads',
    'updates',
    'vrfs',
  ],
  'output.sh': ['formats', 'manual', 'plots', 'refusals'],
  'summary.sh': ['lead', 'screen', 'verdicts'],
}
foreach script, parts : bench_scripts
  foreach part : parts
    test(
      'fibbench_' + part,
      find_program(script),
      args: [fibbench, part],
      env: {
        'HAVE_DPDK': bench_dpdk.found() ? '1' : '0',
        'INCLUDE': meson.project_source_root() / 'include',
        'MANUAL': meson.project_source_root() / 'docs' / 'benchmarks.md',
      },
      suite: 'bench',
      timeout: 300,
    )
  endforeach
endforeach

test(
  'quickstart',
  find_program('quickstart.sh'),
  args: files('../../tools/quickstart'),
  suite: 'bench',
)
