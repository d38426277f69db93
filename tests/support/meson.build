test_includes = include_directories('..')
test_support_sources = files('allocator.c', 'netns.c', 'prefix.c', 'random.c', 'tap.c', 'test.c')

# Tests include these headers as "support/NAME.h".
test_support_dep = declare_dependency(
  link_with: static_library(
    'test_support',
    test_support_sources,
    c_args: untraced_args,
    include_directories: [public_includes, test_includes, tools_includes],
    dependencies: cmocka_dep,
  ),
  include_directories: [public_includes, test_includes],
  dependencies: [cmocka_dep, threads_dep],
)

if not meson.is_cross_build()
  test(
    'skips',
    find_program('test_skips'),
    args: executable('outcomes', 'outcomes.c', dependencies: test_support_dep),
    suite: 'support',
    timeout: 120,
  )
endif

# test(NAME, guest, args: [PROGRAM, ...]) runs a program under a kernel that has VRFs and MPLS. The
# guest's address space has no room for a sanitizer's shadow memory, and it runs only the build
# machine's programs, so builds that need either leave such tests out.
if get_option('b_sanitize') in ['none', 'undefined'] and not meson.is_cross_build()
  guest = find_program('guest')
else
  guest = disabler()
endif
