name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  public:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    container:
      image: node:20-bookworm
      # The tests make network namespaces for the real clients, and mount a small disk.
      options: --privileged --init --shm-size 4g
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # It brings actionlint and PowerShell, which Debian lacks.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Run the checks that need only the clone and public packages
        run: |
          chown -R root .
          .ci/run public

  systems:
    # As an ordinary user, with no container. test/systems.js says which files each system runs.
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - run: npm run lint
      - run: npm run demo
      - run: npm test
      - name: Run the packed package's main job
        if: runner.os == 'Windows'
        run: npx vitest run --project external

  real-data:
    # These fixtures are not in the repository. CONTRIBUTING.md says what the variable names.
    if: vars.KEDGE_FIXTURES_URL != ''
    runs-on: ubuntu-latest
    timeout-minutes: 15
    container:
      image: node:20-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v4
        with:
          path: main
          persist-credentials: false
      - name: Fetch the fixtures
        shell: bash
        env:
          URL: ${{ vars.KEDGE_FIXTURES_URL }}
        run: |
          mkdir shared
          curl --fail --silent --show-error --location "$URL" | tar -xz -C shared
      - name: Run the tests on real data
        run: |
          chown -R root main
          main/.ci/run real-data
