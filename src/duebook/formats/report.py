"""A report as Markdown, to be pasted into a stand-up."""

import re
from collections.abc import Callable, Container, Iterator

from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.queries.inbox import reason_of
from duebook.book.tasks.queries.picture import Picture, Plan
from duebook.book.tasks.queries.report import COUNTED, Report
from duebook.common.dates import with_weekday
from duebook.common.text import one_line, shorten
from duebook.formats.mermaid import to_mermaid

PASSAGE_LENGTH = 500
COMMITS_SHOWN = 10
_MARKUP = re.compile(r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#(?=#*$)")

Details = Callable[[TaskInfo], Iterator[str]]
"""Gives the end of a task's own line, and then the lines that go under it."""


def _plain(text: str | None) -> str:
    """Users' text on one line, such that Markdown shows it as it is. It must not begin a line."""
    line = shorten(one_line(text or ""), PASSAGE_LENGTH)
    return _MARKUP.sub(r"\\\g<0>", line).replace("<", "&lt;")


def _done(task: TaskInfo) -> Iterator[str]:
    yield f" (by {_plain(task.done_by)})" if task.done_by else ""
    yield from _work(task)


def _work(task: TaskInfo) -> Iterator[str]:
    if task.summary:
        yield f"Summary: {_plain(task.summary)}"
    commits = task.commits or []
    for commit in commits[:COMMITS_SHOWN]:
        yield f"`{commit.id[:7]}` {_plain(commit.subject)}"
    if len(commits) > COMMITS_SHOWN:
        yield f"And {len(commits) - COMMITS_SHOWN:,} more commits"


def _in_progress(task: TaskInfo) -> Iterator[str]:
    yield f" ({_plain(task.claim_in_words())})"


def _needs_you(task: TaskInfo) -> Iterator[str]:
    if task.question:
        yield f" (question from {_plain(task.question.author)})"
        yield f"Question: {_plain(task.question.text)}"
    elif reason_of(task) == "review":
        yield f" (to review, by {_plain(task.done_by)})" if task.done_by else " (to review)"
        yield from _work(task)
    else:
        yield f" (the claim of {_plain(task.claimed_by)} has lapsed)"


def _filed(task: TaskInfo) -> Iterator[str]:
    yield f" (found during {task.found_in})" if task.found_in else ""


def _section(
    report: Report,
    heading: str,
    tasks: list[TaskInfo],
    total: int,
    details: Details,
    except_ids: Container[str] = (),
) -> list[str]:
    lines: list[str] = []
    for task in tasks:
        if task.id not in except_ids:
            ending, *under = details(task)
            project = f"{_plain(task.project)}: " if task.project and not report.project else ""
            other_id = f" ({task.other_id()})" if task.filed_as else ""
            lines.append(f"- **{task.id}**{other_id} {project}{_plain(task.text)}{ending}")
            lines += [f"  - {line}" for line in (*under, *report.caveats.get(task.id, ()))]
    if total > len(tasks):
        lines.append(f"- And {'at least ' if total > COUNTED else ''}{total - len(tasks):,} more")
    return ["", f"## {heading}", "", *lines] if lines else []


def to_markdown(report: Report) -> str:
    """A task that was filed and is under another heading too is given only there."""
    named = {task.id for task in (*report.done, *report.in_progress, *report.needs_you)}
    totals = report.totals
    lines = [
        *_section(report, "Done", report.done, totals.done, _done),
        *_section(report, "In progress", report.in_progress, totals.in_progress, _in_progress),
        *_section(report, "Needs you", report.needs_you, totals.needs_you, _needs_you),
        *_section(report, "Newly filed", report.filed, totals.filed, _filed, named),
    ]
    title = _plain(report.project) or "All projects"
    head = f"# {title} since {with_weekday(report.since)}"
    return "\n".join([head, *(lines or ["", "Nothing to report."])])


def _under_picture(picture: Picture) -> Iterator[str]:
    if picture.chain:
        yield f"The longest open chain, drawn thick, has {len(picture.chain):,} tasks."
    left_out = picture.left_out
    counts = {
        "completed tasks": left_out.done,
        "open tasks": left_out.open,
        "links": left_out.links,
    }
    if parts := [f"{what}: {count:,}" for what, count in counts.items() if count]:
        yield f"Too many to draw. Left out are {'; '.join(parts)}."


def plans_to_markdown(plans: list[Plan], *, names_projects: bool) -> str:
    """What follows a report: a Mermaid chart for each plan."""
    blocks: list[str] = []
    for plan in plans:
        project = f"{_plain(plan.project)}: " if plan.project and names_projects else ""
        blocks.append(f"## Plan of {project}{_plain(plan.name)}")
        blocks.append(f"```mermaid\n{to_mermaid(plan.picture)}\n```")
        blocks += _under_picture(plan.picture)
    return "\n\n".join(["", *(blocks or ["No open list has steps or links to draw."])])
