"""`duebook inbox`: what waits for the person, and the command that clears each item."""

import shlex
from collections.abc import Iterator

import click

from duebook.book.tasks.info import TaskInfo, with_options
from duebook.book.tasks.queries.inbox import GetInbox, Inbox, reason_of
from duebook.cli.common import call, json_option, now, painter, show, show_json
from duebook.cli.rendering import Paint, in_words, quoted_lines
from duebook.common.text import shorten

PASSAGE_LENGTH = 600
"""Of a summary. A question is given whole, since it is to be answered from here."""


def _in_project(command: str, task: TaskInfo) -> str:
    """For the commands that look only in the project of the folder that they are run in."""
    return f"{command} --project {shlex.quote(task.project)}" if task.project else command


def _item(task: TaskInfo, paint: Paint) -> Iterator[str]:
    today = now().date()
    facts = "; ".join(filter(None, [task.other_id(), task.project]))
    place = paint(f"  ({facts})", dim=True) if facts else ""
    yield f"  {paint(task.id, dim=True)}  {task.text}{place}"
    if asked := task.question:
        yield f"    Question by {asked.author}, {in_words(asked.at, today)}"
        yield from quoted_lines(with_options(asked.text, asked.options), paint)
        commands = [f"duebook answer {task.id} TEXT"]
    elif reason_of(task) == "review":
        by = f" by {task.done_by}" if task.done_by else ""
        when = f", {in_words(task.done_at, today)}" if task.done_at else ""
        yield f"    Sent to review{by}{when}"
        yield from quoted_lines(shorten(task.summary, PASSAGE_LENGTH), paint)
        commands = [
            _in_project(f"duebook show {task.id} --diff", task),
            f"duebook approve {task.id}",
            f"duebook reject {task.id} TEXT",
        ]
    else:
        yield f"    The claim of {task.claimed_by} has lapsed"
        commands = [_in_project(f"duebook release {task.id}", task)]
    yield from (paint(f"    $ {command}", fg="cyan") for command in commands)


def inbox_lines(found: Inbox) -> list[str]:
    """Nothing for an empty inbox."""
    if not found.total:
        return []
    paint = painter()
    lines = [paint(f"Needs you ({found.total:,})", bold=True, fg="yellow")]
    lines += [line for task in found.tasks for line in _item(task, paint)]
    if found.total > len(found.tasks):
        lines.append(f"  And {found.total - len(found.tasks):,} more: duebook inbox")
    return lines


@click.command()
@json_option
def inbox(as_json: bool) -> None:
    """Show what waits for you, in every project."""
    found = call(GetInbox)
    if as_json:
        return show_json(found.tasks)
    return show(inbox_lines(found) or ["Nothing needs you."])
