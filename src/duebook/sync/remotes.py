"""Which remote a share goes through."""

import os
import re
import shlex
from pathlib import Path

from duebook.book.core.projects import NO_PROJECT
from duebook.book.sharing.shares import CLONE, HOME, Share
from duebook.common.errors import Code, Refusal
from duebook.common.head import common_dir_of
from duebook.common.repository import Repository, host_name
from duebook.common.text import join_limited, quote
from duebook.git.remote import Remote, is_same_place, is_url
from duebook.sync.memory import Memory

REMOTE_LIMIT = 2000


def clone_of(repository: Repository | None) -> Path | None:
    """The main checkout, since a linked worktree is soon removed."""
    folder = repository and Path(common_dir_of(repository.git_dir))
    return folder.parent if folder and folder.name == ".git" else folder


def known_clones(share: Share | None, memory: Memory, here: Path | None) -> list[Path]:
    """Those that are still there, the likeliest to work first."""
    return [path for path in _clones(share, memory, here) if os.path.isdir(path)]  # noqa: PTH112 - it never raises


def _clones(share: Share | None, memory: Memory, here: Path | None) -> list[Path]:
    stored = share and share.folder and share.folder.partition(":")[2]
    return list(dict.fromkeys(Path(each) for each in (here, *memory.clones, stored) if each))


def stored_folder(clone: Path | None) -> str | None:
    return clone and f"{host_name()}:{clone.as_posix()}"


def own_folders(share: Share, memory: Memory, here: Path | None) -> dict[str, str]:
    """For `Share.own_folders`."""
    home = os.path.expanduser("~")  # noqa: PTH111 - it never raises
    homes = {Path(each).as_posix(): HOME for each in (home, os.path.realpath(home))}
    return homes | {clone.as_posix(): CLONE for clone in _clones(share, memory, here)}


def default_remote(clone: Path) -> Remote:
    """`origin`, or the clone's only remote."""
    origin = Remote("origin", clone)
    if origin.name:
        return origin
    if len(origin.names) == 1:
        return Remote(origin.names[0], clone)
    raise _no_remote("This repository has no remote called origin.", origin.names)


def given_remote(given: str, clone: Path | None, here: Path | None) -> Remote:
    """A URL, a remote's name in the project's clone or the one `here`, or a path."""
    # Git would read a login with no scheme before it as a host's name, and show the password.
    is_misread = re.match(r"[^/@]*:(?!//)[^/]*@|\w+://.*\s", given)
    if is_misread or not (0 < len(given) <= REMOTE_LIMIT and given.isprintable()):
        raise _no_remote("That remote cannot be read. A URL begins like https:// or git@.", [])
    if is_url(given):
        return Remote(given, clone)
    names: list[str] = []
    for folder in filter(None, dict.fromkeys([clone, here])):
        if (remote := Remote(given, folder)).name:
            return remote
        names += remote.names
    remote = Remote(str(Path(given).absolute()) if given[0] != "~" else given, clone)
    if not any(os.path.exists(remote.address + end) for end in ("", ".git")):  # noqa: PTH110 - it never raises
        raise _no_remote(f"No remote or folder is called {quote(given)}.", names)
    return Remote(remote.address, clone)


def agreed_remote(share: Share, memory: Memory, project: str | None, here: Path | None) -> Remote:
    """Where a share's remote leads now, from the clone `here` or from one used before."""
    given = memory.url or share.remote
    is_name = not is_url(given) and not Path(given).is_absolute()
    elsewhere = None
    for clone in known_clones(share, memory, here) or [None]:
        remote = Remote(given, clone)
        if remote.name or not is_name:
            if is_same_place(remote.address, share.address):
                return remote
            elsewhere = elsewhere or remote
    if elsewhere:
        return elsewhere
    raise Refusal(
        Code.NO_REMOTE,
        f"The clone at {(share.folder or '').partition(':')[2]} is gone, or has lost its remote "
        f"{quote(share.remote)}. The work stays here. Run `{command_for(project)}` in another "
        "clone, or with --remote URL.",
    )


def command_for(project: str | None) -> str:
    return f"duebook sync --project {shlex.quote(project or NO_PROJECT)}"


def _no_remote(problem: str, names: list[str]) -> Refusal:
    named = f"a remote's name ({join_limited([quote(name) for name in names])}), " if names else ""
    return Refusal(
        Code.NO_REMOTE, f"{problem} Give --remote {named}a repository's URL or its path."
    )
