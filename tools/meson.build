tools_includes = include_directories('.')

if get_option('tools') or get_option('bench')
  subdir('common')
  subdir('routefile')
endif
