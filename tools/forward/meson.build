# What needs no router: the unit tests and the fuzzer link it too.
forward_packets_dep = declare_dependency(
  link_with: static_library(
    'forward-packets',
    files('icmp.c', 'neighbours.c', 'packet.c', 'split.c', 'system.c'),
    dependencies: tools_common_dep,
  ),
  dependencies: tools_common_dep,
)

fibrouter_sources = files(
  'forward.c',
  'main.c',
  'options.c',
  'ports.c',
  'resolver.c',
  'ring.c',
  'worker.c',
)
