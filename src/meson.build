urcu_dep = dependency('liburcu-bp', include_type: 'system')
private_includes = include_directories('.')

core_sources = files(
  'base/allocator.c',
  'base/heap.c',
  'base/pool.c',
  'base/rcu.c',
  'base/set.c',
  'base/treap.c',
  'base/version.c',
  'flat/lookup/portable.c',
  'flat/lookup/simd.c',
  'locals/locals.c',
  'table/api_change.c',
  'table/api_inspect.c',
  'table/api_lookup.c',
  'table/api_lookup_tables.c',
  'table/api_query.c',
  'table/api_read_section.c',
  'table/check.c',
  'table/create.c',
  'table/kernel_memory/read.c',
  'table/kernel_memory/slabs.c',
  'table/lookup.c',
  'text/format.c',
  'text/names.c',
  'text/parse.c',
)

subdir('router')

family_sources = files(
  'flat/build.c',
  'flat/change.c',
  'flat/codes.c',
  'flat/gather.c',
  'flat/hosts.c',
  'flat/inspect.c',
  'flat/keyed.c',
  'flat/move.c',
  'flat/paint.c',
  'flat/plan.c',
  'flat/renew.c',
  'flat/space.c',
  'flat/update.c',
  'store/lpc/build.c',
  'store/lpc/inspect.c',
  'store/lpc/read.c',
  'store/lpc/resize.c',
  'store/lpc/write.c',
  'store/radix/inspect.c',
  'store/radix/radix.c',
  'table/family/bulk.c',
  'table/family/change.c',
  'table/family/duplicate.c',
  'table/family/feed.c',
  'table/family/graft.c',
  'table/family/inspect.c',
  'table/family/list.c',
  'table/family/search.c',
  'table/family/steps.c',
  'table/family/store.c',
)

# Code that is compiled with flags of its own. flat/lookup/simd.c checks the CPU for the same extensions.
variants = {
  'ipv4': [family_sources, ['-DKEY_BITS=32']],
  'ipv6': [family_sources, ['-DKEY_BITS=128']],
}
if host_machine.cpu_family() == 'x86_64'
  avx2_args = ['-mavx2', '-mbmi', '-mbmi2']
  variants += {
    'avx2': [files('flat/lookup/avx2.c'), avx2_args],
    'avx512': [files('flat/lookup/avx512.c'), avx2_args + ['-mavx512f', '-mavx512bw']],
  }
endif

# A fuzzer traces comparisons to guess the words of a format. In the engines that only slows it down.
variant_args = get_option('fuzz') ? ['-fno-sanitize-coverage=trace-cmp'] : []

variant_libs = []
foreach name, variant : variants
  variant_libs += static_library(
    'fib-' + name,
    variant[0],
    c_args: variant[1] + variant_args,
    include_directories: [public_includes, private_includes],
    dependencies: urcu_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach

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
  # The library's thread never ends, so dlclose must not unmap it.
  link_args: ['-Wl,--version-script=' + version_script, '-Wl,-z,nodelete'],
  link_whole: variant_libs,
  link_depends: version_script,
  dependencies: [urcu_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  version: library_version,
  soversion: soversion,
  install: true,
)

libfib_dep = declare_dependency(
  link_with: libfib.get_shared_lib(),
  include_directories: public_includes,
)
libfib_static_dep = declare_dependency(
  link_with: libfib.get_static_lib(),
  include_directories: public_includes,
)
meson.override_dependency('libfib', libfib_dep, static: false)
meson.override_dependency('libfib', libfib_static_dep, static: true)

install_subdir('../include/libfib', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  libfib,
  name: 'libfib',
  filebase: 'libfib',
  description: 'IPv4 and IPv6 routing tables with RCU readers',
)
