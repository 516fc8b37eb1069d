"""`sdk.todo.add`, `.read` and `.apply`."""

from duebook.book.core.command import BATCH_LIMIT, Op, Outcome
from duebook.book.core.decoding import decode
from duebook.book.tasks.changes.mixed_update import UpdateBacklog
from duebook.book.tasks.changes.operations import Remove
from duebook.book.tasks.filing.add import AddTasks
from duebook.book.tasks.lists import GetLists
from duebook.book.tasks.queries.search import ListTasks, Page
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line
from duebook.mnemosyne.fields import (
    Call,
    Fields,
    echo,
    fields_of,
    outcome_fields,
    to_epoch,
    to_iso,
    without_none,
)

READ_LIMIT, OP_LIMIT = 300, 100
TASK_FIELDS = ("text", "group", "description", "color", "dueAt")
OP_FIELDS = {
    "edit": ("task", *TASK_FIELDS),
    "complete": ("task", "done"),
    "move": ("task", "list"),
    "remove": ("task", "permanent"),
    "list.create": ("name", "color"),
    "list.edit": ("list", "name", "color"),
    "list.remove": ("list",),
}
"""The fields of each operation. The first one is required."""
FIELD_AT_FAULT = {Code.LIST_NOT_FOUND: "list", Code.NAME_TAKEN: "name"}


def _picked(given: Fields, names: tuple[str, ...]) -> Fields:
    """The named fields. Apps may send others, which the protocol ignores."""
    picked = {name: given[name] for name in names if name in given}
    if "dueAt" in picked:
        picked["dueAt"] = to_iso(picked["dueAt"])
    return picked


def _list_key(key: str, builtin: str | None, is_own: bool) -> str:
    """A list's key for apps, which know their project's built-in lists by names like `wip`."""
    return builtin if builtin and is_own else key


def _task_fields(item: object) -> Fields:
    return {"text": item} if isinstance(item, str) else fields_of(item)


def add(call: Call) -> Fields:
    given = [_task_fields(item) for item in call.items("tasks")]
    tasks = [task for task in given if isinstance(task.get("text"), str) and one_line(task["text"])]
    filed = call.run(
        AddTasks,
        tasks=[_picked(task, TASK_FIELDS) for task in tasks[:BATCH_LIMIT]],
        create_list=call.params.get("createList"),
        **_picked(call.params, ("list", "color")),
    )
    dropped = {"empty": len(given) - len(tasks), "overflow": len(tasks) - len(filed.ids)}
    return without_none(
        added=len(filed.ids),
        created=filed.created,
        listLabel=filed.list_name,
        listKey=_list_key(filed.list_key, filed.list_builtin, filed.list_project == filed.project),
        dropped=dropped if any(dropped.values()) else None,
        ids=filed.ids,
    )


def read(call: Call) -> Fields:
    asked = {"list": call.params.get("list"), "include_done": call.params.get("includeDone")}
    try:
        page = call.run(ListTasks, **asked, **call.page(READ_LIMIT))
    except Refusal as refusal:
        if refusal.code != Code.LIST_NOT_FOUND:
            raise
        found = call.run(GetLists)
        page = Page([], 0, found.lists, project=found.project)
    lists = {
        task_list.key: {
            "key": _list_key(task_list.key, task_list.builtin, task_list.project == page.project),
            "name": task_list.address,
            "open": task_list.open,
            "done": task_list.done,
        }
        for task_list in page.lists
    }
    tasks = [
        without_none(
            id=task.id,
            text=task.text,
            list=lists[task.list_key]["name"],
            listKey=lists[task.list_key]["key"],
            done=task.done,
            group=task.group,
            description=task.description or None,
            dueAt=to_epoch(task.due, call.book.zone()),
            hasAlarm=task.alarm_minutes_before is not None or None,
            pinned=task.pinned or None,
        )
        for task in page.tasks
    ]
    view = {"lists": list(lists.values()), "tasks": tasks, "total": page.total}
    archived = sum(task_list.archived for task_list in page.lists)
    return {"view": {**view, "truncated": page.total - len(tasks), "archived": archived}}


def _op(given: Fields) -> Fields:
    name = str(given.get("op", ""))
    names = OP_FIELDS.get(name, ("task",))
    return {"op": name, **_picked(given, names), names[0]: given.get(names[0]) or ""}


def _outcome(given: Fields, op: Op, outcome: Outcome) -> Fields:
    at_fault = outcome.code and FIELD_AT_FAULT.get(outcome.code)
    return outcome_fields(given, outcome) | without_none(
        subject=echo(given.get(at_fault, "")) if at_fault else outcome.subject,
        list=outcome.details.get("list"),
        permanent=op.permanent if isinstance(op, Remove) else None,
        count=outcome.details.get("count"),
    )


def apply(call: Call) -> Fields:
    given = call.items("ops")
    ops = [_op(fields_of(op)) for op in given[:OP_LIMIT]]
    command = decode(UpdateBacklog, {"ops": ops})
    batch = call.book.run(command, call.caller)
    concerns_lists = any("list" in op or "name" in op for op in ops)
    return without_none(
        applied=batch.applied,
        results=list(map(_outcome, ops, command.ops, batch.outcomes)),
        truncated=len(given) - len(ops) or None,
        lists=batch.lists if concerns_lists else None,
    )
