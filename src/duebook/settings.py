"""Settings, from a flag, then the environment, then config.toml."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from duebook.book.caller import DEFAULT_LEASE, Caller
from duebook.book.errors import Refusal
from duebook.book.repository import find_repository
from duebook.book.text import quote

LANGUAGES = ("en", "fr", "zh")


class Settings:
    """Each setting is read when first needed, which keeps short commands quick."""

    def __init__(self, **flags: str | None) -> None:
        self._flags = flags

    def get(self, name: str) -> str | None:
        """The flag `name`, the variable `DUEBOOK_NAME` or the key `name` of config.toml."""
        value = self._given(name) or self._file.get(name)
        return None if value is None else str(value)

    @cached_property
    def home(self) -> Path:
        if given := self._given("home"):
            return Path(given).expanduser().absolute()
        import platformdirs

        return platformdirs.user_data_path("duebook", appauthor=False)

    @cached_property
    def database(self) -> str:
        """A PostgreSQL address, or the absolute path of a SQLite file."""
        address = self.get("db") or "duebook.db"
        if "://" in address:
            return address
        base = Path.cwd() if self._given("db") else self.home
        return str(base / Path(address).expanduser())

    @cached_property
    def language(self) -> str:
        if chosen := self.get("language"):
            if chosen[:2].lower() not in LANGUAGES:
                raise Refusal("BAD_SETTING", f"The language is en, fr or zh, not {quote(chosen)}.")
            return chosen[:2].lower()
        locale = next(filter(None, map(os.getenv, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")[:2]
        return locale if locale in LANGUAGES else "en"

    def lease(self, default: float) -> float:
        """Seconds for which an agent's claim outlives its last sign of life."""
        given = self.get("lease")
        if given is None:
            return default
        if not given.replace(".", "", 1).isdecimal() or not 0 < float(given) < 10**9:
            raise Refusal(
                "BAD_SETTING", f"The lease is a number of seconds such as 120, not {quote(given)}."
            )
        return float(given)

    def caller(self, client: str, session: str | None = None) -> Caller:
        """The person at this machine or, with a session, an agent of theirs."""
        return Caller(
            client=client,
            agent=bool(session),
            session=session,
            lease=self.lease(DEFAULT_LEASE),
            project=self.get("project"),
            repository=find_repository("."),
        )

    def _given(self, name: str) -> str | None:
        return self._flags.get(name) or os.environ.get(f"DUEBOOK_{name.upper()}")

    @cached_property
    def _file(self) -> dict[str, Any]:
        path = self.home / "config.toml"
        try:
            text = path.read_text("utf-8-sig")
            import tomllib

            return {key.lower(): value for key, value in tomllib.loads(text).items()}
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError) as error:
            raise Refusal(
                "BAD_SETTING", f"{path} could not be read: {error}. Mend it or remove it."
            ) from error


def local_zone() -> ZoneInfo:
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError) as error:
        raise Refusal(
            "BAD_SETTING", "This machine's time zone is unknown. Set TZ, as in TZ=Europe/Paris."
        ) from error
