"""The tools for lists and tasks."""

from typing import Any

from msgspec import structs

from duebook.book.sharing.list_and_invite import ListOrInvite
from duebook.book.sharing.next_or_invite import NextOrInvite
from duebook.book.tasks.changes.update import UpdateTasks
from duebook.book.tasks.filing.add import AddTasks
from duebook.book.tasks.lists import UpdateLists
from duebook.mcp import backlog_replies as replies
from duebook.mcp.tool import Tool
from duebook.mcp.wording import rows_on_page


def _one_page(command: ListOrInvite) -> ListOrInvite:
    return structs.replace(command, limit=rows_on_page(command.limit), brief=True)


TOOLS: list[Tool[Any]] = [
    Tool(
        name="backlog_add",
        mnemosyne_name="mnemosyne_todo_add",
        description="File a whole plan, or any task that should outlive this conversation, on the "
        "user's backlog: one call, order kept, up to 200. Never guess a list: omit it for the "
        "default, or set create_list.",
        command=AddTasks,
        word=replies.word_filed,
        effect="adds",
        always_load=True,
        hints={
            "group": "Step heading",
            "due": "ISO date or time",
            "after": 'Ids it waits for, or "#2" for task 2 of this call',
            "steps_in_order": "Each step waits for the one before",
            "review": "The user approves each completion",
            "parent": "Id, or #n. Splits a task",
            "start": "Not before",
            "assignee": 'Client name; "me" is the user',
            "request_id": "Unique; a retry with it files once",
            "project": "Name or folder; default: the current one",
        },
        unlisted=("session", "before", "alarm_minutes_before", "pinned", "tasks.color"),
    ),
    Tool(
        name="backlog_list",
        mnemosyne_name="mnemosyne_todo_list",
        description="Read the backlog's lists and open tasks in order, with ids. Read before you "
        "change anything.",
        command=ListOrInvite,
        word=replies.word_page,
        effect="reads",
        always_load=True,
        prepare=_one_page,
        hints={
            "ids": "These in full, with description and notes",
            "since": 'Changed since, e.g. "2h"',
        },
        unlisted=("brief", "assignee"),
    ),
    Tool(
        name="backlog_update",
        mnemosyne_name="mnemosyne_todo_update",
        description="Change tasks by id from backlog_list; never guess one. edit: only the fields "
        "given. complete (text: all that was done). reopen. move (list, before, group). remove "
        "archives (text: why); permanent only if the user asks. note (text). claim. release "
        "(text: hand-over note). ask (text, options) when only the user can decide; answer (text) "
        "relays their reply. remember (text, no task) a project decision; forget (text: its id).",
        command=UpdateTasks,
        word=replies.word_changes,
        effect="changes",
        hints={"clear": 'Fields to empty: ["due"]'},
        unlisted=("was", "done"),
    ),
    Tool(
        name="backlog_categories",
        mnemosyne_name="mnemosyne_todo_categories",
        description="Create (name), edit or remove (list) backlog lists. Only an empty one can be "
        "removed.",
        command=UpdateLists,
        word=replies.word_list_changes,
        effect="changes",
        hints={"color": "#rrggbb"},
    ),
    Tool(
        name="backlog_next",
        description="Get the next ready backlog task, in full. Set claim before working on it, so "
        "no other agent takes it; then complete or release it.",
        command=NextOrInvite,
        word=replies.word_next,
        effect="adds",
    ),
]
