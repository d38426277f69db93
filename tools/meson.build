tools_includes = include_directories('.')

if get_option('tools') or get_option('bench')
  subdir('common')
  subdir('routefile')
  subdir('kernel')
endif

if get_option('tools')
  # These add to fibctl_sources and fibctl_deps.
  subdir('ctl')
  subdir('batch')

  fibctl = executable(
    'fibctl',
    fibctl_sources,
    dependencies: fibctl_deps,
    install: true,
    install_rpath: tools_rpath,
  )
endif

if get_option('tools') and get_option('netlink')
  subdir('forward')
  subdir('lab.d')
  fibrouter = executable(
    'fibrouter',
    fibrouter_sources,
    dependencies: [forward_packets_dep, libfib_netlink_dep, dependency('libmnl'), threads_dep],
    install: true,
    install_rpath: tools_rpath,
  )
endif
