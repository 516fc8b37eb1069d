"""Which host an ssh alias stands for, read from the person's ssh settings with no subprocess."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path

ON_PORT_443 = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
"""Hosts that serve the same repositories, for networks that block port 22."""
MOST_INCLUDES = 3


def real_host(alias: str) -> str:
    host, applies = alias, True
    for keyword, words in _settings(Path.home() / ".ssh" / "config", MOST_INCLUDES):
        if keyword in ("host", "match"):
            matching = [word for word in words if fnmatchcase(alias, word.lower().lstrip("!"))]
            applies = keyword == "host" and {word[0] == "!" for word in matching} == {False}
        elif keyword == "hostname" and applies:
            host = words[0].lower().replace("%h", alias)
            break
    return ON_PORT_443.get(host, host)


def _settings(path: Path, includes: int) -> Iterator[tuple[str, list[str]]]:
    with suppress(OSError, RuntimeError):
        text = path.read_text("utf-8", "replace")
        for keyword, rest in re.findall(r"^[ \t]*(\w+)[ \t=]+([^#\s].*)", text, re.MULTILINE):
            words = rest.partition(" #")[0].replace('"', "").split()
            if keyword.lower() == "include" and includes:
                patterns = [Path.home() / ".ssh" / Path(word).expanduser() for word in words]
                for found in sorted(each for one in patterns for each in glob(str(one))):  # noqa: PTH207
                    yield from _settings(Path(found), includes - 1)
            elif words:
                yield keyword.lower(), words
