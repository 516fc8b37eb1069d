"""The command line. Each command's module is loaded only when that command runs."""

import gc
import os
import sys


def main() -> None:
    # Imports make little garbage, yet collecting it takes a tenth of a short command's time.
    gc.disable()
    match sys.argv[1:]:
        case ["hook"]:
            _run_hook()
        case ["hook", "--name", name]:
            _run_hook(name)
        case _:
            _run_command()


def _run_hook(*name: str) -> None:
    """The two lines that `connect` writes go around click, whose import takes most of the time."""
    from duebook.clients.hooks import fill_in_session

    fill_in_session(*name)
    os._exit(0)  # its output is flushed, and it has nothing to close


def _run_command() -> None:
    from duebook.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # skips the garbage collection at exit
