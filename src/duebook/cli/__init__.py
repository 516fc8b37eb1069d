"""The command line. Each command's module is loaded only when that command runs."""

import gc


def main() -> None:
    # Imports make nearly no garbage, and looking for it is a tenth of a short command's time.
    gc.disable()
    from duebook.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # or Python looks once more as it exits
