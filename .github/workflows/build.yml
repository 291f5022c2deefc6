name: Test and package

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since the .deb needs the C library that it was built on.
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 24

      - name: Run every check, and package
        if: runner.os == 'Linux'
        run: .ci/run

      - name: Install Pi, as a person would
        if: runner.os != 'Linux'
        run: |
          source scripts/versions.sh
          npm install --global --ignore-scripts "@earendil-works/pi-coding-agent@${pi_versions[0]}"
          echo TURNVIEW_TEST_PI=installed >>"$GITHUB_ENV"

      - name: Test on a PTY, and package
        if: runner.os == 'macOS'
        run: |
          go test ./ptyhost/... ./cmd/turnview-cli ./session/agent/... ./session/control ./session/transcript
          make package
          dist/Turnview.app/Contents/MacOS/turnview doctor

      - name: Package, and test through the bundled ConPTY
        if: runner.os == 'Windows'
        run: |
          choco install make --no-progress
          make test-windows TURNVIEW_TOOLS="$(cygpath -m "$RUNNER_TEMP")/tools"

      - uses: actions/upload-artifact@v4
        with:
          name: turnview-${{ runner.os }}
          path: |
            dist/turnview[-_]*
            dist/SHA256SUMS
