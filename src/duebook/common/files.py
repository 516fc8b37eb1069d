"""Writing a file so that it is whole or not there."""

import os
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

UNFINISHED = ".partial"


@contextmanager
def replacing(target: Path, *, keep_mode: bool = False) -> Generator[Path]:
    """Give a new, private file to write, which becomes `target` once it is on the disk.

    With `keep_mode`, it takes the permissions of the file that it replaces.
    """
    target = target.resolve()
    unfinished = target.with_name(f".{os.urandom(8).hex()}{UNFINISHED}")
    unfinished.touch(0o600, exist_ok=False)
    try:
        yield unfinished
        with unfinished.open("r+b") as file:
            os.fsync(file.fileno())
        if keep_mode and target.exists():
            unfinished.chmod(target.stat().st_mode)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def write_private(path: Path, data: bytes) -> None:
    """Replace a file with one that only its owner can read. Makes its folder if need be."""
    path.resolve().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path) as unfinished:
        unfinished.write_bytes(data)
