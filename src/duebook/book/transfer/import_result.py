"""What an import brought in, and the words for it."""

from fnmatch import fnmatchcase
from typing import Self

from msgspec import Struct, field, structs

from duebook.book.agenda.info import Occurrence
from duebook.book.core.command import Result
from duebook.book.core.records import Task
from duebook.common.text import join_limited, plural, quote

REMARKS_SHOWN = 5
REMARK_CODES = {
    "Left out": "LEFT_OUT",
    "Left out, for having no text": "NO_TEXT",
    "Left out, for having been deleted permanently": "ERASED",
    "Left out, as it is a comment": "COMMENT",
    "Left out, as it is neither a task nor a note on one": "NOT_A_TASK",
    "Text left out, as it is under no task": "UNDER_NO_TASK",
    "Not taken as a task, though it looks like one": "NOT_TAKEN",
    "Not taken as a subtask, but kept in the description as a check": "CHECK",
    "Guessed what a mark means, as the file has no legend for it": "MARK_GUESSED",
    "Read as once a year, in the month of its start, *": "ONCE_A_YEAR",
    "Dependency left out, as it is not in the source": "LINK_NOT_IN_SOURCE",
    "Dependency left out, as it would close a loop": "LINK_LOOP",
    "Kept in the description, as it is no single date such as 2027-05-04": "BAD_DATE",
    "Left out or removed, for being cancelled": "CANCELLED",
    "Updated from the file": "UPDATED",
    "Only the first occurrence was kept": "FIRST_OCCURRENCE_ONLY",
    "Read an unknown time zone": "UNKNOWN_ZONE",
    "Left out, as it is not an issue": "NOT_A_TASK",
    "Assigned, so offered to no other agent": "ASSIGNED",
    "Cut short, as its text is over the limit": "CUT_SHORT",
    "Kept in the description, as nothing in the file says whether day *": "AMBIGUOUS_DATE",
    "Not UTF-8, so check *": "ENCODING",
    "Put off, as the status is unknown": "STATUS_HELD",
    "Taken as open, as the status is unknown": "STATUS_OPEN",
    "There may be more issues, *": "MORE_ISSUES",
    "Left out, as the file has a newer version of it": "OUTDATED",
    "Left out, for a missing or unreadable time (write it as 20270504)": "BAD_TIME",
    "Left out, as duebook does not import *": "NOT_AN_EVENT",
    "Not kept: *": "NOT_KEPT",
    "Left out, as this book is not empty": "NO_HISTORY",
    "Left out, as the file was changed after its export": "NO_HISTORY",
    "Left out, as a list was named": "NO_HISTORY",
    "Put under a second heading of its step, to keep the source's order": "SECOND_HEADING",
}
"""By reason, for a door that words it in another language. `*` stands for any words."""


class RemarkCode(Struct):
    code: str
    count: int


class Previewed(Struct):
    text: str
    list_name: str = field(name="list")
    group: str
    state: str


class Imported(Result):
    dry_run: bool = False
    restored: bool = False
    """An empty book was given a whole one, with its ids and history."""
    tasks: int = 0
    done: int = 0
    archived: int = 0
    notes: int = 0
    dependencies: int = 0
    events: int = 0
    known: int = 0
    """How many were in the book already, and were left as they are."""
    known_tasks: list[str] = []
    lists: list[str] = []
    guessed: str = ""
    """A sentence, if the source has no structure of tasks and they were guessed."""
    remarks: dict[str, list[str]] = {}
    """What did not come in as it was written: each reason, and what it concerns."""
    remark_codes: dict[str, RemarkCode] = {}
    """By reason."""
    preview: list[Previewed] = []
    """In a dry run, the first tasks."""
    event_preview: list[Occurrence] = []
    """In a dry run, the first events that would be added or updated, each at its own start."""

    def without_words(self) -> Self:
        return structs.replace(self, remarks={reason: [] for reason in self.remarks}, preview=[])

    def add_remark_codes(self) -> None:
        self.remark_codes = {
            reason: RemarkCode(code, len(subjects))
            for reason, subjects in self.remarks.items()
            for pattern, code in REMARK_CODES.items()
            if fnmatchcase(reason, pattern)
        }

    def count(self, tasks: list[Task]) -> None:
        self.tasks = len(tasks)
        self.archived = sum(task.archived for task in tasks)
        self.done = sum(task.done and not task.archived for task in tasks)
        self.dependencies = sum(len(task.after) for task in tasks)

    def remark(self, reason: str, subject: str) -> None:
        self.remarks.setdefault(reason, []).append(subject)

    def sentences(self) -> list[str]:
        lines = [self._headline()]
        if self.guessed:
            lines.append(self.guessed)
        if self.known:
            ids = join_limited(self.known_tasks, REMARKS_SHOWN)
            which = f" ({ids})" if ids else ""
            lines.append(f"Already in the book, and left unchanged: {self.known:,}{which}.")
        for reason, subjects in self.remarks.items():
            lines.append(f"{reason}: {join_limited(subjects, REMARKS_SHOWN)}.")
        return lines

    def _headline(self) -> str:
        verb, counts = "Would import" if self.dry_run else "Imported", self._counts()
        if self.restored:
            return f"{verb} the whole book, with its ids and history: {counts}."
        if not counts:
            return "Nothing new to import." if self.known else "No tasks were found to import."
        names = join_limited([quote(name) for name in self.lists], 5)
        return f"{verb} {counts} into {names}." if names else f"{verb} {counts}."

    def _counts(self) -> str:
        """`5 tasks (1 done), 2 notes`."""
        parts: list[str] = []
        if self.tasks:
            closed = {"done": self.done, "archived": self.archived}
            detail = ", ".join(f"{count:,} {word}" for word, count in closed.items() if count)
            parts.append(plural(self.tasks, "task") + (f" ({detail})" if detail else ""))
        others = {"dependency link": self.dependencies, "note": self.notes, "event": self.events}
        parts += [plural(count, noun) for noun, count in others.items() if count]
        return ", ".join(parts)
