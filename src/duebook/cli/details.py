"""A task in full, and what comes with a claim."""

from collections.abc import Iterator

from duebook.book.tasks.detail_words import details_of
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.work.context import Context
from duebook.book.tasks.work.context_words import context_lines
from duebook.cli.common import now, painter
from duebook.cli.rendering import checklist_lines, in_words, quoted_lines, task_line


def in_full(task: TaskInfo) -> Iterator[str]:
    paint = painter()
    yield task_line(task, paint)
    place = filter(None, (task.project, task.list_name, task.group))
    yield paint(f"    {' > '.join(place)}", dim=True)
    for words, address in details_of(task, most_found=40):
        yield f"    {words} {address}" if address else f"    {words}"
    if task.alarm_minutes_before is not None:
        yield f"    Reminder {task.alarm_minutes_before} min before"
    yield from quoted_lines(task.description, paint)
    for heading, text in task.passages(lambda at: in_words(at, now().date())):
        yield paint(f"    {heading}", bold=True)
        yield from quoted_lines(text, paint)
    yield from checklist_lines(task.checklist)


def claim_context(context: Context | None) -> list[str]:
    return context_lines(context, "`duebook decisions`", "`duebook show`")
