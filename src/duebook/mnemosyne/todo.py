"""`sdk.todo.add`, `.read` and `.apply`."""

from duebook.book.core.command import BATCH_LIMIT, Op, Outcome
from duebook.book.core.decoding import decode
from duebook.book.tasks.add import AddTasks
from duebook.book.tasks.lists import GetLists
from duebook.book.tasks.mixed_update import UpdateBacklog
from duebook.book.tasks.search import ListTasks, Page
from duebook.book.tasks.update import Remove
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
"""The first field of each is the one that it cannot do without."""
FIELD_AT_FAULT = {Code.LIST_NOT_FOUND: "list", Code.NAME_TAKEN: "name"}


def _picked(given: Fields, names: tuple[str, ...]) -> Fields:
    """Apps may send fields of their own, which the protocol ignores."""
    return {n: to_iso(given[n]) if n == "dueAt" else given[n] for n in names if n in given}


def _key(key: str, builtin: str | None, is_own: bool) -> str:
    """Apps know their first list as `wip`."""
    return builtin if builtin and is_own else key


def add(call: Call) -> Fields:
    given = [{"text": it} if isinstance(it, str) else fields_of(it) for it in call.items("tasks")]
    tasks = [it for it in given if isinstance(it.get("text"), str) and one_line(it["text"])]
    filed = call.run(
        AddTasks,
        tasks=[_picked(it, TASK_FIELDS) for it in tasks[:BATCH_LIMIT]],
        create_list=call.params.get("createList"),
        **_picked(call.params, ("list", "color")),
    )
    dropped = {"empty": len(given) - len(tasks), "overflow": len(tasks) - len(filed.ids)}
    return without_none(
        added=len(filed.ids),
        created=filed.created,
        listLabel=filed.list_name,
        listKey=_key(filed.list_key, filed.list_builtin, filed.list_project == filed.project),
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
        it.key: {
            "key": _key(it.key, it.builtin, it.project == page.project),
            "name": it.address,
            "open": it.open,
            "done": it.done,
        }
        for it in page.lists
    }
    tasks = [
        without_none(
            id=it.id,
            text=it.text,
            list=lists[it.list_key]["name"],
            listKey=lists[it.list_key]["key"],
            done=it.done,
            group=it.group,
            description=it.description or None,
            dueAt=to_epoch(it.due, call.book.zone()),
            hasAlarm=it.alarm_minutes_before is not None or None,
            pinned=it.pinned or None,
        )
        for it in page.tasks
    ]
    view = {"lists": list(lists.values()), "tasks": tasks, "total": page.total}
    archived = sum(it.archived for it in page.lists)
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
    ops = [_op(fields_of(it)) for it in given[:OP_LIMIT]]
    command = decode(UpdateBacklog, {"ops": ops})
    batch = call.book.run(command, call.caller)
    concerns_lists = any("list" in op or "name" in op for op in ops)
    return without_none(
        applied=batch.applied,
        results=list(map(_outcome, ops, command.ops, batch.outcomes)),
        truncated=len(given) - len(ops) or None,
        lists=batch.lists if concerns_lists else None,
    )
