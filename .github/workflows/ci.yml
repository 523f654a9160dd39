name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The macros' expected errors quote the compiler, so a new version may change them.
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
        shell: bash
      - run: cargo test --workspace && cargo test --workspace --exclude cargo-stats --features enable-stats
        shell: bash

  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    # The checks install their tools from Debian 12 and conda-forge. Sanitizers need to turn address randomisation off.
    container:
      image: rust:1.95-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: rustup component add rustfmt clippy
      - run: .ci/run

  miri:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      # A table is unmapped by its address. Names, keys and cases are kept until the process ends.
      MIRIFLAGS: -Zmiri-permissive-provenance -Zmiri-ignore-leaks
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install nightly --profile minimal --component miri,rust-src
      - run: cargo +nightly miri test -p stats-tests --test engine --features enable-stats
