# Copy this to .github/workflows/trees.yml. It expects your trees in trees/, their tests and
# properties.yaml in trees/tests/, and Tickwood as a Git submodule in tickwood/.
name: Trees

on: [push, pull_request]

permissions:
  contents: read

jobs:
  trees:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Build Tickwood
        run: |
          make -C tickwood
          echo "$PWD/tickwood/build" >> "$GITHUB_PATH"

      - name: Check
        run: tickwood check trees/*.xml

      - name: Test with stand-ins
        run: tickwood test trees/tests --min-coverage 75 --junit stand-ins.junit.xml

      - name: Test in the simulator
        run: tickwood test trees/tests --sim --junit simulator.junit.xml

      - name: Verify
        run: >-
          tickwood verify trees/errand.xml --properties trees/tests/properties.yaml
          --counterexample counterexample.yaml

      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: |
            *.junit.xml
            counterexample*.yaml
