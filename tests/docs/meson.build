# The programs in the manual, by page. Each must print the text block that follows it.
cut_block = find_program('cut-block')
foreach name, page : {'readme': 'README.md', 'api': 'docs/api.md', 'concurrency': 'docs/concurrency.md', 'memory': 'docs/memory.md', 'router': 'docs/router.md'}
  page = files(meson.project_source_root() / page)
  source = custom_target(
    output: name + '_example.c',
    command: [cut_block, page, 'c', '1'],
    capture: true,
  )
  test(
    name,
    find_program('run-example'),
    args: [page, executable(name + '_example', source, dependencies: libfib_dep)],
    suite: 'docs',
  )
endforeach
