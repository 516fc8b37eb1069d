"""The command line. Each command's module is loaded only when that command runs."""

import gc


def main() -> None:
    # Imports make little garbage, yet collecting it takes a tenth of a short command's time.
    gc.disable()
    from duebook.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # skips the garbage collection at exit
