name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      # The MCP Inspector is run in a namespace, which Ubuntu would refuse.
      - if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os == 'Linux' && matrix.python == '3.11'
        run: ./dev lowest
      # The whole suite needs Linux: it forks, limits and inspects processes.
      - if: runner.os != 'Linux'
        run: >-
          python dev test -k "not postgres and not process_has_died"
          tests/book tests/formats tests/mcp/test_backlog_tools.py tests/test_examples.py
