# Alone, because the race needs every core.
test(
  'torture',
  executable('torture', files('main.c', 'reader.c', 'writer.c'), dependencies: table_rig_dep),
  suite: 'torture',
  is_parallel: false,
  timeout: 300,
)
