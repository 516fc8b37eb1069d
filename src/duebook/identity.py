"""What others call this person and this machine. It runs git, so short commands never ask."""

import getpass
import platform
from contextlib import suppress
from pathlib import Path

from duebook.book.transfer.names import Identity
from duebook.common.text import one_line
from duebook.git.program import GitError, run_git
from duebook.settings import Settings


def identity_of(
    settings: Settings,
    folder: str | Path | None = None,
    *,
    name: str | None = None,
    machine: str | None = None,
    may_name_machine: bool = False,
) -> Identity:
    """`folder` is the project's clone, whose `user.name` comes before the global one.

    `name` and `machine` stand in for settings that this process lacks.
    """
    name = one_line(settings.get("name") or name or "") or _git_name(folder)
    machine = one_line(settings.get("machine") or machine or "") or platform.node().split(".")[0]
    # Two books with one name are one person, and many people log in as `root` or `user`.
    return Identity(name or _login_name() + (f"@{machine}" if may_name_machine else ""), machine)


def _git_name(folder: str | Path | None) -> str:
    with suppress(GitError):
        return one_line(run_git("config", "user.name", seconds=10, folder=folder).text)
    return ""


def _login_name() -> str:
    with suppress(OSError, KeyError):  # a container's user may have none
        return getpass.getuser()
    return ""
