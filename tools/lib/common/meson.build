# The programs run on jemalloc, except under a sanitizer, which brings its own malloc.
tools_malloc_dep = declare_dependency()
if get_option('b_sanitize') == 'none'
  tools_malloc_dep = declare_dependency(
    dependencies: dependency('jemalloc'),
    compile_args: '-DHAVE_JEMALLOC',
  )
endif

# For install_rpath: an installed program finds libfib under any prefix, even once moved.
tools_rpath = ':'.join(
  '$ORIGIN' / '..' / get_option('libdir'),
  get_option('prefix') / get_option('libdir'),
)

tools_common_dep = declare_dependency(
  link_with: static_library(
    'tools-common',
    files('cli.c', 'progress.c'),
    include_directories: tools_includes,
    dependencies: libfib_dep,
  ),
  include_directories: tools_includes,
  dependencies: [libfib_dep, tools_malloc_dep],
)
