"""The filter of a list's view, and the tags and assignees that it can name."""

from msgspec import Struct, field, json

from duebook.book.core.command import Command, Result, needs
from duebook.book.core.records import Task
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import task_number
from duebook.book.tasks.filters import narrowing, tags_where
from duebook.book.tasks.state import Sql, State, States, joined
from duebook.common.caller import TODO_READ
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key

SMALL_PART = 20
"""Up to one in this many of the book's tasks are read for their tags."""


class ListFilter(Struct, frozen=True):
    tags: list[str] = []
    state: State | None = None
    assignee: str | None = None
    first: str | None = None
    """Only this task, and those that were added after it."""

    def condition(self, tx: Transaction, states: States, list_id: int) -> Sql:
        """A name that no task has matches nothing, since an open view outlives its last task."""
        try:
            parts = [narrowing(tx, self.tags, self.assignee).condition]
        except Refusal as refusal:
            if refusal.code != Code.NO_SUCH_LABEL:
                raise
            return Sql("FALSE")
        if self.state:
            parts.append(states.where(self.state, list_id))
        if self.first:
            parts.append(Sql("id >= ?", (task_number(self.first) or 0,)))
        return joined(" AND ", parts)


class Labels(Result):
    tags: list[str]
    assignees: list[str]


class ListLabels(Command[Labels]):
    """The tags and assignees of the tasks outside the archive, in one list or in all."""

    access = needs(TODO_READ)

    list_name: str | None = field(name="list", default=None)

    def apply(self, tx: Transaction) -> Labels:
        visible = tx.visible
        lists = [visible.require_list(self.list_name)] if self.list_name else visible.lists.values()
        ids = tuple(each.id for each in lists)
        in_view = Sql(f"NOT archived AND list_id IN ({placeholders(ids)})", ids)
        size = sum(each.open_count + each.done_count for each in lists)
        is_small_part = size * SMALL_PART <= tx.last_id(Task)
        tags = _read_tags(tx, in_view) if is_small_part else tags_where(tx, in_view)
        return Labels(_distinct(tags), _distinct(_assignees(tx, in_view)))


def _read_tags(tx: Transaction, in_view: Sql) -> list[str]:
    rows = tx.db.rows(f"SELECT DISTINCT tags FROM tasks WHERE {in_view.text}", *in_view.values)
    return [tag for (tags,) in rows for tag in json.decode(tags, type=list[str])]


def _assignees(tx: Transaction, in_view: Sql) -> list[str]:
    """One spelling of each. Only that task is read: the index has the rest."""
    assigned = "FROM tasks WHERE assignee_key <> ''"
    first = (
        f"SELECT assignee {assigned} AND assignee_key = each_key.name AND {in_view.text} "
        "ORDER BY list_id, id LIMIT 1"
    )
    keys = f"SELECT DISTINCT assignee_key AS name {assigned}"
    rows = tx.db.rows(f"SELECT ({first}) FROM ({keys}) AS each_key", *in_view.values)
    return [name for (name,) in rows if name]


def _distinct(names: list[str]) -> list[str]:
    by_key = {name_key(name): name for name in sorted(names)}
    return [by_key[key] for key in sorted(by_key)]
