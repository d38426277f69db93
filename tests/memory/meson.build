if is_variable('routefile_dep')
  test(
    'kernel_memory',
    executable('test_kernel_memory', 'test_kernel_memory.c', dependencies: [table_rig_dep, routefile_dep]),
    env: test_env,
    protocol: 'tap',
    suite: ['memory', 'scale'],
    timeout: 300,
  )
endif

# A sanitizer brings its own malloc.
jemalloc_dep = dependency('jemalloc', required: false)
if jemalloc_dep.found() and get_option('b_sanitize') == 'none'
  test(
    'jemalloc',
    executable('test_jemalloc', 'test_jemalloc.c', dependencies: [jemalloc_dep, table_rig_dep]),
    protocol: 'tap',
    suite: 'memory',
    timeout: 300,
  )
endif
