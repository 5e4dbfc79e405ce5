# Builds once, and runs the matrix's checks on those same binaries in NVIDIA's own images. Beside
# that, it runs the lint and sanitizer steps of .ci/run, and its tests of cubridge.Potential.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --security-opt seccomp=unconfined # so that tools/test may call setarch -R
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        steps: [format tidy python shell workflows, potential, asan, tsan]
    steps:
      - run: apt-get update -qq && apt-get install -y -qq bzip2 ca-certificates curl git zstd
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache/restore@v4 # the build job saves it
        with:
          path: ~/.cache/cubridge/toolkits
          key: toolkits-${{ hashFiles('tools/matrix/toolkits', 'tools/matrix/debian.sh') }}
      - run: git config --global --add safe.directory "$PWD"
      - run: CUDA_HOME=$(tools/matrix/toolkits 13) .ci/run ${{ matrix.steps }}

  build:
    runs-on: ubuntu-24.04
    container: debian:12 # which has CUDA 11.8's compiler
    timeout-minutes: 60
    steps:
      - name: Install what the actions need
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends bzip2 ca-certificates curl git zstd
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/cubridge/toolkits
          key: toolkits-${{ hashFiles('tools/matrix/toolkits', 'tools/matrix/debian.sh') }}
      - name: Build every provider
        run: tools/matrix/run --build-only
      - name: Test
        run: ctest --preset matrix --parallel "$(nproc)"
      - name: Pack the prefix, since an artifact keeps neither links nor modes
        run: tar -C build/matrix -cf prefix.tar prefix
      - uses: actions/upload-artifact@v4
        with:
          name: prefix
          path: prefix.tar

  check:
    needs: build
    runs-on: ubuntu-24.04
    container: nvidia/cuda:${{ matrix.image }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # The devel images have the headers, from which the expected versions are read.
        image:
          - 11.8.0-devel-ubuntu22.04
          - 12.0.1-devel-ubuntu22.04
          - 12.9.1-devel-ubuntu24.04
          - 13.0.0-devel-ubuntu24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: prefix
      - name: Leave the test's driver as the only one
        run: rm -rf /usr/local/cuda*/compat
      - name: Check
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends python3
          tar -xf prefix.tar
          python3 tools/matrix/check_prefix.py prefix --here /usr/local/cuda
