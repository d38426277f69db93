cmocka_dep = dependency('cmocka')
test_env = {'FIB_DATA_DIR': get_option('data_dir')}
subdir('text')
