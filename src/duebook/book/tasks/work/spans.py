"""The stretches of work on a task: in which checkout, and from which commit to which."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct, ValidationError, convert, json, to_builtins

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.state import FOR_A_PERSON_ANYWHERE
from duebook.common.caller import TODO_READ
from duebook.common.errors import Refusal

SPANS_KEPT = 20
NEIGHBOURS_READ = 200


class Span(Struct, omit_defaults=True, kw_only=True):
    """From a claim to its end. A commit is None where it could not be read."""

    host: str
    git_dir: str
    """The checkout's own. Like `host`, it is shown to nobody but the owner."""
    is_named: bool = False
    """The call gave this folder as its `project`."""
    began: int | None = None
    """None for a completion with no claim."""
    start: str | None = None
    began_on: str | None = None
    reflog: int | None = None
    """The length of HEAD's reflog when it was last read in this checkout."""
    ended: int | None = None
    end: str | None = None
    branch: str | None = None
    made: list[str] | None = None
    """The start of the id of each commit that was made in the checkout. None if that is unknown."""

    @property
    def has_moved(self) -> bool:
        return None not in (self.start, self.end) and self.start != self.end

    @property
    def has_commits(self) -> bool:
        return self.has_moved and self.made != []


class Spans(Struct, omit_defaults=True):
    """What `Task.evidence` holds."""

    spans: list[Span] = []
    dropped: int = 0
    """How many earlier ones were not kept."""

    def stored(self) -> dict[str, Any]:
        """Of the earlier spans, those that hold nothing are left out."""
        *earlier, last = self.spans
        spans = [*(span for span in earlier if span.has_moved), last]
        dropped = self.dropped + max(0, len(spans) - SPANS_KEPT)
        return to_builtins(Spans(spans[-SPANS_KEPT:], dropped))


def read_spans(evidence: dict[str, Any]) -> Spans:
    try:
        return convert(evidence, Spans) if evidence else Spans()
    except ValidationError:  # it must never keep a task from being claimed or completed
        return Spans()


class Work(Struct):
    """What the book knows of one task's commits."""

    task: str
    noted: Spans
    branch: str | None
    is_held: bool
    is_finished: bool
    """It is done, or in review."""
    project_folder: str | None


class NotedWork(Result):
    """It holds this machine's paths, so no door gives it out."""

    now: int
    work: list[Work]
    neighbours: dict[str, list[Span]]
    """By id, the tasks that may have been worked on at the same time as those."""


class GetNotedWork(Command[NotedWork]):
    access = needs(TODO_READ)
    renews_session = False

    tasks: list[str]
    skips_missing: bool = False
    """For ids that an earlier read gave, whose tasks may have gone since."""

    def apply(self, tx: Transaction) -> NotedWork:
        work: list[Work] = []
        for task_id in self.tasks:
            try:
                work.append(_work(tx, tx.visible.require_task(task_id)))
            except Refusal:
                if not self.skips_missing:
                    raise
        starts = [span.began for each in work for span in each.noted.spans if span.began]
        neighbours = _neighbours(tx, min(starts), NEIGHBOURS_READ + len(work)) if starts else ()
        return NotedWork(tx.now, work, dict(neighbours))


def _work(tx: Transaction, task: Task) -> Work:
    project = tx.visible.projects.by_id.get(tx.project_of(task) or 0)
    return Work(
        task.public_id,
        read_spans(task.evidence),
        task.branch,
        is_held=task.holder is not None,
        is_finished=task.done or task.in_review,
        project_folder=project and project.folder,
    )


def _neighbours(tx: Transaction, since: int, limit: int) -> Iterable[tuple[str, list[Span]]]:
    """The tasks that are held or have a question, and each list's first finished after `since`."""
    select = "SELECT id, list_id, evidence FROM tasks WHERE evidence <> '{}' AND"
    rows = tx.db.rows(f"{select} holder IS NOT NULL")
    rows += tx.db.rows(f"{select} {FOR_A_PERSON_ANYWHERE}")
    finished = f"{select} list_id = ? AND done_at >= ? ORDER BY done_at LIMIT ?"
    lists = tx.visible.lists
    for each in lists.values():
        if each.touched_at >= since:
            rows += tx.db.rows(finished, each.id, since, limit)
    for task_id, list_id, evidence in sorted(rows):
        if list_id in lists:
            yield f"{Task.prefix}{task_id}", read_spans(json.decode(evidence)).spans
