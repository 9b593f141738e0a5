foreach target : ['graph', 'network', 'request', 'table']
  source = 'fuzz' / f'fuzz_@target@.c'
  uses = target == 'request' ? server : core
  test(
    f'replay_@target@',
    executable(f'replay_@target@', source, 'fuzz/replay.c', dependencies: uses),
    args: meson.current_source_dir() / 'fuzz/corpus' / target,
    timeout: 300,
  )
  if get_option('fuzz')
    executable(
      f'fuzz_@target@',
      source,
      'fuzz/libfuzzer.c',
      dependencies: uses,
      link_args: '-fsanitize=fuzzer',
    )
  endif
endforeach
