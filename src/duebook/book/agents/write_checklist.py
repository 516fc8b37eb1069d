"""Writing a session's checklist, or taking over another's."""

from duebook.book.agents.checklist_checks import invalid, problem_of, todo_key, validated
from duebook.book.agents.checklists import Todo, items_of
from duebook.book.core import sessions
from duebook.book.core.command import Result, Write, check_size, needs
from duebook.book.core.records import Checklist, ChecklistItem, Task
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import claims, handover
from duebook.common.caller import TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, quote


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
    access = needs(TODO_READ, TODO_WRITE)  # its reply holds stored words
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
        checklist = handover.own_checklist(tx)
        old = items_of(tx, checklist)
        before = [item.whole() for item in old]
        merging = self.merge or self.todos is None
        lost = claims.lost_claims(tx)
        if lost and merging and not old and any(map(problem_of, self.todos or [])):
            raise Refusal(Code.HELD, f"{lost} Your checklist went with it.")
        todos = validated(self.todos or [], before if merging else [])
        dropped = [] if merging else _dropped(before, todos)
        task_id = None
        if todos or old:
            checklist = _tie_to_claim(tx, checklist, is_new=not (merging and old))
            task_id, project_id = checklist.task_id, tx.visible.project_id
            if checklist.project_id != project_id and not merging:
                tx.delete("dropped", old)  # first, so that their words stay in their project
                old = []
            checklist = tx.update("tied", checklist, project_id=project_id)
            _store(tx, checklist, old, todos)
        finished = not dropped and all(todo["status"] == "completed" for todo in todos)
        finished = finished and bool(todos or not merging)
        if finished:
            tx.delete("cleared", items_of(tx, checklist))
        task = f"t{task_id}" if task_id else None
        return TodosWritten(
            [] if finished else todos, dropped, finished, task, resumed, notice=lost
        )


def _dropped(before: list[Todo], after: list[Todo]) -> list[Todo]:
    # A new plan tends to use the ids 1, 2, 3 again, so an id alone does not keep an item.
    contents = {todo["content"].strip() for todo in after}
    unfinished = (todo for todo in before if todo["status"] != "completed")
    return [todo for todo in unfinished if todo["content"].strip() not in contents]


def _tie_to_claim(tx: Transaction, checklist: Checklist | None, *, is_new: bool) -> Checklist:
    """The caller's checklist, on the task that it holds."""
    session = sessions.ensure_session(tx)
    if checklist is None:
        checklist = Checklist(tx.new_id(Checklist), tx.visible.project_id, session.id)
        tx.insert("began", [checklist])
    task = tx.get(Task, checklist.task_id)
    if not task or task.holder != session.id:
        if task and not task.done and checklist.unfinished:
            handover.leave_copy(tx, checklist)
        held = max((each.id for each in claims.held_by(tx, session)), default=None)
        # Ticking off an older list must not displace the one that came with the task.
        if not is_new and tx.first(Checklist, "task_id = ? AND unfinished > 0", held):
            held = None
        checklist = handover.attach_checklist(tx, checklist, held)
    return checklist


def _store(
    tx: Transaction, checklist: Checklist, old: list[ChecklistItem], todos: list[Todo]
) -> None:
    """Write only the items that differ, so that the history holds no more than the change."""
    unused = {todo_key(item.fields): item for item in old}
    added: list[ChecklistItem] = []
    for position, todo in enumerate(todos):
        status = todo["status"]
        fields = {name: value for name, value in todo.items() if name != "status"}
        if item := unused.pop(todo_key(todo), None):
            verbs = {"completed": "completed", "in_progress": "started", "pending": "reopened"}
            action = "edited" if status == item.status else verbs[status]
            tx.update(action, item, position=position, status=status, fields=fields)
        else:
            added.append(
                ChecklistItem(tx.new_id(ChecklistItem), checklist.id, position, status, fields)
            )
    tx.delete("dropped", list(unused.values()))
    tx.insert("added", added)


def _resume(tx: Transaction, name: str) -> list[str]:
    """Move a departed session's checklist and claims to the caller."""
    other = sessions.named(tx, one_line(name))
    checklist, held = other and handover.checklist_of(tx, other), claims.held_by(tx, other)
    checklist = checklist if checklist and checklist.unfinished else None
    if not other or sessions.is_own(tx, other.id) or not (checklist or held):
        raise Refusal(
            Code.NOTHING_TO_RESUME,
            f"Session {quote(name)} has nothing to take over: it is unknown, finished, or taken "
            "over already. Read your checklist to see what is on offer.",
        )
    # After a conversation is cleared, the next one comes through the same live process.
    same_process = other.process is not None and other.process == tx.caller.process
    if not same_process and not sessions.has_departed(tx, other):
        raise Refusal(
            Code.HELD, f"Session {quote(name)} is still at work. Start your own checklist."
        )
    if checklist:
        if items_of(tx, handover.own_checklist(tx)):
            raise Refusal(
                Code.HAS_CHECKLIST,
                "You have a checklist of your own. Finish it, or write todos: [], then resume.",
            )
        handover.adopt(tx, checklist)
    return [claims.hand_over(tx, task).public_id for task in held]
