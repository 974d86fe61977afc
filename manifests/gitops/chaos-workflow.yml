# A workflow for your own repository. Each night it runs a random mix of faults on a test cluster of yours. It installs
# Baton there, in baton-system. It expects Baton's source in baton/, and a runner that can push to REGISTRY.
name: valkey-chaos
on:
  schedule:
    - cron: "0 3 * * *"
permissions:
  contents: read
jobs:
  chaos:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      KUBECONFIG: ${{ github.workspace }}/kubeconfig
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with: {distribution: temurin, java-version: 25}
      - uses: mamba-org/setup-micromamba@v2
      - run: printenv CONFIG >"$KUBECONFIG"
        env:
          CONFIG: ${{ secrets.TEST_KUBECONFIG }}
      - run: make -C baton chaos CONTEXT=test REGISTRY="$REGISTRY" MINUTES=20
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: chaos
          path: |
            baton/chaos-tests/target/scenario-reports
            baton/chaos-tests/target/failures
