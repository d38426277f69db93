tools_includes = include_directories('.', 'lib')

if get_option('tools') or get_option('bench')
  subdir('lib/common')
  subdir('lib/routefile')
  subdir('lib/kernel')
endif

# A subdir() for either program would make a folder where the program goes.
if get_option('tools')
  batch_dep = declare_dependency(
    link_with: static_library(
      'batch',
      files(
        'fibctl/batch/address.c',
        'fibctl/batch/attributes.c',
        'fibctl/batch/conf.c',
        'fibctl/batch/decide.c',
        'fibctl/batch/device.c',
        'fibctl/batch/encap.c',
        'fibctl/batch/explain.c',
        'fibctl/batch/inert.c',
        'fibctl/batch/link.c',
        'fibctl/batch/link_show.c',
        'fibctl/batch/metrics.c',
        'fibctl/batch/names.c',
        'fibctl/batch/neighbour.c',
        'fibctl/batch/nexthop.c',
        'fibctl/batch/route.c',
        'fibctl/batch/route_get.c',
        'fibctl/batch/route_list.c',
        'fibctl/batch/route_print.c',
        'fibctl/batch/route_show.c',
        'fibctl/batch/rule.c',
        'fibctl/batch/run.c',
        'fibctl/batch/script.c',
        'fibctl/batch/source.c',
        'fibctl/batch/sysctl.c',
        'fibctl/batch/words.c',
      ),
      dependencies: [tools_common_dep, routefile_dep],
    ),
    dependencies: [tools_common_dep, routefile_dep],
  )

  fibctl_sources = files(
    'fibctl/aggregate.c',
    'fibctl/answers.c',
    'fibctl/batch/main.c',
    'fibctl/diff.c',
    'fibctl/dot.c',
    'fibctl/dump.c',
    'fibctl/explain.c',
    'fibctl/fields.c',
    'fibctl/figures.c',
    'fibctl/lookup.c',
    'fibctl/main.c',
    'fibctl/ortc.c',
    'fibctl/output.c',
    'fibctl/render.c',
    'fibctl/rows.c',
    'fibctl/runs.c',
    'fibctl/sorted.c',
    'fibctl/source.c',
    'fibctl/stats.c',
    'fibctl/tables.c',
  )
  if get_option('netlink')
    fibctl_sources += files(
      'fibctl/snapshot/addresses.c',
      'fibctl/snapshot/links.c',
      'fibctl/snapshot/main.c',
      'fibctl/snapshot/routes.c',
      'fibctl/snapshot/rules.c',
      'fibctl/snapshot/writer.c',
    )
  else
    fibctl_sources += files('fibctl/snapshot/absent.c')
  endif
  fibctl_deps = [batch_dep, kernel_routes_dep, dependency('jansson')]

  install_man('fibctl/fibctl.1')

  fibctl = executable(
    'fibctl',
    fibctl_sources,
    dependencies: fibctl_deps,
    install: true,
    install_rpath: tools_rpath,
  )
endif

if get_option('tools') and get_option('netlink')
  # What needs no router: the unit tests and the fuzzer link it too.
  forward_packets_dep = declare_dependency(
    link_with: static_library(
      'forward-packets',
      files('fibrouter/icmp.c', 'fibrouter/neighbours.c', 'fibrouter/packet.c', 'fibrouter/split.c', 'fibrouter/system.c'),
      dependencies: tools_common_dep,
    ),
    dependencies: tools_common_dep,
  )

  fibrouter_sources = files(
    'fibrouter/adjacencies.c',
    'fibrouter/bypass.c',
    'fibrouter/classifier.c',
    'fibrouter/decide.c',
    'fibrouter/forward.c',
    'fibrouter/ingress.c',
    'fibrouter/main.c',
    'fibrouter/options.c',
    'fibrouter/ports.c',
    'fibrouter/resolver.c',
    'fibrouter/ring.c',
    'fibrouter/worker.c',
  )
  subdir('lab.d')
  fibrouter = executable(
    'fibrouter',
    fibrouter_sources,
    dependencies: [forward_packets_dep, libfib_netlink_dep, dependency('libmnl'), dependency('libbpf', version: '>=1.0'), threads_dep],
    install: true,
    install_rpath: tools_rpath,
  )
endif
