"""What the person chose for a repository, which is remembered outside it."""

import os
import re
from hashlib import sha256
from pathlib import Path

from msgspec import DecodeError, Struct, json

from duebook.clients.files import write_atomically
from duebook.common.errors import Code, Refusal
from duebook.common.repository import Repository

TRIES = 3
TASK_LIMIT = 50
LOG_NOTE = "The output of this work is in $DUEBOOK_HOME/work/"


class Choices(Struct, omit_defaults=True):
    client: str = ""
    command: str = ""
    check: str = ""
    setup: str = ""
    allow: list[str] = []
    """Further commands for the clients that run only those which are named."""
    without: list[str] = []
    """The ids of done tasks whose work need not be here for what waited for them to run."""
    models: dict[str, str] = {}
    """By client."""
    agents: int = 1
    minutes: float = 30
    list_key: str = ""
    branches: dict[str, str] = {}
    """By the uid of a list, so that a list keeps its branch when it is renamed."""

    def allowed_commands(self) -> list[str]:
        """How they begin. Clients judge each part of a compound command by itself."""
        parts = (part.strip() for part in re.split(r"&&|\|\|?|;|\n", self.check))
        # Not git: its options write anywhere, and Gemini's sandbox opens the repository to it.
        return list(dict.fromkeys([*filter(None, parts), *self.allow, "ls"]))

    def save(self, folder: Path) -> None:
        write_atomically(folder / "choices.json", json.format(json.encode(self).decode()))


def folder_for(home: Path, repository: Repository) -> Path:
    """Where a repository's choices and worktrees are kept."""
    checkout = repository.main_checkout
    name = re.sub(r"[^\w-]", "", checkout.name, flags=re.ASCII)[:20]
    folder = home.resolve() / "work" / f"{name}-{sha256(bytes(checkout)).hexdigest()[:8]}"
    if folder.is_relative_to(checkout):
        message = "The worktrees would be inside the repository. Set DUEBOOK_HOME outside it."
        raise Refusal(Code.BAD_SETTING, message)
    return folder


def located(note: str, home: Path) -> str:
    """A note that names a log is shared, so the folder is filled in only for the person."""
    if not note.startswith(LOG_NOTE):
        return note
    if not os.access(home / "work" / note.removeprefix(LOG_NOTE), os.F_OK):
        return f"{note}, on the machine that ran it"
    return note.replace("$DUEBOOK_HOME", str(home.resolve()), 1)


def remembered(folder: Path) -> Choices:
    path = folder / "choices.json"
    try:
        return json.decode(path.read_bytes(), type=Choices)
    except FileNotFoundError:
        return Choices()
    except (OSError, DecodeError, UnicodeError, RecursionError) as error:
        message = f"{path} could not be read: {error}. Fix it or remove it."
        raise Refusal(Code.BAD_SETTING, message) from error
