project(
  'pogd',
  'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-Wconversion',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wvla',
  '-Wno-missing-field-initializers',
  # Fused multiply-adds would make results differ from one CPU to the next.
  '-ffp-contract=off',
  '-fno-math-errno',
  language: 'c',
)

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

find = ['sh', '-c', 'find "$0" -name "$1" 2>/dev/null | sort']

core_libraries = [
  cc.find_library('m'),
  cc.find_library('unistring'),
  dependency('threads'),
  dependency('libtommath'),
  dependency('libxxhash'),
]
core = declare_dependency(
  link_with: static_library(
    'core',
    run_command(find, 'core', '*.c', check: true).stdout().split(),
    dependencies: core_libraries,
  ),
  dependencies: core_libraries,
  include_directories: '.',
)

embedded = custom_target(
  input: ['openapi.yaml', 'examples/clinic.csv'] + run_command(find, 'migrations', '*.sql', check: true).stdout().split() + run_command(find, 'schema', '*.json', check: true).stdout().split() + run_command(find, 'server/web', '*.*', check: true).stdout().split(),
  output: 'embedded.c',
  command: [find_program('scripts/embed.py'), '@OUTPUT@', '@SOURCE_ROOT@', '@INPUT@'],
)
server_libraries = [
  core,
  dependency('jansson'),
  dependency('libmicrohttpd'),
  dependency('libsodium'),
  dependency('libuv'),
  dependency('sqlite3'),
  dependency('zlib'),
]
server = declare_dependency(
  link_whole: static_library('server', run_command(['sh', '-c', 'find server -mindepth 2 -name "*.c" | sort'], check: true).stdout().split(), embedded, dependencies: server_libraries),
  dependencies: server_libraries,
)
executable(
  'pogd',
  'server/main.c', 'server/options.c',
  c_args: '-DPOGD_VERSION="@0@"'.format(meson.project_version()),
  dependencies: server,
  install: true,
)
subdir('tests')

shared_module('saboteur', 'tests/faults/saboteur.c', name_prefix: '', override_options: 'b_sanitize=none')
check = dependency('check')
support = static_library(
  'support',
  run_command(find, 'tests/support', '*.c', check: true).stdout().split(),
  dependencies: check,
)
foreach source : run_command(find, 'tests/core', 'test_*.c', check: true).stdout().split()
  name = import('fs').stem(source)
  test(name, executable(name, source, link_with: support, dependencies: [core, check], build_by_default: false), timeout: 300)
endforeach
foreach source : run_command(find, 'bench', '*.c', check: true).stdout().split() + run_command(find, 'scratch', '*.c', check: true).stdout().split()
  executable(import('fs').stem(source), source, dependencies: core, build_by_default: false)
endforeach
