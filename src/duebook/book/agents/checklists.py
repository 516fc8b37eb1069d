"""An agent's working memory: one checklist for each conversation."""

from datetime import datetime
from typing import Any

from msgspec import Struct, structs

from duebook.book.core import sessions
from duebook.book.core.command import Command, Result, Write, check_size, needs
from duebook.book.core.records import Checklist, ChecklistItem, Session, Task
from duebook.book.core.tables import to_json
from duebook.book.core.transaction import Transaction
from duebook.book.tasks import claims, handover
from duebook.common.caller import TODO_READ, TODO_WRITE
from duebook.common.errors import Code, Refusal
from duebook.common.text import LONG_TEXT_LIMIT, one_line, quote, shorten

Todo = dict[str, Any]

REQUIRED = ("content", "id", "priority", "status")
CHOICES = {"priority": ("high", "medium", "low"), "status": ("pending", "in_progress", "completed")}
ITEM_LIMIT = 1000
OFFERED_FOR = 7 * 24 * 3600 * 1000


class ChecklistInfo(Struct):
    session: str
    author: str
    project: str | None
    task: str | None
    task_text: str | None
    departed: bool
    changed_at: datetime
    todos: list[Todo]


def items_of(tx: Transaction, checklist: Checklist | None) -> list[ChecklistItem]:
    return (
        tx.find(ChecklistItem, "checklist_id = ? ORDER BY position", checklist.id)
        if checklist
        else []
    )


def describe_checklist(tx: Transaction, checklist: Checklist, session: Session) -> ChecklistInfo:
    task = tx.get(Task, checklist.task_id)
    task = task if task and tx.visible.shows(task) else None
    return ChecklistInfo(
        session=session.name,
        author=sessions.name_of(session),
        project=tx.visible.project_name(checklist.project_id),
        task=task and task.public_id,
        task_text=task and task.text,
        departed=sessions.has_departed(tx, session),
        changed_at=tx.local(checklist.touched_at),
        todos=[item.whole() for item in items_of(tx, checklist)],
    )


def recent_checklists(
    tx: Transaction, where: str, *parameters: Any
) -> list[tuple[Checklist, Session]]:
    """This week's unfinished checklists that have a session, the latest first."""
    found = tx.find(
        Checklist,
        f"unfinished > 0 AND touched_at > ? AND {where} "
        "ORDER BY touched_at DESC, id DESC LIMIT 200",
        *(tx.now - OFFERED_FOR, *parameters),
    )
    owners = {it.id: it for it in tx.among(Session, {each.session_id for each in found})}
    return [(each, owners[each.session_id]) for each in found if each.session_id in owners]


def checklists_here(tx: Transaction) -> list[tuple[Checklist, Session]]:
    """The recent ones of the caller's sessions in this project, or in none."""
    project_id = -1 if tx.visible.project_id is None else tx.visible.project_id
    found = recent_checklists(tx, "coalesce(project_id, -1) = ?", project_id)
    return [(each, owner) for each, owner in found if owner.who == tx.caller.who]


class Checklists(Result):
    checklists: list[ChecklistInfo]


class ListChecklists(Command[Checklists]):
    """What the agents are in the middle of."""

    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> Checklists:
        project_id = tx.visible.project_id
        if project_id is None:
            found = recent_checklists(tx, "TRUE")
        else:
            found = recent_checklists(tx, "project_id = ?", project_id)
        return Checklists([describe_checklist(tx, *it) for it in found if tx.visible.shows(it[0])])


class Todos(Result):
    todos: list[Todo]
    left_behind: ChecklistInfo | None = None
    lost: str | None = None
    """Why the checklist is gone, if it went with a claim."""


class GetChecklist(Command[Todos]):
    access = needs(TODO_READ)

    session: str | None = None

    def session_name(self) -> str | None:
        return self.session

    def apply(self, tx: Transaction) -> Todos:
        if checklist := handover.own_checklist(tx):
            return Todos([item.whole() for item in items_of(tx, checklist)])
        if tx.caller.agent and not tx.caller.session:
            tx.caller = structs.replace(tx.caller, session=sessions.new_handle())
        left = (it for it in checklists_here(tx) if sessions.has_departed(tx, it[1]))
        offer = next((describe_checklist(tx, *it) for it in left), None)
        return Todos([], offer, lost=claims.lost_claims(tx))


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
            raise _invalid(f"todos is missing. A valid call: {self.example}")
        check_size(self.todos or [], "checklist items")
        resumed = _resume(tx, self.resume) if self.resume else None
        checklist = handover.own_checklist(tx)
        old = items_of(tx, checklist)
        before = [item.whole() for item in old]
        merging = self.merge or self.todos is None
        lost = claims.lost_claims(tx)
        if lost and merging and not old and any(map(_problem, self.todos or [])):
            raise Refusal(Code.HELD, f"{lost} Your checklist went with it.")
        todos = _validated(self.todos or [], before if merging else [])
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


def _invalid(message: str) -> Refusal:
    return Refusal(Code.VALIDATION, f"Validation error: {message}")


def _key(todo: Todo) -> str:
    """Models mix up 7 and "7"."""
    return str(todo.get("id"))


def _validated(given: list[Todo], existing: list[Todo]) -> list[Todo]:
    """`existing` with the given items laid over it, each checked in turn."""
    todos = {_key(todo): todo for todo in existing}
    seen: set[str] = set()
    for place, change in enumerate(given, 1):
        key = _key(change)
        todo = change if key in seen or "id" not in change else {**todos.get(key, {}), **change}
        is_repeat = key in seen and "id" in change
        if problem := _problem(todos[key] | change if is_repeat and existing else todo):
            raise _invalid(f"{problem} (item {place}). Fix it and send the list again.")
        if is_repeat:
            raise _invalid(
                f"Duplicate ID: {_shown(key)} (item {place}). Give each item its own id."
            )
        seen.add(key)
        todos[key] = todo
    if len(todos) > ITEM_LIMIT:
        raise Refusal(Code.TOO_MANY, f"A checklist holds at most {ITEM_LIMIT:,} items. Replace it.")
    return list(todos.values())


def _shown(value: object) -> str:
    return shorten(one_line(str(value)), 80)


def _problem(todo: Todo) -> str | None:
    for name in REQUIRED:
        if name not in todo:
            return f"Missing required field: {name}"
    if not isinstance(todo["content"], str):
        return "Content must be text"
    if not todo["content"].strip():
        return "Content cannot be empty"
    for name, choices in CHOICES.items():
        if todo[name] not in choices:
            return f"Invalid {name}: {_shown(todo[name])} is not one of {', '.join(choices)}"
    if isinstance(todo["id"], list | dict):
        return "ID must be text or a number"
    try:
        size = len(to_json(todo))
    except TypeError:
        return "An item may hold only JSON values"
    return f"An item has at most {LONG_TEXT_LIMIT:,} characters" if size > LONG_TEXT_LIMIT else None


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
    unused = {_key(item.fields): item for item in old}
    added: list[ChecklistItem] = []
    for position, todo in enumerate(todos):
        status = todo["status"]
        fields = {name: value for name, value in todo.items() if name != "status"}
        if item := unused.pop(_key(todo), None):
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
