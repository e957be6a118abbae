# All that latune needs to build, from conda-forge, for a system whose own libraries are too old:
#   micromamba create -f environment.yml && micromamba activate latune
# GPUs also need the CUDA toolkit.
name: latune
channels: [conda-forge]
dependencies:
  - gcc_linux-64=13
  - gxx_linux-64=13
  - sysroot_linux-64=2.28
  - cmake
  - make
  - pkg-config
  - libsqlite
  - json-c
  - zlib
  - gnuplot
  - cmocka
