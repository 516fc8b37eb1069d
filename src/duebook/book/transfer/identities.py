"""What an entry of an import is known by. Stored uids and links depend on all of it."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256

from msgspec import Struct

from duebook.book.core.records import Link, Task
from duebook.book.transfer.drafts import Draft
from duebook.book.transfer.imported_links import Outline
from duebook.book.transfer.imported_task import ImportedTask, valid_uid
from duebook.common.text import one_line, shorten

ID_LENGTH = 100


def digest(*parts: object) -> str:
    """Stored uids are made with this, so it must never change."""
    return sha256(repr(parts).encode()).hexdigest()[:32]


def key_of(source_id: str) -> str:
    return source_id and digest(source_id)[:16]


class Found(Struct, gc=False):
    identity: str
    uid: str
    """As derived from the entry. For a new task, one that is free."""
    key: str
    has_uid: bool
    item_id: str = ""
    task: Task | None = None
    link: Link | None = None
    is_gone: bool = False
    """Its task was deleted permanently, or moved to another project."""
    is_elsewhere: bool = False
    """It is gone, and its task is known to be another project's."""
    is_twin: bool = False
    """Its task was found by its words, as one that this book has exported."""

    @property
    def was_exported(self) -> bool:
        return self.is_twin or bool(self.link and self.link.item.get("exported"))

    @property
    def is_new(self) -> bool:
        return not (self.task or self.is_gone)

    @property
    def is_erased(self) -> bool:
        """The link of such a task has no words."""
        has_words = self.link and "text" in self.link.base
        return self.is_gone and not (has_words or self.is_elsewhere)


def identities(outline: Outline, drafts: dict[int, Draft]) -> Iterator[tuple[int, Found]]:
    """Entries that are alike are numbered, in the source's order."""
    seen: Counter[str] = Counter()
    for place in sorted(drafts):
        entry = outline.entries[place]
        identity = uid = _identity_of(entry)
        seen[identity] += 1
        if seen[identity] > 1:
            uid = digest(identity, seen[identity])
        if entry.uid:
            yield place, Found(identity, uid, uid, has_uid=True)
        else:
            item_id = entry.source_id and shorten(one_line(entry.source_id), ID_LENGTH)
            yield place, Found(identity, uid, key_of(item_id), False, item_id)


def _identity_of(entry: ImportedTask) -> str:
    return valid_uid(entry.uid) or digest(entry.uid or entry.identity or (entry.group, entry.text))
