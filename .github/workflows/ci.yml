name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    container:
      image: node:20-bookworm
      # The tests make network namespaces for the real clients, and mount a small disk.
      options: --privileged --init --shm-size 4g
    steps:
      - uses: actions/checkout@v4
        with:
          path: main
          persist-credentials: false
      # The outside fixtures are not in this repository. CONTRIBUTING.md says what the variable names.
      - name: Fetch the fixtures
        env:
          URL: ${{ vars.KEDGE_FIXTURES_URL }}
        run: |
          test -n "$URL" || { echo "Set the repository variable KEDGE_FIXTURES_URL."; exit 1; }
          mkdir shared
          curl --fail --silent --show-error --location "$URL" | tar -xz -C shared
      - name: Run every check
        run: |
          chown -R root main
          main/.ci/run
