"""Recognising a git repository from its files, with no subprocess and nothing written."""

import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from duebook.common.head import read_head


class Repository(Struct, frozen=True):
    folder: str
    """The host and the main checkout, which all worktrees share."""
    origin: str | None
    """`host/owner/name`, the same for the ssh and https spellings."""
    branch: str | None
    read_from: tuple[tuple[Path, int | None], ...] = ()
    """The files that this was read from, and when each had last changed."""
    worktree: str | None = None
    """The name of this checkout's own folder."""
    git_dir: str = ""
    """Where this checkout's HEAD is kept."""
    absent_source: str | None = None
    """The `folder` that it would have if its origin, a path, were there now."""
    own_folder: str | None = None
    """The `folder` that it would have with no origin. A clone of a folder has that one's."""

    @property
    def main_checkout(self) -> Path:
        return Path(self.folder.partition(":")[2])

    def is_outdated(self) -> bool:
        return any(_changed_at(path) != changed_at for path, changed_at in self.read_from)

    def names(self) -> list[str]:
        """What the project could be called, shortest first."""
        parts = [part for part in re.split(r"[/:]", self.origin or self.folder) if part]
        return ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]


def host_name() -> str:
    if sys.platform == "darwin":  # a Mac's name changes with the network that it is on
        return f"mac-{int(Path.home().stat().st_birthtime):x}"
    if sys.platform == "win32":
        from socket import gethostname

        return gethostname().upper()[:15]  # COMPUTERNAME, which clients do not all pass on
    return os.uname().nodename


def folder_of(root: str) -> str:
    """The folder that a client's root names, whichever way it spells a Windows drive."""
    if ":" not in root:
        return root
    if match := re.match(r"file://(?:localhost)?(.*)", root, re.IGNORECASE):
        root = unquote(match[1])
        if not re.match(r"/|[a-zA-Z]:", root):
            root = f"//{root}"  # a network share
    if match := re.fullmatch(r"/?([a-zA-Z]):([\\/].*)?", root):
        return f"{match[1].upper()}:" + (match[2] or "/").replace("\\", "/")
    return root


def plain_origin(address: str) -> str:
    """An origin without its scheme, credentials, port or `.git`."""
    as_url = r"[a-z+]+://(?:.*@)?([^/:]+)(?::\d*)?/([^?#]*).*"
    as_scp = r"(?:[^/]*@)?([^/:]{2,}):(?!//)(.*)"
    if remote := re.fullmatch(as_url, address) or re.fullmatch(as_scp, address):
        address = f"{remote[1]}/{remote[2].strip('/')}".lower()
    return address.removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")


def find_repository(folder: str) -> Repository | None:
    """The repository that holds `folder`. One at the home folder is ignored."""
    try:
        start = Path(folder_of(folder)).expanduser().resolve(strict=True)
        for checkout in (start, *start.parents):
            if (checkout / ".git").exists():
                return None if checkout == Path.home().resolve() else _read_repository(checkout)
    except (OSError, ValueError, RuntimeError):
        pass  # what cannot be read is no repository
    return None


def _read_repository(checkout: Path) -> Repository:
    git_dir = checkout / ".git"
    if git_dir.is_file():  # a linked worktree or a submodule
        git_dir = (checkout / _text_or_empty(git_dir).removeprefix("gitdir:").strip()).resolve()
    common_dir = (git_dir / _text_or_empty(git_dir / "commondir")).resolve()
    read_from = tuple(
        (path, _changed_at(path)) for path in (git_dir / "HEAD", common_dir / "config")
    )
    main = own = _checkout_of(common_dir)
    origin = _origin_in(_text_or_empty(common_dir / "config"))
    source, absent_source = origin and main / origin.removeprefix("file://"), None
    if origin and source and source.is_dir():
        # A clone of a folder belongs to the same project as that folder.
        main = _checkout_of(source.resolve())
        origin = _origin_in(
            _text_or_empty(main / ".git" / "config") or _text_or_empty(main / "config")
        )
    elif origin and source and not re.match(r"(?!file:)[^/\\]{2,}:", origin):
        absent_source = f"{host_name()}:{_checkout_of(source.resolve()).as_posix()}"
    return Repository(
        folder=f"{host_name()}:{main.as_posix()}",
        origin=origin and plain_origin(origin),
        branch=read_head(git_dir.as_posix()).branch,
        read_from=read_from,
        worktree=checkout.name,
        git_dir=git_dir.as_posix(),
        absent_source=absent_source,
        own_folder=f"{host_name()}:{own.as_posix()}",
    )


def _checkout_of(folder: Path) -> Path:
    """The checkout that holds a `.git` folder. Any other folder is its own checkout."""
    return folder.parent if folder.name == ".git" else folder


def _changed_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


def _origin_in(config: str) -> str | None:
    section = re.search(r'^\s*\[remote "origin"\](.*?)(?=^\s*\[|\Z)', config, re.M | re.S)
    url = section and re.search(r'^\s*url\s*=\s*"?(.+?)"?\s*$', section[1], re.M | re.I)
    return url[1] if url else None


def _text_or_empty(path: Path) -> str:
    return path.read_text("utf-8", "replace").strip() if path.is_file() else ""
