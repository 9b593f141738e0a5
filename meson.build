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

root = include_directories('.')
subdir('core')
subdir('server')

executable(
  'pogd',
  'server/main.c',
  'server/options.c',
  c_args: '-DPOGD_VERSION="@0@"'.format(meson.project_version()),
  dependencies: server,
  install: true,
)
install_man('docs/pogd.1')
install_subdir('examples', install_dir: get_option('datadir') / 'pogd')

if get_option('tests')
  subdir('tests')
  executable('bench-kernels', 'bench/kernels.c', dependencies: core)
endif
