"""What Taskwarrior's `task export` prints. A task's project becomes a tag."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

from msgspec import Struct

from duebook.book.tasks.fields import Priority
from duebook.book.transfer.imported_task import ImportedNote, ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.common.dates import LAST_YEAR, SOMEDAY
from duebook.common.errors import Refusal
from duebook.common.recurrence import as_rule, read_rule
from duebook.common.rule_times import nth_time
from duebook.formats.field_values import as_list, read_priority
from duebook.formats.json_items import decode_item, json_lines
from duebook.formats.repeat_rules import WEEKDAYS, every
from duebook.formats.statuses import Statuses, hold

SCALE: dict[str, Priority] = {"h": "high", "m": "medium", "l": "low"}
IGNORED_FIELDS = ("id", "urgency", "modified", "imask", "rtype")
PERIODS = {
    name: period
    for period, names in {
        (1, "h"): "h hr hrs hour hours",
        (1, "d"): "d day days daily",
        (1, "w"): "w wk wks week weeks weekly",
        (2, "w"): "biweekly fortnight sennight",
        (1, "m"): "m mo mos mth mths mnths month months monthly",
        (2, "m"): "bimonthly",
        (3, "m"): "q qtr qtrs qrtr qrtrs quarter quarters quarterly",
        (6, "m"): "semiannual",
        (1, "y"): "y yr yrs year years yearly annual",
        (2, "y"): "biannual biyearly",
    }.items()
    for name in names.split()
}


class Annotation(Struct):
    description: str
    entry: str | None = None


class TaskFields(Struct):
    description: str
    uuid: str = ""
    status: str = "pending"
    priority: str = ""
    project: str = ""
    tags: list[str] | str = []
    due: str | None = None
    wait: str = ""
    scheduled: str = ""
    entry: str | None = None
    end: str | None = None
    depends: list[str] | str = []
    annotations: list[Annotation] = []
    parent: str = ""
    """The template that a repeating task was made from."""
    mask: str = ""
    """In a template, a character for each task made from it."""


Task = tuple[TaskFields, ImportedTask]


def read(text: str) -> Import:
    statuses = Statuses()
    tasks = [_task(part, line, statuses) for line, part in json_lines(text)]
    entries = _join_series(tasks)
    return Import(entries=entries, remarks=statuses.settle(entries), has_lasting_ids=True)


def _task(text: str, line: int, statuses: Statuses) -> Task:
    item, extra = decode_item(text, TaskFields, line)
    extra = {name: value for name, value in extra.items() if name not in IGNORED_FIELDS}
    status, depends = item.status.strip().lower(), item.depends
    start = max(item.wait, item.scheduled)
    entry = ImportedTask(
        item.description,
        where=f"line {line}",
        key=item.uuid,
        source_id=item.uuid,
        identity=item.uuid,
        priority=read_priority(item.priority, SCALE, extra),
        tags=[*as_list(item.tags), item.project],
        due=item.due,
        start=SOMEDAY if start.startswith("9999") else start or None,
        created_at=item.entry,
        done_at=item.end,
        after=re.findall(r"[\w-]+", depends) if isinstance(depends, str) else depends,
        notes=[ImportedNote(note.description, None, note.entry) for note in item.annotations],
        extra=extra,
    )
    if status == "waiting" and not start:
        hold(entry, status)
    elif status not in ("waiting", "recurring"):
        statuses.apply(entry, status)
    if status not in ("pending", "completed", "waiting", "recurring"):
        extra["status"] = status
    extra["old id"] = item.uuid
    return item, entry


def _join_series(tasks: list[Task]) -> list[ImportedTask]:
    """A template and the last open task made from it are one task, which repeats."""
    open_ones: defaultdict[str, list[ImportedTask]] = defaultdict(list)
    for item, entry in tasks:
        if item.parent and entry.is_open:
            open_ones[item.parent].append(entry)
    templates = {item.uuid: (item, entry) for item, entry in tasks if _is_template(item)}
    ended = {item.uuid for item, entry in tasks if not entry.is_open}
    for uuid, entries in open_ones.items():
        if uuid not in ended:
            last = max(entries, key=lambda entry: entry.due or "")
            last.identity = last.source_id = uuid  # which outlasts this turn
            _set_recurrence(last)
    for uuid, (item, entry) in templates.items():
        if uuid not in open_ones:
            _move_to_next_turn(item, entry)
    return [entry for item, entry in tasks if not (_is_template(item) and item.uuid in open_ones)]


def _is_template(item: TaskFields) -> bool:
    return item.status.strip().lower() == "recurring"


def _set_recurrence(entry: ImportedTask) -> None:
    """A period that duebook lacks stays in the description."""
    period = str(entry.extra.get("recur", "")).strip().lower()
    counted = re.fullmatch(r"(?:pt?(?=\d))?([0-9]{0,5}) ?([a-z]+)", period)
    if period == "weekdays":
        entry.recurrence = WEEKDAYS
    elif counted and counted[2] in PERIODS and not re.fullmatch(r"pt\d+m", period):
        length, unit = PERIODS[counted[2]]
        entry.recurrence = every(int(counted[1] or 1) * length, unit)
    else:
        return
    del entry.extra["recur"]
    with suppress(ValueError):
        due = datetime.fromisoformat(entry.due or "")
        until = datetime.fromisoformat(str(entry.extra.get("until")))
        entry.recurrence = f"{as_rule(entry.recurrence, due)};UNTIL={until:%Y%m%dT%H%M%SZ}"
        del entry.extra["until"]


def _move_to_next_turn(item: TaskFields, template: ImportedTask) -> None:
    """A template with no open task stands for its next turn. Its own due date is the first's."""
    _set_recurrence(template)
    with suppress(ValueError, OverflowError, Refusal):
        first = datetime.fromisoformat(item.due or "").replace(tzinfo=None)
        rule = read_rule(template.recurrence or "", first)
        if turn := nth_time(rule, first, len(item.mask) + 1, datetime(LAST_YEAR, 1, 1)):
            template.due = turn.replace(tzinfo=UTC).isoformat()
            if item.wait:
                lead = first - datetime.fromisoformat(item.wait).replace(tzinfo=None)
                template.start = (turn - lead).replace(tzinfo=UTC).isoformat()
            return
    hold(template, "template")
