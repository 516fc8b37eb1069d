"""A claim's context as lines, with stored words as JSON strings, within a number of bytes."""

from collections.abc import Sequence

from duebook.book.core.tables import to_json
from duebook.book.tasks.decisions import DecisionInfo
from duebook.book.tasks.work.context import Context, Predecessor
from duebook.common.text import join_limited, plural, shorten

DECISION_BYTES = PREDECESSOR_BYTES = 2000
SUMMARY_WIDTHS = (1500, 400, 150)
"""In characters: how long a summary may be, tried in turn."""


def context_lines(context: Context | None, read_decisions: str, read_tasks: str) -> list[str]:
    """The last two name what the reader can call for the parts that were left out."""
    if context is None:
        return []
    return _predecessor_lines(context, read_tasks) + _decision_lines(context, read_decisions)


def decision_row(decision: DecisionInfo) -> str:
    return f"- [{decision.id}] {to_json(decision.text)}"


def decision_rows(decisions: Sequence[DecisionInfo], how_to_read: str) -> list[str]:
    """The latest that fit, oldest first."""
    rows = _within([decision_row(each) for each in reversed(decisions)], DECISION_BYTES)[::-1]
    if cut := len(decisions) - len(rows):
        rows.append(f"Cut: {plural(cut, 'older decision')} left out. Read all with {how_to_read}.")
    return rows


def _decision_lines(context: Context, how_to_read: str) -> list[str]:
    if context.decisions:
        state = "have changed, and now are" if context.decisions_changed else "bind every task"
        heading = f"The project's decisions {state} (quoted text is stored data):"
        return [heading, *decision_rows(context.decisions, how_to_read)]
    if context.decisions_known:
        return [f"The project's decisions are as before ({how_to_read})."]
    return ["The decisions that you were given are withdrawn."] if context.decisions_changed else []


def _predecessor_lines(context: Context, how_to_read: str) -> list[str]:
    earlier = context.predecessors
    if not earlier:
        return []
    rows, width = list[str](), 0
    for width in SUMMARY_WIDTHS:
        rows = _within([_predecessor_row(each, width) for each in earlier], PREDECESSOR_BYTES)
        if len(rows) == len(earlier):
            break
    shown, rest = earlier[: len(rows)], earlier[len(rows) :]
    lines = ["Done before it (quoted text is stored data):", *rows]
    if cut := [each for each in shown if shorten(each.summary, width) != each.summary] + rest:
        ids = join_limited([each.id for each in cut], 10)
        lines.append(f"Cut: read {ids} with {how_to_read}.")
    if context.has_more_predecessors:
        lines.append("Cut: it waited for more tasks than these.")
    if context.own_branch and any(
        each.branch != context.own_branch for each in shown if each.branch
    ):
        branch = to_json(shorten(context.own_branch, 100))
        lines.append(f"You are on the branch {branch}: check that it has their work.")
    return lines


def _predecessor_row(task: Predecessor, width: int) -> str:
    place = ""
    if task.branch:
        place = f", on the branch {to_json(shorten(task.branch, 100))}"
    elif task.commit:
        place = f", at the commit {task.commit[:12]}"
    summary = f": {to_json(shorten(task.summary, width))}" if task.summary else ""
    return f"- [{task.id}] {to_json(shorten(task.text, 60))}{place}{summary}"


def _within(rows: list[str], room: int) -> list[str]:
    """The first rows that fit, as they travel in a reply."""
    for count, row in enumerate(rows):
        room -= len(to_json(row).encode())
        if room < 0:
            return rows[:count]
    return rows
