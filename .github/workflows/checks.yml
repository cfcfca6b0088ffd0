# Only Linux has been run, and only through .ci/run, which makes the same checks. macOS and Windows are untested.
name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash # stops at the first failing command, on Windows too
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install OpenMP for LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp
      - name: Require the browser tests # the other systems skip them if Chromium is not on PATH
        if: runner.os == 'Linux'
        run: echo STYLOMETRY_REQUIRE_BROWSER=1 >> "$GITHUB_ENV"
      - name: Install
        run: |
          python -m pip install "pip>=25.1" # for --group
          python -m pip install -c constraints.txt -e ".[test]" --group lint
      - name: Lint
        run: |
          ruff check .
          ruff format --check .
          mypy
          lint-imports
      - name: Test
        run: |
          stylometry download
          python -m pytest
          python -m pytest -m bounds
