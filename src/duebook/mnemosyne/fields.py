"""What the to-do and agenda methods share: the protocol's times, limits and outcomes."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, cast
from zoneinfo import ZoneInfo

from msgspec import Struct

from duebook.book.book import Book
from duebook.book.core.command import Command, Outcome, T
from duebook.book.core.decoding import decode
from duebook.common.caller import Caller
from duebook.common.dates import FIRST_YEAR, LAST_YEAR
from duebook.common.errors import Code
from duebook.common.text import one_line, shorten

Fields = dict[str, Any]
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EARLIEST, LATEST = (
    (datetime(year, 6, 1, tzinfo=UTC) - EPOCH).total_seconds() * 1000
    for year in (FIRST_YEAR, LAST_YEAR)
)


class Call(Struct):
    book: Book
    caller: Caller
    params: Fields

    def run(self, kind: type[Command[T]], /, **arguments: Any) -> T:
        return self.book.run(decode(kind, arguments), self.caller)

    def items(self, name: str) -> list[Any]:
        """A parameter as a list, where a single value counts as a list of one."""
        given = self.params.get(name)
        if isinstance(given, list):
            return cast(list[Any], given)
        return [given] if given else []

    def page(self, maximum: int) -> Fields:
        limit = self.params.get("limit")
        limit = int(limit) if isinstance(limit, int | float) and 1 <= limit < maximum else maximum
        return {"limit": limit, "offset": self.params.get("offset")}


Method = Callable[[Call], Fields]


def fields_of(value: object) -> Fields:
    return cast(Fields, value) if isinstance(value, dict) else {}


def without_none(**fields: Any) -> Fields:
    """Leave out the fields that are None, since the protocol has no null."""
    return {name: value for name, value in fields.items() if value is not None}


def to_iso(value: object) -> object:
    """Convert epoch milliseconds to an ISO time. The book validates any other value."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    return (EPOCH + timedelta(milliseconds=min(max(value, EARLIEST), LATEST))).isoformat()


def to_epoch(iso: str | None, zone: ZoneInfo) -> int | None:
    """Convert an ISO time to epoch milliseconds. A date means its midnight in `zone`."""
    if not iso:
        return None
    moment = datetime.fromisoformat(iso)
    return int(moment.replace(tzinfo=moment.tzinfo or zone).timestamp()) * 1000


def echo(value: object) -> str:
    """Shorten a value from the request, so that the reply can repeat it."""
    return shorten(one_line(str(value)), 120)


def outcome_fields(op: Fields, outcome: Outcome) -> Fields:
    """One entry of `results`. `op` is the operation as the book was given it."""
    names_no_field = outcome.op == "edit" and len(op) == 2  # only `op` and the id
    code = Code.NO_CHANGE if names_no_field and outcome.code == Code.BAD_ARGUMENT else outcome.code
    message = None if outcome.ok else outcome.shortened(80)
    return without_none(op=echo(op["op"]), ok=outcome.ok, error=code, message=message)
