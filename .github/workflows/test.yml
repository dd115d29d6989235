# This workflow has not been run yet.
name: test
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
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      # As a new user would: doctor gets what it can, and prints a line to paste for the rest.
      - name: Allow the sandbox
        if: runner.os == 'Linux'
        run: node .ci/goal.js doctor --json | jq -r '.checks[].command // empty' | bash
      - name: Try the sandbox
        run: node .ci/goal.js doctor --json | jq -e '.checks[] | select(.name == "Sandbox") | debug | .status != "problem"'
      - run: npm run demo
      - run: npm test
