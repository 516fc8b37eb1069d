"""The one place where the invariants are enforced. `Book.run` calls it after every write.

- No list is removed with tasks in it: the write is refused.
- No subtask is apart from its parent, or has subtasks: it is moved.
- No step is split or doubled by accident: the tasks that did it are moved.
- No tasks wait for each other in a loop: the write is refused.
- No read-only event of a calendar is changed here: the write is refused.
- No agent of `duebook work` takes or closes a task: the write is refused.
- No agent takes its own work out of review: the write is refused.

Only what the write changed is looked at, so a fault that is already stored blocks nothing else.
"""

from duebook.book.core.command import quote_subject
from duebook.book.core.records import Calendar, Event, Task, TaskList
from duebook.book.core.transaction import Transaction, net_changes
from duebook.book.invariants.confinement import refuse_beyond_own_task
from duebook.book.invariants.families import keep_families_whole
from duebook.book.invariants.loops import refuse_new_loop
from duebook.book.invariants.read_only import refuse_read_only_changes
from duebook.book.invariants.review import refuse_escape_from_review
from duebook.book.invariants.split_steps import rejoin_steps
from duebook.common.errors import Code, Refusal
from duebook.common.text import plural


def enforce_invariants(tx: Transaction) -> None:
    """Cover what was saved since the last call."""
    saved = tx.take_unchecked()
    if events := net_changes(saved, Event):
        refuse_read_only_changes(tx, events, net_changes(saved, Calendar))
    if not any(each.kind in (Task, TaskList) for each in saved):
        return
    tasks, lists = net_changes(saved, Task), net_changes(saved, TaskList)
    if tx.caller.task:
        refuse_beyond_own_task(tx, tasks, lists)
    if keep_families_whole(tx, tasks):
        saved += tx.take_unchecked()
        tasks = net_changes(saved, Task)
    if tx.caller.agent:
        refuse_escape_from_review(tx, saved)
    for old, new in lists:
        if old and not new:
            refuse_if_holding_tasks(tx, old)
    rejoin_steps(tx, tasks, [each.steps for each in saved])
    if regrouped := tx.take_unchecked():
        tasks = net_changes([*saved, *regrouped], Task)
    refuse_new_loop(tx, tasks, lists)


def refuse_if_holding_tasks(tx: Transaction, task_list: TaskList) -> None:
    """Archived tasks do not count: whoever removes a list moves those."""
    listed = "FROM tasks WHERE list_id = ? AND NOT archived"
    ((count, done),) = tx.db.rows(
        f"SELECT count(*), count(*) FILTER (WHERE done) {listed}", task_list.id
    )
    if count:
        name = tx.visible.label(task_list)
        raise Refusal(
            Code.LIST_NOT_EMPTY,
            f"The list {quote_subject(name)} still holds {plural(count, 'task')} ({done:,} done) "
            "and was not removed. Move or remove them first.",
            subject=name,
            count=count,
        )
