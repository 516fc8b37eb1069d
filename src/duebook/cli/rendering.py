"""How tasks look: quiet and coloured in a terminal, plain and exact in a pipe."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Any

from duebook.book.tasks.claims import blockers
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.lists import ListInfo
from duebook.cli.common import in_terminal, now, painter
from duebook.common.dates import Moment, day_of, from_iso, with_weekday
from duebook.common.text import join_limited, one_line

Paint = Callable[..., str]
ITEM_MARKS = {"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}


def in_words(moment: Moment, today: date) -> str:
    """`tomorrow 16:00`, `Friday` or `Tue 5 Jan` in a terminal; the full date in a pipe."""
    if not in_terminal():
        return with_weekday(moment)
    day, clock = (
        (moment.date(), f" {moment:%H:%M}") if isinstance(moment, datetime) else (moment, "")
    )
    ahead = (day - today).days
    if -1 <= ahead <= 1:
        return ("today", "tomorrow", "yesterday")[ahead] + clock
    if 1 < ahead < 7:
        return f"{day:%A}{clock}"
    return f"{day:%a} {day.day} {day:%b}{f' {day.year}' if day.year != today.year else ''}{clock}"


def rgb(color: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(color[1:]))


def task_line(task: TaskInfo, paint: Paint, id_width: int = 0) -> str:
    facts: list[str] = []
    if task.pinned:
        facts.append(paint("pinned", fg="magenta"))
    if task.priority:
        facts.append(paint(task.priority, fg="red" if task.priority == "high" else None))
    if task.due:
        facts.append(_due(task, from_iso(task.due), paint))
    if task.waiting_on:
        facts.append(paint(f"after {join_limited(task.waiting_on, 5)}", dim=True))
    if task.claimed_by:
        done = sum(item["status"] == "completed" for item in task.checklist)
        progress = f", {done} of {len(task.checklist)}" if task.checklist else ""
        lapsed = ", lapsed" * task.claim_lapsed
        facts.append(paint(f"claimed by {task.claimed_by}{progress}{lapsed}", fg="cyan"))
    if task.tags:
        facts.append(paint(" ".join(f"#{tag}" for tag in task.tags), fg="blue"))
    mark = "[-]" if task.archived else paint("[x]", fg="green") if task.done else "[ ]"
    text = paint(task.text, dim=True) if task.done else task.text
    line = f"{mark} {paint(task.id.ljust(id_width), dim=True)}  {text}"
    return f"{line}  ({'; '.join(facts)})" if facts else line


def _due(task: TaskInfo, due: Moment, paint: Paint) -> str:
    present = now()
    day = day_of(due)
    late = due < present if isinstance(due, datetime) else day < present.date()
    words = in_words(due, present.date())
    if task.done or task.archived:
        return f"due {words}"
    if late:
        return paint(f"overdue, due {words}", fg="red")
    return paint(f"due {words}", fg="yellow" if day == present.date() else None)


def list_heading(each: ListInfo, paint: Paint) -> str:
    counts = f"{each.open} open{f', {each.done} done' if each.done else ''}"
    counts += ", steps in order" * each.steps_in_order + ", finished" * each.finished
    return f"{paint(each.address, bold=True, fg=rgb(each.color))}  {paint(counts, dim=True)}"


def under_headings(tasks: Sequence[TaskInfo], lists: Sequence[ListInfo]) -> Iterator[str]:
    paint = painter()
    by_key = {each.key: each for each in lists}
    width = max((len(task.id) for task in tasks), default=0)
    key = group = None
    for task in tasks:
        if task.list_key != key:
            yield ("\n" if key else "") + list_heading(by_key[task.list_key], paint)
            key, group = task.list_key, None
        if task.group != group:
            group = task.group
            yield f"  {paint(group, bold=True)}" if group else ""
        yield ("    " if group else "  ") + task_line(task, paint, width)


def checklist_lines(items: list[dict[str, Any]]) -> Iterator[str]:
    return (f"    {ITEM_MARKS[item['status']]} {one_line(item['content'])}" for item in items)


def in_full(task: TaskInfo) -> Iterator[str]:
    paint = painter()
    yield task_line(task, paint)
    place = filter(None, (task.project, task.list_name, task.group))
    yield paint(f"    {' > '.join(place)}", dim=True)
    if task.is_blocked:
        yield f"    Waits for {blockers(task)}"
    if task.alarm_minutes_before is not None:
        yield f"    Reminder {task.alarm_minutes_before} min before"
    if task.branch:
        yield f"    Git branch {task.branch}"
    yield from _behind_a_bar(task.description, paint)
    for note in task.notes:
        yield paint(f"    Note by {note.author}, {in_words(note.at, now().date())}", bold=True)
        yield from _behind_a_bar(note.text, paint)
    yield from checklist_lines(task.checklist)


def _behind_a_bar(text: str, paint: Paint) -> Iterator[str]:
    """So that no line of stored text can pass for a row."""
    return (f"    {paint('|', dim=True)} {line}" for line in text.splitlines())
