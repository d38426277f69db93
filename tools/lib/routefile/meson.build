routefile_sources = files(
  'bare.c',
  'bgp_path.c',
  'bgpdump.c',
  'columns.c',
  'console.c',
  'decompress.c',
  'delegated.c',
  'extent.c',
  'hash_index.c',
  'header.c',
  'held.c',
  'input.c',
  'iproute.c',
  'json.c',
  'json_route.c',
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
    dependencies: [libfib_dep, archive_dep, dependency('jansson'), dependency('zlib'), cc.find_library('bz2')],
  ),
  include_directories: tools_includes,
  dependencies: libfib_dep,
)
