"""Authors and assignees as other books know them.

A book calls its own person `owner` and `me`, and that person's agents by their client alone.
Elsewhere those are `Ada` and `Claude Code (Ada)`.
"""

import re
from collections.abc import Callable, Collection, Iterable

from msgspec import Struct

from duebook.book.core.records import Task
from duebook.book.tasks.fields import NOBODY, THE_PERSON
from duebook.book.transfer.imported_task import ImportedTask
from duebook.common.caller import OWNER, SYNC
from duebook.common.text import one_line, shorten, word_key

NAME_LENGTH, PERSON_LENGTH = 80, 40
CLIENTS = ("Claude Code", "Claude Desktop", "Codex", "Cursor", "Gemini CLI", "opencode")
"""These are agents in any book, whether or not it has met them."""
NOT_PEOPLE = {OWNER, THE_PERSON, NOBODY, SYNC.who, "claude", "gemini", *map(word_key, CLIENTS)}
"""As an author or an assignee these mean someone else, yet they are login names and git's too."""
FOREIGN = " (elsewhere)"
"""After a name from outside that would otherwise pass for this book's person or agent."""


def name_in(given: str | None) -> str:
    return shorten(one_line(given or ""), NAME_LENGTH)


class Identity(Struct, frozen=True):
    name: str
    machine: str


def as_a_person(name: str) -> str:
    name = shorten(one_line(name), PERSON_LENGTH) or "someone"
    return f"{name} (person)" if word_key(name) in NOT_PEOPLE else name


class Naming:
    """Translates between one book's own words for its person and agents, and everybody's."""

    def __init__(
        self, name: str, clients: Iterable[str] = (), former: Collection[str] = ()
    ) -> None:
        self.name = as_a_person(name)
        self._own = {self.name, *former}
        self._own_keys = set(map(word_key, self._own))
        either = "|".join(map(re.escape, {*CLIENTS, *clients}))
        # A worktree's label is left out of the name, since it is a folder's.
        self._agent = re.compile(rf"(?P<name>(?:{either})(?: on \S+| #[0-9a-f]+)?)(?: in .+)?")

    def sent_author(self, author: str) -> str:
        if author == OWNER:
            return self.name
        if author.endswith(FOREIGN) and self._is_ours(bare := author.removesuffix(FOREIGN)):
            return bare
        if agent := self._agent.fullmatch(author):
            whose = f" ({self.name})"
            return shorten(agent["name"], max(1, NAME_LENGTH - len(whose))) + whose
        return author

    def received_author(self, author: str, ours: str | None = None) -> str:
        """`ours` is the value that this book has. It stays if it would be sent as `author`."""
        if ours and self.sent_author(ours) == author:
            return ours
        author = one_line(author)
        if author in self._own:
            return OWNER
        for name in self._own:
            agent = author.removesuffix(f" ({name})")
            if agent != author and self._agent.fullmatch(agent):
                return agent
        return author + FOREIGN if self._is_ours(author) else author

    def sent_assignee(self, assignee: str) -> str:
        if assignee == THE_PERSON + FOREIGN:
            return THE_PERSON
        return self.name if word_key(assignee) == THE_PERSON else assignee

    def received_assignee(self, assignee: str, ours: str | None = None) -> str:
        if ours and self.sent_assignee(ours) == assignee:
            return ours
        if word_key(assignee) == THE_PERSON:
            return THE_PERSON + FOREIGN
        return THE_PERSON if word_key(assignee) in self._own_keys else assignee

    def send(self, entry: ImportedTask) -> None:
        entry.assignee = entry.assignee and self.sent_assignee(entry.assignee)
        _rename_authors(entry, None, lambda author, _: self.sent_author(author))

    def receive(self, entry: ImportedTask, ours: Task | None = None) -> None:
        if entry.assignee:
            entry.assignee = self.received_assignee(entry.assignee, ours and ours.assignee)
        _rename_authors(entry, ours, self.received_author)

    def _is_ours(self, author: str) -> bool:
        return author == OWNER or bool(self._agent.fullmatch(author))


def _rename_authors(
    entry: ImportedTask, ours: Task | None, rename: Callable[[str, str | None], str]
) -> None:
    entry.done_by = entry.done_by and rename(entry.done_by, ours and ours.done_by)
    if (asked := entry.question) and asked.author:
        asked.author = rename(asked.author, ours and ours.question.get("author"))
    for note in entry.notes:
        note.author = note.author and rename(note.author, None)
