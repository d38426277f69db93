bench_includes = include_directories('.')
bench_args = [
  '-DBUILD_DESCRIPTION="@0@ @1@ -O@2@"'.format(cc.get_id(), cc.version(), get_option('optimization')),
]
bench_deps = [
  tools_common_dep,
  routefile_dep,
  kernel_routes_dep,
  threads_dep,
  dependency('jansson', version: '>=2.11'),
  cc.find_library('m', required: false),
]

bench_sources = files(
  'contenders/contender.c',
  'contenders/floor.c',
  'contenders/forwarder.c',
  'contenders/libfib.c',
  'contenders/locals.c',
  'contenders/router.c',
  'harness/bench.c',
  'harness/inputs.c',
  'harness/judge.c',
  'harness/lineup.c',
  'harness/options.c',
  'harness/race.c',
  'harness/replay.c',
  'measure/clock.c',
  'measure/machine.c',
  'measure/memory.c',
  'measure/samples.c',
  'measure/team.c',
  'report/bars.c',
  'report/chart.c',
  'report/compare.c',
  'report/csv.c',
  'report/grid.c',
  'report/json.c',
  'report/page.c',
  'report/pen.c',
  'report/report.c',
  'report/screen.c',
  'report/studies.c',
  'report/summary.c',
  'report/table.c',
  'workload/changes.c',
  'workload/policy.c',
  'workload/prefix.c',
  'workload/shapes.c',
  'workload/traffic.c',
  'workload/view.c',
  'workload/workload.c',
)

# Libraries of their own, so that the reader's -O2 and DPDK's -march reach no other file.
bench_dpdk = dependency('libdpdk', version: '>=20.11', required: get_option('dpdk'), include_type: 'system')
bench_peers = [
  static_library(
    'bench-reader',
    files('contenders/reader.c'),
    override_options: ['optimization=2'],
    dependencies: tools_common_dep,
  ),
]
if bench_dpdk.found()
  bench_args += '-DHAVE_DPDK'
  bench_peers += static_library(
    'bench-dpdk',
    files('contenders/dpdk.c', 'contenders/dpdk_heap.c', 'contenders/dpdk_lpm.c'),
    # libfib's header has its calls skip the PLT, so DPDK's do too.
    c_args: cc.get_supported_arguments('-fno-plt'),
    dependencies: [bench_dpdk, tools_common_dep],
  )
endif

bench_libbpf = dependency('libbpf', version: '>=0.7', required: get_option('libbpf'))
if bench_libbpf.found()
  bench_args += '-DHAVE_LIBBPF'
  bench_deps += [bench_libbpf, dependency('libmnl')]
  bench_sources += files(
    'contenders/kernel.c',
    'contenders/kernel_net.c',
    'contenders/kernel_program.c',
  )
endif

# All but the experiments, for the tests to link too.
bench_harness_dep = declare_dependency(
  link_with: static_library(
    'bench-harness',
    bench_sources,
    c_args: bench_args,
    link_with: bench_peers,
    dependencies: bench_deps,
  ),
  include_directories: bench_includes,
  dependencies: bench_deps,
)

fibbench = executable(
  'fibbench',
  files(
    'experiments/addresses.c',
    'experiments/aged.c',
    'experiments/calls.c',
    'experiments/churn.c',
    'experiments/forward.c',
    'experiments/growth.c',
    'experiments/hosts.c',
    'experiments/linux.c',
    'experiments/load.c',
    'experiments/lookups.c',
    'experiments/many_tables.c',
    'experiments/memory.c',
    'experiments/probes.c',
    'experiments/reach.c',
    'experiments/router.c',
    'experiments/rules.c',
    'experiments/size.c',
    'experiments/sources.c',
    'experiments/sweep.c',
    'experiments/threads.c',
    'experiments/updates.c',
    'experiments/vrfs.c',
    'experiments/ways.c',
    'main.c',
  ),
  dependencies: bench_harness_dep,
  install: true,
  install_rpath: tools_rpath,
)
