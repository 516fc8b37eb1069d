"""Writing a session's checklist, or taking over another's."""

from msgspec import json

from duebook.book.agents.checklist_checks import invalid, todo_key, validated
from duebook.book.agents.checklists import Todo
from duebook.book.core import sessions
from duebook.book.core.command import Result, Write, check_size, needs
from duebook.book.core.records import Checklist, ChecklistItem, Session, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.news.pending import inherit_news
from duebook.book.tasks.work import claims, handover
from duebook.common.caller import TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, quote

ACTIONS = {"completed": "completed", "in_progress": "started", "pending": "reopened"}
"""By an item's new status, the word that the log uses for the change."""


class TodosWritten(Result):
    todos: list[Todo]
    dropped: list[Todo]
    """Unfinished items that this write removed or overwrote."""
    all_completed: bool
    """Every item is done, so the checklist was cleared."""
    task: str | None
    """The claimed task that the checklist belongs to."""
    resumed: list[str] | None
    """After a take-over: the claims that came with it."""


class WriteChecklist(Write[TodosWritten]):
    access = needs(TODO_READ, TODO_WRITE)  # the reply shows stored items
    example = '{"todos": [{"id": "1", "content": "Lint", "priority": "high", "status": "pending"}]}'

    todos: list[Todo] | None = None
    merge: bool = False
    resume: str | None = None
    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def apply(self, tx: Transaction) -> TodosWritten:
        if self.todos is None and not self.resume:
            raise invalid(f"todos is missing. A valid call: {self.example}")
        check_size(self.todos or [], "checklist items")
        resumed = _resume(tx, self.resume) if self.resume else None
        given = self.todos or []
        merging = self.merge or self.todos is None
        checklist = handover.own_checklist(tx)
        old_items = handover.items_of(tx, checklist)
        old_todos = [item.whole() for item in old_items]

        if merging:
            todos, dropped = validated(given, old_todos, merging=True), []
        else:
            todos = validated(given, [], merging=False)
            dropped = _dropped(old_todos, todos)

        task = None
        if todos or old_items:
            checklist = _save(tx, checklist, old_items, todos, merging=merging)
            task = f"t{checklist.task_id}" if checklist.task_id else None

        nothing_to_merge = merging and not todos
        has_unfinished = any(todo["status"] != "completed" for todo in todos)
        all_completed = not (nothing_to_merge or has_unfinished or dropped)
        if all_completed:
            tx.delete("cleared", handover.items_of(tx, checklist))
            todos = []
        return TodosWritten(todos, dropped, all_completed, task, resumed)


def _save(
    tx: Transaction,
    checklist: Checklist | None,
    old_items: list[ChecklistItem],
    todos: list[Todo],
    *,
    merging: bool,
) -> Checklist:
    """Store `todos` as the caller's checklist, in its project and on the task that it holds."""
    if not (checklist and _goes_on_with_free_task(tx, checklist, old_items, todos)):
        checklist = _attach_to_claim(tx, checklist, is_new=not (merging and old_items))
    project_id = tx.visible.project_id
    if checklist.project_id != project_id and old_items:
        if not merging:
            # Deleted before the checklist moves, so that their history stays in the old project.
            tx.delete("dropped", old_items)
            old_items = []
        elif [item.fields for item in old_items] == list(map(_without_status, todos)):
            project_id = checklist.project_id
        else:
            project_id = None  # it has words from two places, which neither's tokens may read
    checklist = tx.update("tied", checklist, project_id=project_id)
    _store_items(tx, checklist, old_items, todos)
    return checklist


def _without_status(todo: Todo) -> Todo:
    return {name: value for name, value in todo.items() if name != "status"}


def _dropped(before: list[Todo], after: list[Todo]) -> list[Todo]:
    """The unfinished items of `before` that `after` lacks."""
    # A new plan tends to use the ids 1, 2, 3 again, so an id alone does not keep an item.
    contents = {todo["content"].strip() for todo in after}
    unfinished = (todo for todo in before if todo["status"] != "completed")
    return [todo for todo in unfinished if todo["content"].strip() not in contents]


