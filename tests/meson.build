cmocka_dep = dependency('cmocka')
test_env = {'FIB_DATA_DIR': get_option('data_dir')}

# For the models and helpers. A fuzzer that traced them would spend most of its time there, and would
# keep inputs for reaching more of them rather than more of the library.
untraced_args = get_option('fuzz') ? ['-fno-sanitize=fuzzer-no-link'] : []

subdir('support')
subdir('docs')
subdir('table')
subdir('torture')
subdir('host')
subdir('memory')
subdir('kernel')
subdir('soak')
subdir('text')
if get_option('bench')
  subdir('bench')
endif
if get_option('tools') or get_option('bench')
  subdir('routefile')
endif
if get_option('tools')
  subdir('fibctl')
  subdir('router')
endif
if get_option('netlink')
  subdir('netlink')
endif
if get_option('tools') and get_option('netlink')
  subdir('fibrouter')
endif

# Last, because the targets use what the folders above define.
if get_option('fuzz')
  subdir('fuzz')
endif
