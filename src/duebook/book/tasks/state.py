"""A task's state, and whether it is overdue. Every door gets both from here."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import date, datetime, time
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from duebook.book.core import sessions
from duebook.book.core.positions import END
from duebook.book.core.records import OPEN, Task
from duebook.book.core.steps import Step, current_step
from duebook.book.core.tables import placeholders, rows_among
from duebook.book.core.transaction import Transaction
from duebook.common.dates import SOMEDAY, stored

State = Literal["archived", "done", "review", "question", "claimed", "later", "waiting", "ready"]

FOR_A_PERSON = f"{OPEN} AND (in_review OR question <> '{{}}')"
HAS_START = f"{OPEN} AND not_before <> ''"
"""Both as their indexes spell them."""
FOR_A_PERSON_ANYWHERE = f"{FOR_A_PERSON} AND in_review IN (FALSE, TRUE)"
"""With no list to look in, SQLite needs the last part to prefer the index of just these tasks."""


class Sql(NamedTuple):
    """A condition on the table `tasks`, and the values of its parameters."""

    text: str
    values: tuple[Any, ...] = ()


class Circumstances(NamedTuple):
    """What a state depends on, besides the task's own row."""

    lapsed: tuple[int, ...]
    """The sessions whose claims do not count."""
    step_end: str
    """The position from which the list's tasks wait for an earlier step."""
    today: str
    now: str
    """Both in the stored form of a start. Empty where no task in question has one."""


def _is_unclaimed(given: Circumstances) -> Sql:
    if not given.lapsed:
        return Sql("holder IS NULL")
    return Sql(f"(holder IS NULL OR holder IN ({placeholders(given.lapsed)}))", given.lapsed)


def _has_started(given: Circumstances) -> Sql:
    if not given.now:
        return Sql("TRUE")
    by_form = "CASE WHEN length({}) > 10 THEN ? ELSE ? END"
    # Whether a day or an instant is the later depends on the zone, so a subtask has both checked.
    still_to_come = (
        "SELECT 1 FROM tasks AS either WHERE either.id IN (tasks.id, tasks.parent) "
        f"AND either.start > {by_form.format('either.start')}"
    )
    text = (
        f"not_before <= {by_form.format('not_before')} "
        f"AND (not_before = '' OR parent IS NULL OR NOT EXISTS ({still_to_come}))"
    )
    return Sql(text, (given.now, given.today) * 2)


def _waits_for_nothing(given: Circumstances) -> Sql:
    if given.step_end == END:  # a needless bound would lead the database to the wrong index
        return Sql("NOT blocked")
    return Sql("NOT blocked AND position < ?", (given.step_end,))


UNLESS: dict[State, Callable[[Circumstances], Sql]] = {
    "archived": lambda _: Sql("NOT archived"),
    "done": lambda _: Sql("NOT done"),
    "review": lambda _: Sql("NOT in_review"),
    "question": lambda _: Sql("question = '{}'"),
    "claimed": _is_unclaimed,
    "later": _has_started,
    "waiting": _waits_for_nothing,
}
"""A task is in the first of these states whose condition it fails, and `ready` if it meets all.

They say what gets a task past a state, because that is the form that the indexes can answer.
"""
INDEXED = {
    "archived": "archived",
    "done": "done",
    "review": FOR_A_PERSON,
    "question": FOR_A_PERSON,
    "later": HAS_START,
}
"""What is true of every task in a state, and leads the database to a small index."""


