"""What a reply says about the placeholders that were ignored."""

from contextlib import suppress
from typing import Any

from duebook.book.agents.tool_calls import ALARM, KEPT, Kept
from duebook.book.agents.write_checklist import TodosWritten
from duebook.book.book import Book
from duebook.book.core.command import Command, Outcome, Result
from duebook.book.tasks.filing.add import Filed
from duebook.book.tasks.lists import GetLists
from duebook.common.caller import Caller
from duebook.common.errors import Refusal
from duebook.common.text import join_limited

SENT_ALONE = {
    "done": "To reopen a task, use the op reopen.",
    "all_day": "To end all_day, send a start with a time.",
    "name": 'To give a built-in list its own name back, send name: "" alone.',
    "steps_in_order": "To free a list's steps, send steps_in_order: false alone in a list.edit.",
    "review": "To end a list's review, send review: false alone in a list.edit.",
}
"""The way to empty each field that `clear` does not take."""


def word_kept(outcomes: list[Outcome]) -> str:
    """One line for a whole batch: what stayed, and how to empty it."""
    kept: list[Kept] = [outcome.details[KEPT] for outcome in outcomes if KEPT in outcome.details]
    if not kept:
        return ""
    names = join_limited([f"{each.name} ({', '.join(each.fields)})" for each in kept], 5)
    fields = list(dict.fromkeys(name for each in kept for name in each.fields))
    ways = [SENT_ALONE[name] for name in fields if name in SENT_ALONE]
    if clearable := [name for name in fields if name not in SENT_ALONE]:
        ways.insert(0, f'To empty a field, edit with clear: ["{clearable[0]}"].')
    return f"Empty values count as not given, so these were kept: {names}. {' '.join(ways)}"


def word_doubtful(
    book: Book, caller: Caller, command: Command[Any], result: Result, doubtful: set[str]
) -> list[str]:
    """Remarks on the empty values outside a batch that the model may have meant."""
    remarks: list[str] = []
    if ALARM in doubtful:
        remarks.append(
            f"{ALARM}: 0 came with other empty values, and set no reminder. "
            "For one at the time itself, send it alone in an edit."
        )
    if "todos" in doubtful and isinstance(result, TodosWritten) and result.todos:
        remarks.append("Your checklist was kept. To empty it, send todos: [] alone.")
    if "steps_in_order" in doubtful and isinstance(result, Filed):
        with suppress(Refusal):  # the tasks are filed, whether or not the caller can read lists
            lists = book.run(GetLists(project=command.project), caller).lists
            if any(each.steps_in_order for each in lists if each.key == result.list_key):
                remarks.append(f"Its steps stay in order. {SENT_ALONE['steps_in_order']}")
    return remarks
