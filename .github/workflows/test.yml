name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95 && rustup component add clippy rustfmt
      - run: .ci/run
      - run: go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.7

  install:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - run: rustup default 1.95 && rustup component add clippy
      - run: scripts/check-install

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - name: Install the GNU tools that the tests' scripts use
        run: |
          brew install coreutils gnu-sed
          for tool in coreutils gnu-sed; do
            echo "$(brew --prefix "$tool")/libexec/gnubin" >> "$GITHUB_PATH"
          done
      - run: cargo test --workspace --locked --no-fail-fast

  # The end-to-end suites and the benchmark need a Unix.
  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - run: cargo test --workspace --exclude branchme-tests --exclude branchme-bench --locked --no-fail-fast
      - run: cargo run --locked --package branchme-examples --example task_lifecycle
