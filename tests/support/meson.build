test_includes = include_directories('..')
test_support_sources = files('allocator.c', 'netns.c', 'prefix.c', 'random.c', 'test.c')

# Tests include these headers as "support/NAME.h".
test_support_dep = declare_dependency(
  link_with: static_library(
    'test_support',
    test_support_sources,
    include_directories: [public_includes, test_includes, tools_includes],
    dependencies: cmocka_dep,
  ),
  include_directories: [public_includes, test_includes],
  dependencies: [cmocka_dep, threads_dep],
)