class States:
    """The states of visible tasks, as of now. Make a new one after a write that affects them."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._steps: dict[int, Step | None] = {}

    def current_step(self, list_id: int) -> Step | None:
        if list_id not in self._steps:
            self._steps[list_id] = current_step(self._tx, self._tx.visible.lists[list_id])
        return self._steps[list_id]

    def where(self, state: State, list_id: int, *, walk_list: bool = True) -> Sql:
        """The condition that picks a list's tasks in one state.

        Without `walk_list`, the database leaves the list's indexes aside for a narrower condition.
        """
        given = Circumstances(self._lapsed, self._step_end(list_id), *self.clock)
        return _in_state(state, list_id, given, walk_list)

    def unhindered(self, list_id: int) -> Sql:
        """The condition that no link or step holds a task of this list back."""
        return _waits_for_nothing(Circumstances((), self._step_end(list_id), "", ""))

    def any_waiting(self, list_id: int) -> bool:
        waiting = self.where("waiting", list_id)
        # Each reason to wait has an index, which saves reading a long list to find none.
        reasons = [Sql("blocked"), Sql("position >= ?", (self._step_end(list_id),))]
        conditions = (joined(" AND ", [waiting, reason]) for reason in reasons)
        return any(
            self._tx.db.rows(f"SELECT 1 FROM tasks WHERE {text} ORDER BY position LIMIT 1", *values)
            for text, values in conditions
        )

    def of(self, tasks: Sequence[Task]) -> dict[int, State]:
        """By task id."""
        step_ends = {each: self._step_end(each) for each in {task.list_id for task in tasks}}
        lapsed = self._lapsed if any(task.holder for task in tasks) else ()
        clock = self.clock if any(task.start or task.parent for task in tasks) else ("", "")
        by_step_end: defaultdict[str, list[int]] = defaultdict(list)
        for task in tasks:
            by_step_end[step_ends[task.list_id]].append(task.id)
        states: dict[int, State] = {}
        for step_end, task_ids in by_step_end.items():
            query, values = _states_query(Circumstances(lapsed, step_end, *clock))
            states.update(dict.fromkeys(task_ids, "ready"))
            states.update(rows_among(self._tx.db, query, task_ids, *values))
        return states

    def later_among(self, task_ids: Collection[int]) -> set[int]:
        query = f"SELECT id FROM tasks WHERE {HAS_START} AND id IN ({{}})"
        with_start = [task_id for (task_id,) in rows_among(self._tx.db, query, task_ids)]
        states = self.of(self._tx.among(Task, with_start))
        return {task_id for task_id, state in states.items() if state == "later"}

    @cached_property
    def clock(self) -> tuple[str, str]:
        """Today and now. Empty in a book with no start, since the zone is slow to load."""
        if not self._tx.db.rows(f"SELECT 1 FROM tasks WHERE {HAS_START} LIMIT 1"):
            return "", ""
        now = self._tx.local(self._tx.now)
        return stored(now.date()), stored(now)

    @cached_property
    def _lapsed(self) -> tuple[int, ...]:
        return tuple(session.id for session in sessions.lapsed_holders(self._tx))

    def _step_end(self, list_id: int) -> str:
        step = self.current_step(list_id)
        return step.end if step else END


@lru_cache
def _in_state(state: State, list_id: int, given: Circumstances, walk_list: bool) -> Sql:
    parts = [Sql("list_id = ?" if walk_list else "list_id + 0 = ?", (list_id,))]
    for name, condition in UNLESS.items():
        passes = condition(given)
        if name == state:
            parts.append(Sql(f"NOT ({passes.text})", passes.values))
            break
        parts.append(passes)
    if state in INDEXED:
        parts.append(Sql(INDEXED[state]))
    return joined(" AND ", parts)


@lru_cache
def _states_query(given: Circumstances) -> Sql:
    """The id and state of those tasks among `{}` that are not ready, which are usually few."""
    branches: list[Sql] = []
    for name, condition in UNLESS.items():
        passes = condition(given)
        branches.append(Sql(f"WHEN NOT ({passes.text}) THEN '{name}'", passes.values))
    case = joined(" ", branches)
    state = f"CASE {case.text} END"
    query = f"SELECT id, {state} FROM tasks WHERE {state} IS NOT NULL AND id IN ({{}})"
    return Sql(query, case.values * 2)


def joined(separator: str, parts: list[Sql]) -> Sql:
    values = tuple(value for part in parts for value in part.values)
    return Sql(separator.join(part.text for part in parts), values)


def begins_at(tx: Transaction, start: str) -> str:
    """A stored start as a stored instant, by which days and instants can be compared."""
    if "T" in start or start == SOMEDAY:
        return start
    return stored(datetime.combine(date.fromisoformat(start), time(), tx.zone))


def is_overdue(task: Task, tx: Transaction) -> bool:
    return task.due is not None and task.is_open and has_passed(task.due, tx.local(tx.now))


def has_passed(due: str, now: datetime) -> bool:
    """Whether a stored due date is over: an instant at that instant, and a day at its end."""
    return due < stored(now if "T" in due else now.date())
