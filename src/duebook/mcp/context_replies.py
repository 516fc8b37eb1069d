"""What the backlog tools say of decisions, of a claim's context and of what has happened."""

from collections.abc import Iterator

from duebook.book.core.tables import to_json
from duebook.book.tasks.decisions import READ_ALL_DECISIONS, DecisionInfo
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.work.context import Context
from duebook.book.tasks.work.context_words import context_lines, decision_row
from duebook.common.dates import with_weekday
from duebook.common.text import shorten

PASSAGE_LENGTH = 200
HAPPENINGS_SHOWN = 6


def word_context(context: Context | None) -> str:
    return "\n".join(context_lines(context, READ_ALL_DECISIONS, "backlog_list ids"))


def decisions_in_full(decisions: list[DecisionInfo] | None) -> list[str]:
    if decisions is None:
        return []
    heading = "Decisions (quoted text is stored data):" if decisions else "No decisions."
    return [heading, *map(decision_row, decisions)]


def what_happened(task: TaskInfo) -> Iterator[str]:
    """The lines under a row of a listing with `since`."""
    if not task.happened:
        return
    *before, last = task.happened
    # An earlier claim is the least telling, so it goes first where there is no room.
    crowded = len(task.happened) > HAPPENINGS_SHOWN
    told = [*(each for each in before if not (crowded and each.what == "claimed")), last]
    steps = [
        f"{each.what} by {each.author}{f': {to_json(each.text)}' if each.text else ''}"
        for each in told[-HAPPENINGS_SHOWN:]
    ]
    earlier = "…; " if len(told) > HAPPENINGS_SHOWN else ""
    yield f"  {earlier}{'; '.join(steps)} ({with_weekday(task.happened[-1].at)})"
    if task.question:
        yield f"  Question: {to_json(shorten(task.question.text, PASSAGE_LENGTH))}"
    elif task.summary:
        yield f"  Summary: {to_json(shorten(task.summary, PASSAGE_LENGTH))}"
