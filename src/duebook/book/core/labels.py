"""The words that tell apart agents of one client: `on fix-login`, `in shop-2` or `#3f2a`."""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

from duebook.book.core.records import Session
from duebook.common.text import shorten

PLACE_LENGTH = 30
OF_A_RUN = re.compile(r"work-[0-9a-f]{8}-t\d+")
"""The session of an agent of `duebook work`, which its one task tells from the others."""


def _places(session: Session) -> Iterator[str]:
    if session.branch:
        yield f"on {shorten(session.branch, PLACE_LENGTH)}"
    if session.worktree:
        yield f"in {shorten(session.worktree, PLACE_LENGTH)}"


def _handles(session: Session) -> Iterator[str]:
    """Not the start of its name, which may be the same for a conversation and its subagents."""
    digits = f"{crc32(session.name.encode()):08x}"
    yield f"#{digits[:4]}"
    yield f"#{digits}"


def names_a_place(label: str) -> bool:
    """Such a label is for the eyes of that place's project alone."""
    return bool(label) and not label.startswith("#")


def without_place(session: Session) -> str:
    return next(_handles(session)) if names_a_place(session.label) else session.label


def is_accurate(session: Session) -> bool:
    """Whether it needs no label, or has one and has not left the place that this names."""
    if OF_A_RUN.fullmatch(session.name):
        return True
    return session.label in (*_places(session), *_handles(session))


def choose(session: Session, others: Sequence[Session]) -> str:
    """The first label that fits this session and none of the others."""
    taken = {label for other in others for label in (other.label, *_places(other))}
    labels = [*_places(session), *_handles(session)]
    return next((label for label in labels if label not in taken), labels[-1])
