name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: 25, cache: maven}
      - uses: mamba-org/setup-micromamba@v2
      # Docker answers here, so the scenarios run on k3s, and those that need the sandbox are skipped.
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with: {name: failures, path: chaos-tests/target/failures}
