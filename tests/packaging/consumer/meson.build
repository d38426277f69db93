project('consumer', 'c')

executable('shared', 'main.c', dependencies: dependency('libfib', default_options: 'netlink=false'))
executable('static', 'main.c', dependencies: dependency('libfib', static: true))
