project(
  'libfib',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'debug=true', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wconversion',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat=2',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

# It changes only when a program must be compiled again.
soversion = '1'
release = meson.project_version().split('.')
library_version = '.'.join([soversion, release[1], release[2]])

public_includes = include_directories('include')
threads_dep = dependency('threads')

subdir('src')
if get_option('netlink')
  subdir('src/netlink')
endif

# A project that embeds libfib gets the libraries alone.
if meson.is_subproject()
  subdir_done()
endif
subdir('tools')
if get_option('bench')
  subdir('bench')
endif
if get_option('tests')
  subdir('tests')
endif
