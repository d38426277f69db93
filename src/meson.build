urcu_dep = dependency('liburcu-bp')
private_includes = include_directories('.')

core_sources = files(
  'base/text_format.c',
  'base/text_names.c',
  'base/text_parse.c',
  'base/version.c',
)

version_script = meson.current_source_dir() / 'libfib.map'
libfib = both_libraries(
  'fib',
  core_sources,
  include_directories: [public_includes, private_includes],
  c_args: [
    '-DFIB_VERSION="@0@"'.format(meson.project_version()),
    # The inlined read lock finds its per-thread state without a call.
    '-ftls-model=initial-exec',
  ],
  # liburcu's thread may hold a callback into the library, so dlclose must not unmap it.
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,-z,nodelete'],
  link_depends: version_script,
  dependencies: [urcu_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

libfib_dep = declare_dependency(
  link_with: libfib.get_shared_lib(),
  include_directories: public_includes,
)
meson.override_dependency('libfib', libfib_dep)

install_subdir('../include/libfib', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  libfib,
  name: 'libfib',
  filebase: 'libfib',
  description: 'IPv4 and IPv6 routing tables with RCU readers',
)
