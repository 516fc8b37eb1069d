"""Settings, from a flag, then the environment, then config.toml."""

import os
import re
import sys
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import DecodeError, json, structs

from duebook.common.caller import DEFAULT_LEASE, Caller, Claimant
from duebook.common.errors import Code, Refusal
from duebook.common.repository import find_repository
from duebook.common.text import quote

LANGUAGES = ("en", "fr", "zh")
DEFAULT_PORT = 7799


class Settings:
    """Each setting is read when first needed, which keeps short commands quick."""

    def __init__(self, **flags: str | None) -> None:
        self._flags = flags

    def get(self, name: str) -> str | None:
        """The flag `name`, the variable `DUEBOOK_NAME` or the key `name` of config.toml."""
        value = self._flag_or_variable(name) or self._config.get(name)
        return None if value is None else str(value)

    def fresh(self) -> "Settings":
        """The same settings, with config.toml as it is now."""
        return Settings(**self._flags)

    @cached_property
    def home(self) -> Path:
        if given := self._flag_or_variable("home"):
            return Path(given).expanduser().absolute()
        usual = Path(os.environ.get("HOME", ""), ".local/share/duebook")
        if sys.platform == "linux" and usual.is_absolute() and "XDG_DATA_HOME" not in os.environ:
            return usual  # as platformdirs would say, whose import slows a short command by 8%
        import platformdirs

        return platformdirs.user_data_path("duebook", appauthor=False)

    @cached_property
    def database(self) -> str:
        """A PostgreSQL address, or the absolute path of a SQLite file."""
        address = self.get("db") or "duebook.db"
        if "://" in address:
            return address
        base = Path.cwd() if self._flag_or_variable("db") else self.home
        return str(base / Path(address).expanduser())

    @cached_property
    def language(self) -> str:
        if chosen := self.get("language"):
            if chosen[:2].lower() not in LANGUAGES:
                raise Refusal(
                    Code.BAD_SETTING, f"The language is en, fr or zh, not {quote(chosen)}."
                )
            return chosen[:2].lower()
        locale = os.getenv("LC_ALL") or os.getenv("LC_MESSAGES") or os.getenv("LANG") or ""
        return locale[:2] if locale[:2] in LANGUAGES else "en"

    @cached_property
    def port(self) -> int:
        given = self.get("port") or str(DEFAULT_PORT)
        if not re.fullmatch("[0-9]{1,5}", given) or int(given) > 65535:
            raise Refusal(Code.BAD_SETTING, f"The port is from 0 to 65535, not {quote(given)}.")
        return int(given)

    @cached_property
    def url(self) -> str | None:
        """The public URL of a server behind a proxy, in the form of a browser's Origin header."""
        if not (given := self.get("url")):
            return None
        match = re.fullmatch(r"(https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d+)?)/?", given.lower())
        if not match:
            raise Refusal(
                Code.BAD_SETTING,
                f"The URL has no path, as in https://duebook.example.com, unlike {quote(given)}.",
            )
        origin = match[1]
        default_port = ":443" if origin.startswith("https") else ":80"
        return origin.removesuffix(default_port)

    @property
    def notify_url(self) -> str | None:
        """The address of the phone's ntfy topic, which is its secret."""
        return self.get("notify_url")

    @property
    def token_file(self) -> Path:
        return self.home / "token"

    @cached_property
    def token(self) -> str:
        """The owner's token for the server. Unless one is set, it is made once and kept."""
        if given := self.get("token"):
            return given
        from secrets import token_urlsafe

        path = self.token_file
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        if not path.read_text("utf-8").strip():
            # Appended, so that servers that start together agree on the first line.
            with path.open("a", encoding="utf-8") as file:
                file.write(f"{token_urlsafe(32)}\n")
        return path.read_text("utf-8-sig").split()[0]

    def lease(self, default: float) -> float:
        """Seconds for which an agent's claim outlives its last sign of life."""
        given = self.get("lease")
        if given is None:
            return default
        if not given.replace(".", "", 1).isdecimal() or not 0 < float(given) < 10**9:
            raise Refusal(
                Code.BAD_SETTING,
                f"The lease is a number of seconds such as 120, not {quote(given)}.",
            )
        return float(given)

    def caller(self, client: str, session: str | None = None) -> Caller:
        """The person at this machine or, with a session, an agent of theirs."""
        return self.worker or Caller(
            client=client,
            agent=bool(session),
            session=session,
            lease=self.lease(DEFAULT_LEASE),
            project=self.get("project"),
            repository=find_repository("."),
        )

    @cached_property
    def worker(self) -> Caller | None:
        """In a process of an agent that `duebook work` started: the holder of its claim."""
        task, claim = os.environ.get("DUEBOOK_TASK"), os.environ.get("DUEBOOK_CLAIM")
        if not (task and claim):
            return None
        try:
            claimant = json.decode(claim, type=Claimant)
        except DecodeError as error:
            message = "DUEBOOK_CLAIM is not as `duebook work` set it. Unset it."
            raise Refusal(Code.BAD_SETTING, message) from error
        return structs.replace(claimant.caller(task, self.get("project")), task=task)

    def _flag_or_variable(self, name: str) -> str | None:
        return self._flags.get(name) or os.environ.get(f"DUEBOOK_{name.upper()}")

    @cached_property
    def _config(self) -> dict[str, Any]:
        path = self.home / "config.toml"
        try:
            text = path.read_text("utf-8-sig")
            import tomllib

            return {key.lower(): value for key, value in tomllib.loads(text).items()}
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError) as error:
            raise Refusal(
                Code.BAD_SETTING, f"{path} could not be read: {error}. Fix it or remove it."
            ) from error
