"""A calendar's address and password, which stay out of the book, in a file for its owner alone."""

from pathlib import Path

from msgspec import DecodeError, Struct, json

from duebook.common.errors import Code, Refusal
from duebook.common.files import write_private
from duebook.settings import Settings


class Account(Struct, frozen=True):
    url: str
    user: str = ""
    password: str = ""

    def __repr__(self) -> str:
        return "Account(…)"

    @property
    def login(self) -> tuple[str, str] | None:
        return (self.user, self.password) if self.user else None


def account_file(settings: Settings, uid: str) -> Path:
    # A uid may come from an imported book, so it is not trusted to be a plain name.
    return settings.home / "passwords" / f"calendar.{''.join(filter(str.isalnum, uid))}"


def is_connected(settings: Settings, uid: str) -> bool:
    """Whether this machine can reach the calendar. Others that share the book may not."""
    return account_file(settings, uid).exists()


def read_account(settings: Settings, uid: str) -> Account | None:
    try:
        return json.decode(account_file(settings, uid).read_bytes(), type=Account)
    except (OSError, DecodeError):
        return None


def forget_accounts(settings: Settings, uids: list[str]) -> None:
    for uid in uids:
        account_file(settings, uid).unlink(missing_ok=True)


def save_account(settings: Settings, uid: str, account: Account) -> None:
    path = account_file(settings, uid)
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(path, json.encode(account))
    except OSError as error:
        message = f"{path} could not be written: {error.strerror}."
        raise Refusal(Code.BAD_FILE, message, path=str(path)) from None
