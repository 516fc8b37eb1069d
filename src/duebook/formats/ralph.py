"""Ralph's prd.json: user stories, which a loop takes one at a time until each `passes`."""

import math
import re
from typing import Any

from msgspec import Raw, Struct

from duebook.book.transfer.imported_task import ImportedNote, ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats.field_values import PRIORITIES, as_list, read_priority
from duebook.formats.json_items import (
    LineFinder,
    decode_item,
    decode_json,
    json_lines,
    take_links,
    take_text,
)
from duebook.formats.reading import damaged
from duebook.formats.statuses import Statuses, hold

ARRAYS = ("userStories", "user_stories", "stories", "tasks", "features", "items")
"""Ralph's own name for its stories, and those of its imitators."""


class Story(Struct):
    id: int | str = ""
    priority: int | str = ""
    passes: bool = False
    status: str = ""
    labels: list[str] | str = []


class Plan(Struct, rename="camel"):
    branch_name: Any = ""
    project: Any = ""
    project_name: Any = ""


def read(text: str) -> Import:
    plan, stories = _stories(text)
    statuses = Statuses()
    ranked = [_entry(part, line, str(plan.branch_name), statuses) for line, part in stories]
    ranked.sort(key=lambda pair: pair[0])
    entries = [entry for _, entry in ranked]
    ranks = {rank for rank, _ in ranked} - {math.inf}
    if len(ranks) == len(entries) and not any(entry.after for entry in entries):
        _chain(entries)
    project = plan.project or plan.project_name
    return Import(
        entries=entries,
        remarks=statuses.settle(entries),
        # Each feature's plan replaces the last in one file, and starts from US-001 again.
        source=f"{project} {plan.branch_name}".strip() if plan.branch_name else "",
    )


def _stories(text: str) -> tuple[Plan, list[tuple[int, str]]]:
    if text.lstrip().startswith("["):
        return Plan(), list(json_lines(text))
    top = decode_json(text, dict[str, Raw])
    name = next((name for name in ARRAYS if bytes(top.get(name, b"")).startswith(b"[")), None)
    if name is None:
        raise damaged(1, "there is no list of `userStories`")
    stories = list(LineFinder(text).items_of(top[name]))
    return decode_json(text, Plan), stories


def _entry(text: str, line: int, branch: str, statuses: Statuses) -> tuple[float, ImportedTask]:
    """A story's rank, by which the lowest is taken first, and its task."""
    story, extra = decode_item(text, Story, line)
    title = take_text(extra, "title", "name", "description")
    number = re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", str(story.priority))
    entry = ImportedTask(
        title,
        where=f"line {line}",
        key=str(story.id) or f"line {line}",
        source_id=str(story.id),
        identity=f"ralph {branch} {story.id} {title}",
        description=take_text(extra, "description"),
        priority=None if number else read_priority(story.priority, PRIORITIES, extra),
        tags=as_list(story.labels),
        done=story.passes,
        after=take_links(extra),
        notes=[ImportedNote(take_text(extra, "notes"))],
        extra=extra,
    )
    for name in ("acceptanceCriteria", "acceptance_criteria", "steps"):
        if isinstance(criteria := extra.get(name), list) and criteria:
            extra[name] = "\n".join(f"- {criterion}" for criterion in extra[name])
    statuses.apply(entry, story.status)
    for flag in ("blocked", "skipped", "deferred"):
        if extra.get(flag) is True:
            hold(entry, flag)
    extra |= {"status": story.status, "old id": story.id}
    return (float(number[0]) if number else math.inf), entry


def _chain(entries: list[ImportedTask]) -> None:
    """Each story builds on the one before, and is not reached while an earlier one fails."""
    previous: list[str] = []
    last_open: list[str] = []
    for entry in entries:
        entry.after = list(dict.fromkeys([*last_open, *previous])) if entry.is_open else previous
        if not entry.start:  # the loop passes over a story that is put off
            previous = [entry.key]
            last_open = previous if entry.is_open else last_open
