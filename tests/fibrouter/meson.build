foreach name : ['icmp', 'neighbours', 'packet']
  test(
    'fibrouter_' + name,
    executable(
      'test_' + name,
      ['test_' + name + '.c', 'frames.c'],
      dependencies: [forward_packets_dep, test_support_dep],
    ),
    protocol: 'tap',
    suite: 'fibrouter',
    timeout: 120,
  )
endforeach

lab = find_program(meson.project_source_root() / 'tools' / 'lab')
lab_env = {'FIB_BUILD_DIR': meson.project_build_root(), 'FIB_LAB_SECONDS': '280'}
foreach name : ['bird', 'bypass', 'frr', 'linux', 'packets']
  test(
    'lab_' + name,
    lab,
    args: name,
    env: lab_env,
    depends: [fibrouter, lab_probe, lab_send],
    suite: 'lab',
    timeout: 300,
  )
endforeach

# The guest's kernel has VRFs and MPLS, and is too old for the BPF link that the bypass prefers.
foreach name : ['bypass', 'tenants']
  test(
    'lab_guest_' + name,
    guest,
    args: [lab.full_path(), name],
    env: lab_env,
    depends: [fibrouter, lab_probe, lab_send],
    suite: 'lab',
    timeout: 320,
  )
endforeach

# The loss measurement, on a table small enough for every run.
test(
  'lab_loss',
  lab,
  args: [
    'loss',
    custom_target(
      output: 'view.txt',
      command: [
        'awk',
        '''BEGIN { for (i = 0; i < 25000; i++)
          printf "100.%d.%d.0/24%c3fff:0:%x::/48%c", i / 256, i % 256, 10, i, 10 }''',
      ],
      capture: true,
    ),
  ],
  env: lab_env + {'FIB_LAB_RATE': '2000'},
  depends: [fibrouter, lab_send, fibctl],
  suite: 'lab',
  timeout: 300,
)

embedding_page = files('../../docs/embedding.md')
embedding_examples = []
foreach number, needs : {'1': [], '2': dependency('liburcu-qsbr'), '3': libfib_netlink_dep}
  embedding_examples += executable(
    'embedding_' + number,
    custom_target(
      output: 'embedding_' + number + '.c',
      command: [cut_block, embedding_page, 'c', number],
      capture: true,
    ),
    dependencies: [libfib_dep, needs],
  )
endforeach
foreach name, at : {'forwarding': 0, 'flavour': 1}
  test(
    'embedding_' + name,
    find_program('../docs/run-example'),
    args: [embedding_page, embedding_examples[at], (at + 1).to_string()],
    suite: 'docs',
  )
endforeach
test(
  'embedding_event_loop',
  find_program('event-loop'),
  args: embedding_examples[2],
  suite: 'docs',
  timeout: 180,
)
