"""Waiting for another program that gives no signal."""

import time

PATIENCE_SECONDS = 90
LONGEST_PAUSE = 0.1


def eventually(read, wanted=None):
    """Wait until `read` gives what is wanted or, by default, anything true. Gives that value."""
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.005
    while True:
        value = read()
        if value if wanted is None else value == wanted:
            return value
        assert time.monotonic() < deadline, f"still {value!r}"
        time.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)
