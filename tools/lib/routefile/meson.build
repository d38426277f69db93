routefile_sources = files(
  'bgp_path.c',
  'bgpdump.c',
  'columns.c',
  'decompress.c',
  'hash_index.c',
  'held.c',
  'input.c',
  'iproute.c',
  'mrt.c',
  'peers.c',
  'plain.c',
  'reader.c',
  'routefile.c',
  'span.c',
  'store.c',
  'text.c',
)
archive_dep = dependency('libarchive')

routefile_dep = declare_dependency(
  link_with: static_library(
    'routefile',
    routefile_sources,
    include_directories: tools_includes,
    dependencies: [libfib_dep, archive_dep, dependency('zlib'), cc.find_library('bz2')],
  ),
  include_directories: tools_includes,
  dependencies: libfib_dep,
)
