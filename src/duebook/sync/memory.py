"""What this machine keeps of a share, outside the book: a copy of the branch, and how to reach it.

A background job has neither the folder nor, under many clients, the variables of the person's
`duebook sync`. And the other machines of a PostgreSQL book have clones of their own.
"""

import shutil
from hashlib import sha256
from pathlib import Path

from msgspec import DecodeError, Struct, json

from duebook.book.sharing.shares import Share
from duebook.common.book_address import fingerprint
from duebook.common.errors import Code, Refusal
from duebook.common.files import write_private
from duebook.settings import Settings

FILE = "machine.json"
MOST_CLONES = 5


class Memory(Struct):
    url: str | None = None
    """With its password or token, which the book and its backups never hold."""
    clones: list[str] = []
    """Those from which the person has synced, the latest first."""
    name: str | None = None
    machine: str | None = None
    """The settings of these names, as they were last given."""


def copy_folder(settings: Settings, share: Share) -> Path:
    key = f"{fingerprint(settings.database)}\n{share.project_id}\n{share.address}"
    return settings.home / "sync" / sha256(key.encode(errors="replace")).hexdigest()[:16]


def has_copies(settings: Settings) -> bool:
    """Whether any project is synced from this machine. No book is opened for it."""
    return any(settings.home.glob(f"sync/*/{FILE}"))


def recall(settings: Settings, share: Share) -> Memory | None:
    """None if nobody has run `duebook sync` for it here."""
    try:
        return json.decode((copy_folder(settings, share) / FILE).read_bytes(), type=Memory)
    except (OSError, DecodeError):
        return None


def remember(settings: Settings, share: Share, memory: Memory) -> None:
    if memory == recall(settings, share):
        return
    folder = copy_folder(settings, share)
    try:
        write_private(folder / FILE, json.encode(memory))
    except OSError as error:
        raise Refusal(Code.BAD_FILE, f"{folder} could not be written: {error.strerror}.") from error


def forget(settings: Settings, share: Share) -> None:
    shutil.rmtree(copy_folder(settings, share), ignore_errors=True)
