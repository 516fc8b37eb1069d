"""Today: the open tasks of all lists that are overdue, due, claimed or pinned, and not later."""

from datetime import datetime, time, timedelta
from itertools import groupby

from duebook.book.board.sections import Section, Sections, infos_by_id, page_of
from duebook.book.core.command import Command, needs
from duebook.book.core.records import OPEN, Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.state import States, has_passed
from duebook.book.tasks.work.next_task import URGENT
from duebook.common.caller import TODO_READ
from duebook.common.dates import stored


def today_ids(tx: Transaction) -> dict[int, str]:
    """Today's tasks in order, each with the first section that it belongs to."""
    now = tx.local(tx.now)
    due = _due_by_tonight(tx, now)
    sections = {
        "overdue": [task_id for task_id, when in due if has_passed(when, now)],
        "due": [task_id for task_id, _ in due],
        "claimed": _claimed(tx),
        "pinned": _pinned(tx),
    }
    later = States(tx).later_among({*sections["due"], *sections["pinned"]})
    found: dict[int, str] = {}
    for name, task_ids in sections.items():
        for task_id in task_ids:
            if task_id not in later:
                found.setdefault(task_id, name)
    return found


def _due_by_tonight(tx: Transaction, now: datetime) -> list[tuple[int, str]]:
    tomorrow = now.date() + timedelta(1)
    rows = tx.db.rows(
        f"SELECT id, list_id, due FROM tasks WHERE {OPEN} AND due IS NOT NULL "
        "AND due < CASE WHEN length(due) = 10 THEN ? ELSE ? END ORDER BY due, id",
        *(stored(tomorrow), stored(datetime.combine(tomorrow, time(), tx.zone))),
    )
    return [(task_id, due) for task_id, list_id, due in rows if list_id in tx.visible.lists]


def _claimed(tx: Transaction) -> list[int]:
    held = tx.find(Task, "holder IS NOT NULL ORDER BY holder, id")
    held = [task for task in held if task.list_id in tx.visible.lists]
    states = States(tx).of(held)
    return [task.id for task in held if states[task.id] == "claimed"]


def _pinned(tx: Transaction) -> list[int]:
    # The redundant part lets the index of urgent tasks answer, which `+ 0` keeps the database on.
    lists = tx.visible.lists
    rows = tx.db.rows(
        f"SELECT id FROM tasks WHERE list_id IN ({placeholders(lists)}) AND {OPEN} AND pinned "
        f"AND {URGENT} ORDER BY list_id + 0, position",
        *lists,
    )
    return [task_id for (task_id,) in rows]


class GetToday(Command[Sections]):
    access = needs(TODO_READ)

    limit: int = 100

    def apply(self, tx: Transaction) -> Sections:
        section_of = today_ids(tx)
        ids = list(section_of)[: self.limit]
        by_id = infos_by_id(tx, ids, States(tx))
        sections = [
            Section(name, [by_id[task_id] for task_id in run])
            for name, run in groupby(ids, section_of.__getitem__)
        ]
        return page_of(tx, sections, more=len(section_of) > self.limit)
