"""Writing a file so that it is whole or not there."""

import os
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

from duebook.store.backup_folder import UNFINISHED


@contextmanager
def replacing(target: Path) -> Generator[Path]:
    """Give a new, private file to write, which becomes `target` once it is on the disk."""
    target = target.resolve()
    unfinished = target.with_name(f".{os.urandom(8).hex()}{UNFINISHED}")
    unfinished.touch(0o600, exist_ok=False)
    try:
        yield unfinished
        with unfinished.open("r+b") as file:
            os.fsync(file.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
