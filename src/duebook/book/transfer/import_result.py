"""What an import brought in, and the words for it."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Literal, Self, get_args

from msgspec import Struct, field, structs

from duebook.book.agenda.info import Occurrence
from duebook.book.core.command import Result
from duebook.book.core.records import Task
from duebook.book.transfer.reasons import GUESS_CODES, REMARK_CODES
from duebook.common.text import join_limited, one_line, plural, quote, shorten

Outcome = Literal["conflict", "updated", "kept"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)

PREVIEW_LIMIT = 200
REMARKS_SHOWN = 5
DIFFERENCES_SHOWN = 20
VALUE_LENGTH = 300


class RemarkCode(Struct):
    code: str
    count: int


class Previewed(Struct):
    text: str
    list_name: str = field(name="list")
    group: str
    state: str
    is_subtask: bool = False


class Difference(Struct):
    """A task, event, list or decision that was not as the source has it."""

    outcome: Outcome
    id: str
    text: str
    fields: list[str]
    theirs: str = ""
    """In a conflict, what the source has."""

    def in_words(self, length: int = 60) -> str:
        theirs = f"; there: {quote(self.theirs, length)}" if self.theirs else ""
        return f"{self.id} {quote(self.text, 40)} ({', '.join(self.fields)}{theirs})"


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
    updated: int = 0
    """How many took a change from the source."""
    kept: int = 0
    """How many differ from the source for having been changed here."""
    conflicts: int = 0
    """How many were changed on both sides, differently. The book's value stays."""
    differences: list[Difference] = []
    """What those three counts stand for."""
    decisions: int = 0
    removed: int = 0
    """The events that were taken off the agenda, for being cancelled."""
    lists: list[str] = []
    guessed: str = ""
    """A sentence, if the source has no structure of tasks and they were guessed."""
    guessed_code: str = ""
    remarks: dict[str, list[str]] = {}
    """What did not come in as it was written: each reason, and what it concerns."""
    remark_codes: dict[str, RemarkCode] = {}
    """By reason."""
    preview: list[Previewed] = []
    """In a dry run, the first tasks."""
    event_preview: list[Occurrence] = []
    """In a dry run, the first events that would be added or updated, each at its own start."""

    def without_words(self) -> Self:
        remarks: dict[str, list[str]] = {reason: [] for reason in self.remarks}
        return structs.replace(self, remarks=remarks, preview=[], differences=[])

    def add_remark_codes(self) -> None:
        self.remark_codes = {
            reason: RemarkCode(code, len(subjects))
            for reason, subjects in self.remarks.items()
            for pattern, code in REMARK_CODES.items()
            if fnmatchcase(reason, pattern)
        }
        for pattern, code in GUESS_CODES.items():
            if fnmatchcase(self.guessed, pattern):
                self.guessed_code = code

    def count(self, tasks: list[Task]) -> None:
        self.tasks = len(tasks)
        self.archived = sum(task.archived for task in tasks)
        self.done = sum(task.done and not task.archived for task in tasks)
        self.dependencies = sum(len(task.after) for task in tasks)

    def remark(self, reason: str, subject: str) -> None:
        self.remarks.setdefault(reason, []).append(subject)

    def note_merge(
        self,
        record_id: str,
        title: str,
        taken: list[str],
        kept: list[str],
        conflicts: dict[str, str],
    ) -> None:
        """Count what became of a record. `conflicts` has the source's value of each field."""
        name = (record_id, title)
        if taken:
            self.updated += 1
            self.differences.append(Difference("updated", *name, taken))
        if kept:
            self.kept += 1
            self.differences.append(Difference("kept", *name, kept))
        if conflicts:
            self.conflicts += 1
            theirs = shorten("; ".join(map(one_line, conflicts.values())), VALUE_LENGTH)
            self.differences.append(Difference("conflict", *name, list(conflicts), theirs))

    def sentences(self) -> list[str]:
        lines = [self._headline()]
        if self.guessed:
            lines.append(self.guessed)
        lines += self._differences_in_words()
        if self.known:
            ids = join_limited(self.known_tasks, REMARKS_SHOWN)
            which = f" ({ids})" if ids else ""
            lines.append(f"Already in the book, and left unchanged: {self.known:,}{which}.")
        for reason, subjects in self.remarks.items():
            lines.append(f"{reason}: {join_limited(subjects, REMARKS_SHOWN)}.")
        return lines

    def differences_in(self, outcome: Outcome) -> list[Difference]:
        return [each for each in self.differences if each.outcome == outcome]

    def _differences_in_words(self) -> Iterator[str]:
        headings = {
            "conflict": "In conflict, so left as it is here",
            "updated": "Would update" if self.dry_run else "Updated",
            "kept": "Changed here, and kept",
        }
        for outcome in OUTCOMES:
            found = self.differences_in(outcome)
            shown = found[: REMARKS_SHOWN if outcome == "kept" else DIFFERENCES_SHOWN]
            if found:
                yield f"{headings[outcome]}:"
                yield from (f"  {each.in_words()}" for each in shown)
            if len(found) > len(shown):
                yield f"  and {len(found) - len(shown):,} more"
            if outcome == "conflict" and any(each.id.startswith(Task.prefix) for each in found):
                yield "  What the source has is kept in a note on each task."

    def _headline(self) -> str:
        verb, counts = "Would import" if self.dry_run else "Imported", self._counts()
        if self.restored:
            return f"{verb} the whole book, with its ids and history: {counts}."
        merged = self._merged_counts()
        if counts:
            names = join_limited([quote(name) for name in self.lists], 5)
            return (
                f"{verb} {counts} into {names}. {merged}" if names else f"{verb} {counts}. {merged}"
            ).rstrip()
        return merged or (
            "Nothing new to import." if self.known else "No tasks were found to import."
        )

    def _merged_counts(self) -> str:
        """`3 updated, 1 in conflict.`"""
        counts = {
            "to update" if self.dry_run else "updated": self.updated,
            "to remove" if self.dry_run else "removed": self.removed,
            "in conflict": self.conflicts,
        }
        parts = [f"{count:,} {words}" for words, count in counts.items() if count]
        return f"{', '.join(parts)}." if parts else ""

    def _counts(self) -> str:
        """`5 tasks (1 done), 2 notes`."""
        parts: list[str] = []
        if self.tasks:
            closed = {"done": self.done, "archived": self.archived}
            detail = ", ".join(f"{count:,} {word}" for word, count in closed.items() if count)
            parts.append(plural(self.tasks, "task") + (f" ({detail})" if detail else ""))
        others = {"dependency link": self.dependencies, "note": self.notes, "event": self.events}
        others["decision"] = self.decisions
        parts += [plural(count, noun) for noun, count in others.items() if count]
        return ", ".join(parts)
