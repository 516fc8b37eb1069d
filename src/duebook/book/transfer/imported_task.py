"""Tasks as they stand in a file, before the book takes them in. Every format yields these."""

import re
from collections.abc import Generator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, cast

from msgspec import Struct, field

from duebook.book.core.tables import to_json
from duebook.book.tasks.fields import TaskFields
from duebook.common.errors import Refusal
from duebook.common.text import quote


class ImportedNote(Struct, omit_defaults=True):
    text: str
    author: str | None = None
    at: str | None = None
    kind: str = ""
    uid: str = ""


class ImportedQuestion(Struct, omit_defaults=True):
    text: str
    options: list[str] = []
    author: str | None = None
    at: str | None = None


class ImportedTask(TaskFields, omit_defaults=True):
    """Nothing in it is cleaned or checked yet. Dates are in any form that people may type."""

    where: str = ""
    """Its place in the source, for messages: `line 12`."""
    key: str = ""
    """What `parent`, `after` and `found_in` call it."""
    source_id: str = ""
    """Its own id within its source, such as `T012`, `1.2` or `#7`."""
    identity: str = ""
    """What its task's uid is derived from, so a reader never changes it. By default, its step and
    text."""
    uid: str = ""
    """Instead of `identity`: an id that means this item in any file, such as a UUID or a URL."""
    list_name: str | None = field(name="list", default=None)
    done: bool = False
    archived: bool = False
    created_at: str | None = None
    done_at: str | None = None
    done_by: str | None = None
    summary: str = ""
    in_review: bool = False
    question: ImportedQuestion | None = None
    archive_reason: str = ""
    found_in: str | None = None
    returned: bool = False
    series: str | None = None
    evidence: dict[str, Any] | None = None
    notes: list[ImportedNote] = []
    edits: dict[str, list[str]] | None = None
    """From another book: by field, the marks of the edits that made its value."""
    extra: dict[str, Any] = {}
    """The fields that duebook lacks. They go into the description."""

    @property
    def is_open(self) -> bool:
        return not (self.done or self.archived)


def name_of(entry: ImportedTask) -> str:
    return f"{quote(entry.text, 40)} ({entry.where})"


def valid_uid(given: str) -> str:
    """Empty unless it has the form of the book's own uids."""
    return given if given and re.fullmatch(r"[0-9a-f]{32}", given) else ""


def naming(subject: ImportedTask | str, refusal: Refusal) -> Refusal:
    name = subject if isinstance(subject, str) else name_of(subject)
    return Refusal(refusal.code, f"{name}: {refusal}", **refusal.details)


@contextmanager
def about(subject: ImportedTask | str) -> Generator[None]:
    """Say which part of the source a refusal concerns."""
    try:
        yield
    except Refusal as refusal:
        raise naming(subject, refusal) from None


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, cast(list[Any], value)))
    return to_json(cast(object, value)) if isinstance(value, dict) else str(value).strip()


@lru_cache
def _label(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).strip().capitalize()


def describe(description: str, extra: dict[str, Any]) -> str:
    """The description, then a line for each field that duebook lacks: `Test strategy: …`."""
    parts = [description.rstrip()] if description.strip() else []
    for name, value in extra.items():
        if value is not None and (words := _in_words(value)):
            label = _label(name)
            parts.append(f"{label}:\n{words}" if "\n" in words else f"{label}: {words}")
    return "\n\n".join(parts)
