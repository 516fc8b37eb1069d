"""Where a remote leads, and the settings with which a clone reaches it."""

import os
import re
from collections import Counter
from pathlib import Path

from duebook.common.errors import Code, Refusal
from duebook.common.repository import folder_of, plain_origin
from duebook.common.text import one_line
from duebook.git.program import GitError, Ran, run_git

NAME = "duebook-remote"
"""What the remote is called in `Remote.settings_for`."""
TRANSPORT = re.compile(r"(credential|http|url|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)$")
OF_A_REMOTE = ("proxy", "proxyauthmethod", "uploadpack", "receivepack", "vcs")
SILENT_ASKPASS = "duebook.askpass"
LOCAL_SECONDS = 120

Setting = tuple[str, str]


class Remote:
    """A remote's name in `clone`, a URL, or a path from `clone`. Nothing here uses the network."""

    def __init__(self, given: str, clone: Path | None) -> None:
        self.given = given
        self.clone = clone
        # With no clone, the repository that this process happens to run in must not count.
        self._settings = self._settings_of(None if clone else Path(os.devnull))
        if clone and not self.names:
            self._check_is_trusted()
        urls, push_urls = (self._all(f"remote.{given}.{key}") for key in ("url", "pushurl"))
        self.name = given if urls else None
        self._url = urls[0] if urls else given
        self._push_url = push_urls[0] if push_urls else None
        fetched = self._rewritten(self._url, "insteadof") or self._url
        if self._push_url:
            pushed = self._rewritten(self._push_url, "insteadof") or self._push_url
        else:
            pushed = self._rewritten(self._url, "pushinsteadof") or fetched
        self.address = self._shown(pushed)
        """Where pushes go, with no credentials."""
        if not is_same_place(self._shown(fetched), self.address):
            # What is pushed to one repository would never come back from the other.
            self._url = self._push_url or pushed

    @property
    def email(self) -> str | None:
        return next(reversed(self._all("user.email")), None)

    @property
    def askpass(self) -> str:
        """The program that git would ask for a password."""
        return os.environ.get("GIT_ASKPASS", next(reversed(self._all("core.askpass")), ""))

    @property
    def askpass_is_silent(self) -> bool:
        """Only the person knows whether it answers by itself, or opens a window."""
        return next(reversed(self._all(SILENT_ASKPASS)), "").lower() in ("true", "yes", "on", "1")

    @property
    def names(self) -> list[str]:
        """Those of the clone's remotes."""
        found = (re.fullmatch(r"remote\.(.+)\.url", key) for key, _ in self._settings)
        return list(dict.fromkeys(each[1] for each in found if each))

    def settings_for(self, git_dir: Path) -> list[Setting]:
        """What another repository lacks to reach this remote, under `NAME`, as the clone does."""
        has = Counter(self._settings_of(git_dir))
        lacks: list[Setting] = [(f"remote.{NAME}.url", self._url)]
        for setting in self._settings:
            has[setting] -= 1  # a header that is set twice would be sent twice
            if has[setting] < 0 and TRANSPORT.match(setting[0]):
                lacks.append(setting)
        if self._push_url:
            lacks.append((f"remote.{NAME}.pushurl", self._push_url))
        for key in OF_A_REMOTE if self.name else ():
            lacks += [(f"remote.{NAME}.{key}", v) for v in self._all(f"remote.{self.name}.{key}")]
        return lacks

    def _settings_of(self, git_dir: Path | None) -> list[Setting]:
        asked = [*([f"--git-dir={git_dir}"] if git_dir else []), "config", "--list", "-z"]
        listed = self._run(*asked)
        if listed.status:
            raise _unreadable(listed)
        rows = listed.output.decode(errors="surrogateescape").split("\0")[:-1]
        parts = (row.partition("\n") for row in rows)
        return [(key, value if has_value else "true") for key, has_value, value in parts]

    def _check_is_trusted(self) -> None:
        """Git silently leaves out the settings of another user's clone, as in many containers."""
        if "safe.directory" in (ran := self._run("rev-parse", "--git-dir")).errors:
            raise _unreadable(ran)

    def _run(self, *arguments: str) -> Ran:
        try:
            return run_git(*arguments, folder=self.clone, seconds=LOCAL_SECONDS)
        except GitError as error:
            message = "Git did not start. Install it, or put it on PATH."
            raise Refusal(Code.GIT_FAILED, message) from error

    def _all(self, key: str) -> list[str]:
        return [value for each, value in self._settings if each == key]

    def _rewritten(self, url: str, rule: str) -> str | None:
        """By the longest `url.BASE.insteadOf` or `pushInsteadOf` that matches."""
        matches = [
            (len(start), base[1] + url.removeprefix(start))
            for key, start in self._settings
            if url.startswith(start) and (base := re.fullmatch(rf"url\.(.*)\.{rule}", key))
        ]
        return max(matches, key=lambda match: match[0])[1] if matches else None

    def _shown(self, url: str) -> str:
        if is_url(url) and not url.startswith("file://"):
            return one_line(without_credentials(url))
        return str(((self.clone or Path()) / Path(folder_of(url)).expanduser()).resolve())


def _unreadable(ran: Ran) -> Refusal:
    reason = one_line(ran.errors).removeprefix("fatal: ")
    return Refusal(Code.GIT_FAILED, f"Git cannot read its settings: {reason}")


def is_url(text: str) -> bool:
    """As git tells one from a path: by a colon before any slash, other than a drive's."""
    return re.match(r"[^/\\]{2,}:", text) is not None


def is_same_place(address: str, other: str) -> bool:
    """Whether two addresses have the same readers, as the ssh and https spellings have."""
    first, second = (re.match(r"(\w+)://[^/]*?(:\d+)?/", each) for each in (address, other))
    is_another_server = first and second and first[1] == second[1] and first[2] != second[2]
    return not is_another_server and plain_origin(address) == plain_origin(other)


def without_credentials(text: str) -> str:
    """Any text, with each URL's password, token and query left out. An ssh login is no secret."""
    text = re.sub(r"(ssh://[^/\s:@]*):[^/\s]*@", r"\1@", text)
    # The first form is a password with a slash in it, which git refuses and then quotes.
    text = re.sub(r"(?<!ssh)://([^/\s:@\[]*:(?!\d+/)\S*|[^/\s]*)@", "://", text)
    return re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", text)
