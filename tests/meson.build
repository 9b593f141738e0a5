check = dependency('check')
# Tests compile much faster so, and their time goes in the code under test.
quickly = ['optimization=1']

support = static_library(
  'support',
  'support/brute_graphs.c',
  'support/fixtures.c',
  'support/harness.c',
  'support/learning.c',
  'support/networks.c',
  'support/objectives.c',
  'support/questions.c',
  'support/rows.c',
  'support/sheets.c',
  'support/tables.c',
  dependencies: [core, check],
  override_options: quickly,
)

programs = [
  'core/base/test_base.c',

  'core/count/test_counter.c',
  'core/count/test_distinct.c',
  'core/count/test_kernels.c',

  'core/decide/test_candidates.c',
  'core/decide/test_posterior.c',
  'core/decide/test_probable.c',
  'core/decide/test_reports.c',
  'core/decide/test_tally.c',

  'core/format/test_csv.c',
  'core/format/test_graph_formats.c',
  'core/format/test_network_files.c',

  'core/graph/test_class.c',
  'core/graph/test_knowledge.c',
  'core/graph/test_picking.c',
  'core/graph/test_pog.c',
  'core/graph/test_separation.c',

  'core/learn/test_bootstrap.c',
  'core/learn/test_chow_liu.c',
  'core/learn/test_class_search.c',
  'core/learn/test_climb.c',
  'core/learn/test_completion.c',
  'core/learn/test_districts.c',
  'core/learn/test_exact.c',
  'core/learn/test_learn.c',
  'core/learn/test_order_search.c',
  'core/learn/test_pc.c',

  'core/network/test_averaging.c',
  'core/network/test_fitting.c',
  'core/network/test_imputation.c',
  'core/network/test_inference.c',

  'core/policy/test_decision.c',
  'core/policy/test_policy.c',
  'core/policy/test_walk.c',

  'core/score/test_adaptive.c',
  'core/score/test_fixed.c',
  'core/score/test_independence.c',
  'core/score/test_memo.c',
  'core/score/test_scorer.c',

  'core/table/test_correction.c',
  'core/table/test_storage.c',
  'core/table/test_table.c',
  'core/table/test_values.c',

  'server/test_budget.c',
  'server/test_json_text.c',
]
foreach source : programs
  name = import('fs').stem(source)
  program = executable(
    name,
    source,
    link_with: support,
    dependencies: [source.startswith('server/') ? server : core, check],
    c_args: '-Wno-psabi', # SIMDe passes wide vectors by value
    override_options: quickly,
  )
  test(name, program, timeout: 300)
endforeach

test(
  'test_schema_names',
  executable(
    'test_schema_names',
    'core/learn/test_schema_names.c',
    link_with: support,
    dependencies: [core, check, dependency('jansson')],
    c_args: '-DSCHEMAS="@0@"'.format(meson.project_source_root() / 'schema'),
  ),
)

fuzz_entry = static_library('fuzz_entry', 'fuzz/libfuzzer.c', dependencies: core)
foreach target : ['graph', 'network', 'request', 'table']
  source = f'fuzz/fuzz_@target@.c'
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
      link_whole: fuzz_entry,
      dependencies: uses,
      link_args: '-fsanitize=fuzzer',
    )
  endif
endforeach

shared_module(
  'saboteur',
  'faults/saboteur.c',
  name_prefix: '',
  override_options: 'b_sanitize=none',
)
