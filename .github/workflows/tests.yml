# The tests and the demo on Linux, macOS and Windows, for whoever hosts this repository on GitHub.
# This workflow has not been run: smhd was developed on Linux, where .ci/run checks it.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -c constraints.txt -e ".[test]"
      - run: smhd demo -o demo && smhd verify demo
      # With CI set, tests that need Chromium or the reference data in ../shared would fail, not skip.
      - run: env -u CI python -m pytest -n auto
        env:
          PYTHONUTF8: "1" # for the tests' own files; the demo ran without it
