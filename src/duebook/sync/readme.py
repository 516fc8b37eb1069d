"""The README of a shared branch. It is stored again with each change, so its size is bounded."""

import re
from collections.abc import Iterable, Iterator

from duebook.book.core.records import Task
from duebook.book.sharing.overview import ListOverview, Overview
from duebook.common.text import one_line, shorten

TASK_BYTES, DECISION_BYTES = 9000, 1500
LINE_LENGTH = 100
INTRODUCTION = """\
# Backlog

duebook keeps this project's tasks on this branch. To work with them, run `duebook sync` in a clone.
Each task is a file in `tasks/`, whose name begins with the id shown here.
This page is written anew with every change."""
MARKUP = re.compile(r"[\\`*\[\]<>&|~$]|(?<![^\W_])_|_(?![^\W_])|#(?=#*$)|:(?=//)|(?<=www)\.", re.I)


def readme(overview: Overview) -> bytes:
    parts = [INTRODUCTION]
    room, waiting = TASK_BYTES, sum(bool(each.open) for each in overview.lists)
    for each in overview.lists:
        parts.append(f"## {_text(each.name)}\n\n{each.open:,} open, {each.done:,} done.")
        if each.open:
            lines = _within(room // waiting, _task_lines(each))
            room, waiting = room - len("".join(lines).encode()), waiting - 1
            parts.append(_with_rest(lines, each.open))
    if overview.other_lists:
        parts.append(f"Lists that are not shown: {overview.other_lists:,}.")
    if overview.decisions:
        lines = _within(
            DECISION_BYTES, (f"- **Decided:** {_text(it, 300)}\n" for it in overview.decisions)
        )
        parts += ["## Decisions", _with_rest(lines, len(overview.decisions))]
    return ("\n\n".join(parts) + "\n").encode()


def _task_lines(task_list: ListOverview) -> Iterator[str]:
    step, shown = "", set[int | None]()
    for task in task_list.tasks:
        heading = f"\n### {_text(task.group) or 'No step'}\n\n" if task.group != step else ""
        step = task.group
        indent = "  " if task.parent in shown else ""
        shown.add(task.id)
        yield f"{heading}{indent}- [ ] {_text(task.text)} {_details(task)}\n"


def _details(task: Task) -> str:
    details = {
        "in review": task.in_review,
        "has a question": task.question,
        f"{task.priority} priority": task.priority,
        f"due {(task.due or '')[:10]}": task.due,
    }
    return f"({', '.join([f'`{task.uid[:7]}`', *(words for words, it in details.items() if it)])})"


def _within(room: int, lines: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for line in lines:
        if (room := room - len(line.encode())) < 0:
            break
        kept.append(line)
    return kept


def _with_rest(lines: list[str], total: int) -> str:
    rest = f"\nAnd {total - len(lines):,} more." if total > len(lines) else ""
    return ("".join(lines) + rest).strip()


def _text(text: str, length: int = LINE_LENGTH) -> str:
    return MARKUP.sub(r"\\\g<0>", shorten(one_line(text), length))
