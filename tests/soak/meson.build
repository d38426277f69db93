# Too slow for a test: the script beside this file runs it.
if is_variable('routefile_dep')
  executable('days', 'days.c', dependencies: [table_rig_dep, routefile_dep])
endif
