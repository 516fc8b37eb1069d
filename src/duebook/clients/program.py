"""The command by which a client or a login item starts this duebook, today and months from now.

`uvx` and `pipx run` install into a cache, which may be emptied at any time. So such an installation
is copied into duebook's home, and the command names the copy.
"""

import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

from duebook.clients.files import Unusable
from duebook.settings import Settings

AS_MODULE = ["-P", "-m", "duebook"]


def program() -> list[str]:
    """By its full path: desktop clients do not have the shell's PATH."""
    python = Path(sys.executable)
    script = Path(sysconfig.get_path("scripts"), "duebook.exe" if os.name == "nt" else "duebook")
    if copy := _place_of_copy():
        python = copy / python.relative_to(sys.prefix)  # its script may still name the cache
    elif script.is_file():
        return [script.as_posix()]
    return [python.as_posix(), *AS_MODULE]


def keep_program() -> str | None:
    """Make the copy that `program` names, if it names one. Gives what to tell the person."""
    if not (copy := _place_of_copy()):
        return None
    source, stamp = os.fsencode(sys.prefix), copy / "copied-from"
    try:
        if stamp.exists() and (stamp.read_bytes() == source or copy.samefile(sys.prefix)):
            return None
        copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=copy.parent, ignore_cleanup_errors=True) as scratch:
            draft = shutil.copytree(sys.prefix, Path(scratch, "new"), symlinks=True)
            (draft / stamp.name).write_bytes(source)
            if copy.exists():
                copy.rename(Path(scratch, "old"))
            draft.rename(copy)
    except OSError as error:
        cause = error.strerror or "a file could not be copied"
        raise Unusable(copy, f"duebook could not be copied there ({cause})") from error
    return f"This duebook runs from a cache, so it was copied to {copy}."


def _place_of_copy() -> Path | None:
    """None for an installation that is neither in a cache nor that copy."""
    environment, copy = Path(sys.prefix).resolve(), Settings().home / "program"
    is_cached = any((folder / "CACHEDIR.TAG").exists() for folder in environment.parents)
    is_virtual = sys.prefix != sys.base_prefix
    return copy if (is_cached and is_virtual) or environment == copy.resolve() else None
