# libFuzzer targets, one a line: NAME: [sources, dependencies]. Each becomes fuzz_NAME, and starts
# from the files in corpus/NAME if that folder exists.
fuzz_targets = {
  'batch': [files('batch.c'), [batch_dep]],
  'table': [files('table.c'), [table_rig_dep]],
  'fields': [files('fields.c', '../../tools/fibctl/fields.c'), [routefile_dep]],
  'json': [files('json.c', 'read_file.c'), [routefile_dep]],
  'mrt': [files('mrt.c', 'read_file.c'), [routefile_dep]],
  'packet': [files('packet.c'), [forward_packets_dep]],
  'prefix': [files('prefix.c'), [libfib_dep]],
  'routefile': [files('routefile.c', 'read_file.c'), [routefile_dep]],
}
if get_option('netlink')
  fuzz_targets += {
    'fpm': [files('fpm.c'), [netlink_private_dep]],
    'netlink': [files('netlink.c'), [netlink_private_dep]],
  }
endif

fuzz_options = {
  # libFuzzer lengthens its inputs only when coverage stalls. Four bytes can load random routes, so
  # it seldom does, and no input would hold a sequence of calls. Quick inputs are mutated most.
  'table': ['-len_control=0', '-entropic_scale_per_exec_time=1'],
}

fuzz_run = find_program('run')
fuzzers = []
foreach name, target : fuzz_targets
  fuzzer = executable(
    'fuzz_' + name,
    target[0],
    dependencies: [target[1], test_support_dep],
    link_args: '-fsanitize=fuzzer',
  )
  test('fuzz_' + name, fuzz_run, args: [fuzzer, fuzz_options.get(name, [])], suite: 'fuzz', timeout: 0)
  fuzzers += fuzzer
endforeach
alias_target('fuzzers', fuzzers)
