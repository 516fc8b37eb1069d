"""How tasks look: quiet and coloured in a terminal, plain and exact in a pipe."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Any

from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.list_info import ListInfo
from duebook.cli.common import in_terminal, now, painter
from duebook.common.dates import Moment, day_of, from_iso, with_weekday
from duebook.common.text import join_limited, one_line, quote

Paint = Callable[..., str]
NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}
WITH_YOU = {"question": "has a question", "review": "in review"}
ITEM_MARKS = {"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}


def in_words(moment: Moment, today: date) -> str:
    """`tomorrow 16:00`, `Friday` or `Tue 5 Jan` in a terminal; the full date in a pipe."""
    if not in_terminal():
        return with_weekday(moment)
    day = day_of(moment)
    clock = f" {moment:%H:%M}" if isinstance(moment, datetime) else ""
    ahead = (day - today).days
    if ahead in NEAR_DAYS:
        return NEAR_DAYS[ahead] + clock
    if 1 < ahead < 7:
        return f"{day:%A}{clock}"
    year = "" if day.year == today.year else f" {day.year}"
    return f"{day:%a} {day.day} {day:%b}{year}{clock}"


def rgb(color: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(color[1:]))


def task_line(task: TaskInfo, paint: Paint, id_width: int = 0, is_indented: bool = False) -> str:
    text = paint(task.text, dim=True) if task.done else task.text
    line = f"{_mark(task, paint)} {paint(task.id.ljust(id_width), dim=True)}  {text}"
    facts = _facts(task, paint, is_indented)
    return f"{line}  ({'; '.join(facts)})" if facts else line


def _facts(task: TaskInfo, paint: Paint, is_indented: bool) -> list[str]:
    """A long listing runs this for every row, so nothing is called for a field that is not set."""
    facts: list[str] = []
    if task.filed_as or task.parent or task.subtasks:
        quiet = [task.other_id(), *task.family_facts(name_parent=not is_indented)]
        facts += [paint(fact, dim=True) for fact in quiet if fact]
    if task.state != "ready":
        facts += _put_aside(task, paint)
    if task.assignee:
        facts.append(paint(f"for {task.assignee}", fg="cyan"))
    if task.pinned:
        facts.append(paint("pinned", fg="magenta"))
    if task.priority:
        facts.append(paint(task.priority, fg="red" if task.priority == "high" else None))
    if task.due or task.repeats:
        facts += _timing(task, paint)
    if task.waiting_on or task.state == "waiting":
        facts += _waits(task, paint)
    if task.claimed_by:
        facts.append(paint(task.claim_in_words(), fg="cyan"))
    if task.archive_reason:
        facts.append(paint(quote(task.archive_reason), dim=True))
    if task.tags:
        facts.append(paint(" ".join(f"#{tag}" for tag in task.tags), fg="blue"))
    return facts


def _put_aside(task: TaskInfo, paint: Paint) -> Iterator[str]:
    if task.state in WITH_YOU:
        yield paint(WITH_YOU[task.state], fg="yellow")
    if task.state == "later":
        yield paint(task.start_in_words(lambda start: in_words(start, now().date())), dim=True)


def _waits(task: TaskInfo, paint: Paint) -> Iterator[str]:
    if awaited := task.awaited_outside():
        yield paint(f"after {join_limited(awaited, 5)}", dim=True)
    elif not task.waiting_on:
        yield paint(f"waits for {task.blockers()}", dim=True)


def _timing(task: TaskInfo, paint: Paint) -> Iterator[str]:
    if task.due:
        yield _due(task, from_iso(task.due), paint)
    if task.repeats:
        yield paint(task.repeats, dim=True)


def _mark(task: TaskInfo, paint: Paint) -> str:
    if task.state == "done":
        return paint("[x]", fg="green")
    return "[-]" if task.state == "archived" else "[ ]"


def _due(task: TaskInfo, due: Moment, paint: Paint) -> str:
    today = now().date()
    words = f"due {in_words(due, today)}"
    if task.overdue:
        return paint(f"overdue, {words}", fg="red")
    is_urgent = day_of(due) == today and not (task.done or task.archived)
    return paint(words, fg="yellow") if is_urgent else words


def list_heading(task_list: ListInfo, paint: Paint) -> str:
    counts = task_list.counts_in_words() + (", finished" if task_list.finished else "")
    name = paint(task_list.heading, bold=True, fg=rgb(task_list.color))
    return f"{name}  {paint(counts, dim=True)}"


def under_headings(tasks: Sequence[TaskInfo], lists: Sequence[ListInfo]) -> Iterator[str]:
    paint = painter()
    by_key = {each.key: each for each in lists}
    width = max([len(task.id) for task in tasks], default=0)
    key = group = head = None
    for task in tasks:
        if task.list_key != key:
            yield ("\n" if key else "") + list_heading(by_key[task.list_key], paint)
            key, group = task.list_key, None
        if task.group != group:
            group = task.group
            yield f"  {paint(group, bold=True)}" if group else ""
        is_indented = task.parent is not None and task.parent == head
        if not task.parent:
            head = task.id
        margin = ("    " if group else "  ") + ("    " if is_indented else "")
        yield margin + task_line(task, paint, width, is_indented)


def checklist_lines(items: list[dict[str, Any]]) -> Iterator[str]:
    return (f"    {ITEM_MARKS[item['status']]} {one_line(item['content'])}" for item in items)


def quoted_lines(text: str, paint: Paint) -> Iterator[str]:
    """Stored text behind a bar, so that none of its lines can pass for a row."""
    return (f"    {paint('|', dim=True)} {line}" for line in text.splitlines())
