"""A list as `duebook work` sees it: its open tasks, and which are not as it showed them."""

from msgspec import Struct, field, json

from duebook.book.core.command import Command, Result
from duebook.book.core.records import OPEN, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.info import TaskInfo, describe_tasks
from duebook.book.tasks.work.next_task import URGENCY
from duebook.book.tasks.work.spans import read_spans
from duebook.common.caller import OWNER

SHOWN = {"text", "description", "assignee", "list_id", "parent"}
"""The fields that say what would be run."""
BY_HAND = ("edited", "moved", "reverted")
"""An import is in the person's name too, but has other actions."""


class Awaited(Struct, frozen=True):
    """A done task whose commits no run on this list and machine has merged."""

    id: str
    uid: str
    commit: str
    began: int


class WorkPlan(Result):
    name: str
    key: str
    uid: str
    review: bool
    as_of: int
    """The latest revision."""
    tasks: list[TaskInfo]
    """In the order in which `next` gives them."""
    closed: list[TaskInfo]
    unshown: set[str]
    """Those of `tasks` that have since arrived, or been changed by anyone but the person."""
    done_elsewhere: dict[str, list[Awaited]]
    """By task: those that it waited for, and that were run in another book or another list."""


class GetWorkPlan(Command[WorkPlan]):
    list_name: str = field(name="list")
    shown_at: int | None = None
    """The revision as of which the person saw the list."""
    run: str = ""
    """How the names of the sessions of this run's agents begin."""
    only: str | None = None
    """The uid of the one task to give, in full."""
    closed_among: set[str] = set()
    """The uids of the closed tasks to give."""

    def apply(self, tx: Transaction) -> WorkPlan:
        chosen = tx.visible.require_list(self.list_name)
        if self.only:
            tasks = tx.find(Task, f"uid = ? AND list_id + 0 = ? AND {OPEN}", self.only, chosen.id)
        else:
            tasks = tx.find(Task, f"list_id = ? AND {OPEN} ORDER BY {URGENCY}, position", chosen.id)
        named = tx.among(Task, self.closed_among, "uid")
        closed = [task for task in named if task.list_id == chosen.id and not task.is_open]
        changed = self._changed_by_others(tx)
        return WorkPlan(
            tx.visible.label(chosen),
            chosen.public_id,
            chosen.uid,
            chosen.review,
            tx.latest_revision(),
            describe_tasks(tx, tasks, full=bool(self.only)),
            describe_tasks(tx, closed),
            {task.public_id for task in tasks if {task.id, task.parent} & changed},
            {} if self.only else _done_elsewhere(tx, chosen.id, chosen.steps_in_order, tasks),
        )

    def _changed_by_others(self, tx: Transaction) -> set[int]:
        """The person may edit what was shown. The run's agents may reword and split their tasks."""
        if self.shown_at is None:
            return set()
        query = (
            'SELECT record_id, action, "old", "new", who, agent, session '
            "FROM revisions CROSS JOIN changes "
            "WHERE revision = revisions.id AND revisions.id > ? AND kind = 'tasks'"
        )
        changed: set[int] = set()
        for task_id, action, old, new, who, agent, session in tx.db.rows(query, self.shown_at):
            is_own = who == OWNER and (session or "").startswith(self.run)
            before, after = json.decode(old or "{}"), json.decode(new or "{}")
            fields = SHOWN & {*before, *after}
            if who == OWNER and not agent and action in BY_HAND:
                fields &= {"list_id"}
            if old is None:
                is_shown = is_own and after.get("parent")
            elif is_own:
                is_shown = fields <= {"text", "description"} and not before.get("archived")
            else:
                is_shown = not (fields or before.get("done") or before.get("archived"))
            if not is_shown:
                changed.add(task_id)
        return changed


def _done_elsewhere(
    tx: Transaction, list_id: int, has_steps: bool, tasks: list[Task]
) -> dict[str, list[Awaited]]:
    """Evidence that came from another book has no host."""
    done = tx.find(Task, "list_id = ? AND done AND evidence LIKE ?", list_id, '%"host":""%')
    by_id = {task.id: task for task in tasks}
    linked = tx.among(Task, {other for task in tasks for other in task.after} - by_id.keys())
    done += [other for other in linked if other.done and other.list_id != list_id]
    found: dict[str, list[Awaited]] = {}
    for other in done:
        if not (made := [span for span in read_spans(other.evidence).spans if span.has_commits]):
            continue
        last, is_in_list = made[-1], other.list_id == list_id
        if last.host and (is_in_list or not (last.branch or "").startswith("duebook/task/")):
            continue
        awaited = Awaited(other.public_id, other.uid, last.end or "", last.began or 0)
        for task in tasks:
            top = by_id.get(task.parent or 0, task)
            is_earlier = is_in_list and other.group != top.group and other.position < top.position
            is_linked = other.parent == task.id or other.id in (*task.after, *top.after)
            if is_linked or (has_steps and is_earlier):
                found.setdefault(task.public_id, []).append(awaited)
    return found
