"""The tools for an agent's own checklist, and what they say."""

from typing import Any

from duebook.book.agents.checklist_checks import CHOICES
from duebook.book.agents.checklists import GetChecklist, Todos
from duebook.book.agents.write_checklist import TodosWritten, WriteChecklist
from duebook.book.core.tables import to_json
from duebook.common.dates import with_weekday
from duebook.common.text import join_limited, plural, quote
from duebook.mcp.tool import Reply, Tool
from duebook.mcp.wording import PAGE_BYTES, size, take_within_bytes

ITEM_SCHEMA = {
    "type": "object",
    "properties": {
        "id": {"type": "string"},
        "content": {"type": "string"},
        **{name: {"type": "string", "enum": list(choices)} for name, choices in CHOICES.items()},
    },
    "required": ["id"],
}


def _word_read(_: GetChecklist, read: Todos) -> Reply:
    hint = ""
    if left := read.left_behind:
        task = f" for {left.task} {quote(left.task_text)}" if left.task else ""
        hint = (
            f"Your checklist is empty. A session that has ended ({left.author}, "
            f"{with_weekday(left.changed_at)}) left this one{task} unfinished. If it is your work, "
            f"take it over by calling todo_write with resume: {to_json(left.session)}.\n"
            + to_json(left.todos)
        )
    return Reply(to_json(read.todos), hint)


def _word_written(command: WriteChecklist, written: TodosWritten) -> Reply:
    todos = written.todos
    if written.all_completed:
        lines = ["All tasks completed! Todo list has been automatically cleared."]
        if written.task:
            lines.append(f"If {written.task} itself is done, complete it with backlog_update.")
    else:
        done = sum(todo["status"] == "completed" for todo in todos)
        lines = [f"Todos have been modified successfully. {done} of {len(todos)} done."]
    if started := [todo for todo in todos if todo["status"] == "in_progress"]:
        names = [f"{quote(todo['id'], 20)} {quote(todo['content'], 60)}" for todo in started]
        lines.append(f"Now in_progress: {join_limited(names, 10)}.")
    if written.resumed is not None:
        claims = f", with its claim on {join_limited(written.resumed)}" if written.resumed else ""
        lines.append(f"You took over {quote(command.resume)}{claims}. Your checklist:")
        lines.append(to_json(todos))
    if written.dropped:
        lines.append(
            f"This dropped {plural(len(written.dropped), 'unfinished item')}. If that was not "
            "meant, write them again with merge: true, under ids that are free:"
        )
        room = PAGE_BYTES - size("\n".join(lines))
        fitting = take_within_bytes(map(to_json, written.dropped), room)
        whole = [item for item in fitting if item.endswith("}")]  # the last one may be cut short
        if len(whole) < len(written.dropped):
            lines.append(
                f"(Only {len(whole)} fit here. `duebook undo {written.revision}` brings back all.)"
            )
        lines.append(f"[{','.join(whole)}]")
    return Reply("\n".join(lines))


TOOLS: list[Tool[Any]] = [
    Tool(
        name="todo_read",
        description="Read your own checklist for this conversation. Use it after a compaction or "
        "restart.",
        command=GetChecklist,
        word=_word_read,
        effect="reads",
        always_load=True,
        unlisted=("project",),
    ),
    Tool(
        name="todo_write",
        description="Keep your own checklist for multi-step work (not the user's backlog). "
        "Replaces the list; with merge, send only id and what changed. New items need all four "
        "fields. Clears when all are completed.",
        command=WriteChecklist,
        word=_word_written,
        effect="changes",
        always_load=True,
        hints={"todos": {"items": ITEM_SCHEMA}, "resume": "As todo_read offers"},
        unlisted=("project",),
    ),
]