def _goes_on_with_free_task(
    tx: Transaction, checklist: Checklist, old_items: list[ChecklistItem], todos: list[Todo]
) -> bool:
    """Whether a write only ticks the items of a task that nobody holds, which should show them."""
    task = tx.get(Task, checklist.task_id)
    if task is None or task.holder or task.done:
        return False
    is_ticking = [item.fields for item in old_items] == list(map(_without_status, todos))
    return is_ticking and not claims.held_by(tx, tx.session)


def _attach_to_claim(tx: Transaction, checklist: Checklist | None, *, is_new: bool) -> Checklist:
    """The caller's checklist, created if need be, and attached to a task that the caller holds."""
    session = sessions.ensure_session(tx)
    if checklist is None:
        checklist = Checklist(tx.new_id(Checklist), tx.visible.project_id, session.id)
        tx.insert("began", [checklist])
    task = tx.get(Task, checklist.task_id)
    if task and task.holder == session.id:
        return checklist
    if task and not task.done and checklist.unfinished:
        handover.leave_copy(tx, checklist)
    held_id = max((held.id for held in claims.held_by(tx, session)), default=None)
    # Ticking off an older list must not displace the one that came with the task.
    if not is_new and tx.first(Checklist, "task_id = ? AND unfinished > 0", held_id):
        held_id = None
    return handover.attach_checklist(tx, checklist, held_id)


def _store_items(
    tx: Transaction, checklist: Checklist, old_items: list[ChecklistItem], todos: list[Todo]
) -> None:
    """Write only the items that differ, so that the history holds no more than the change."""
    unused = {todo_key(item.fields): item for item in old_items}
    added: list[ChecklistItem] = []
    for position, todo in enumerate(todos):
        status, fields = todo["status"], _without_status(todo)
        if item := unused.pop(todo_key(todo), None):
            action = "edited" if status == item.status else ACTIONS[status]
            tx.update(action, item, position=position, status=status, fields=fields)
        else:
            added.append(
                ChecklistItem(tx.new_id(ChecklistItem), checklist.id, position, status, fields)
            )
    tx.delete("dropped", list(unused.values()))
    tx.insert("added", added)


def _came_from(tx: Transaction, other: Session) -> bool:
    """Whether the caller has that session's checklist already, as a claim of its task brings it."""
    own = handover.own_checklist(tx)
    if not (own and own.unfinished):
        return False
    query = (
        'SELECT "old" FROM changes '
        "WHERE task_id IS NULL AND kind = ? AND record_id = ? AND action = ?"
    )
    rows = tx.db.rows(query, Checklist.table, own.id, "took over")
    return any(json.decode(old or "{}").get("session_id") == other.id for (old,) in rows)


def _resume(tx: Transaction, name: str) -> list[str]:
    """Move a departed session's checklist and claims to the caller."""
    other = sessions.named(tx, one_line(name))
    held = claims.held_by(tx, other)
    checklist = handover.checklist_of(tx, other) if other else None
    if checklist and not checklist.unfinished:
        checklist = None
    if other and not (checklist or held) and _came_from(tx, other):
        return []
    if not other or sessions.is_own(tx, other.id) or not (checklist or held):
        raise Refusal(
            Code.NOTHING_TO_RESUME,
            f"Session {quote(name)} has nothing to take over: it is unknown, finished, or taken "
            "over already. Read your checklist to see what is on offer.",
        )
    # After a conversation is cleared, the next one comes through the same live process.
    same_process = other.process is not None and other.process == tx.caller.process
    if not same_process and not sessions.has_lapsed(tx, other):
        raise Refusal(
            Code.HELD, f"Session {quote(name)} is still at work. Start your own checklist."
        )
    if checklist:
        if handover.items_of(tx, handover.own_checklist(tx)):
            raise Refusal(
                Code.HAS_CHECKLIST,
                "You have a checklist of your own. Finish it, or write todos: [], then resume.",
            )
        handover.adopt(tx, checklist)
    inherit_news(tx, other)
    return [claims.hand_over(tx, task).public_id for task in held]
