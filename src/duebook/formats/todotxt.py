"""todo.txt, with the usual extensions. `+project` and `@context` stay in the text, and are tags."""

import re
from urllib.parse import unquote

from duebook.book.tasks.fields import Priority
from duebook.book.tasks.info import TaskInfo
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.own_lines import TAG, GetFilingDays, with_tags
from duebook.book.transfer.reasons import Reason
from duebook.book.transfer.task_import import Import
from duebook.common.text import one_line
from duebook.formats.exporting import Run, tasks_to_export
from duebook.formats.field_values import read_priority
from duebook.formats.repeat_rules import WEEKDAYS, every
from duebook.formats.statuses import hold, settle_holds

SCALE: dict[str, Priority] = {"a": "high", "b": "medium", "c": "low"}
LETTERS = {priority: letter.upper() for letter, priority in SCALE.items()}
DAY = r"(\d{4}-\d\d-\d\d) +"
START = re.compile(rf"(?:(x) +(?:{DAY})?)?(?:\(([A-Z])\) +)?(?:{DAY})?")
FIELD = re.compile(r"([A-Za-z][\w-]*):((?![/:\\])\S+)")
VALUES = {
    "due": r"\S+",
    "t": r"\d{4}-\d\d?-\d\d?\S*|someday",
    "created": r"\d\S+",
    "rec": r"\+?[0-9]{0,4}[dbwmy]|daily|weekly|monthly|yearly",
    "rrule": r"FREQ=\S+",
    "pri": "[A-Za-z]",
    "h": "1",
    "id": r"\S*\d\S*",
    "p": r"\S*\d\S*",
    "assignee": r"\S+",
    "url": r"https?://[^\s/]\S*",
    "status": "review",
}
"""The fields, each with the form of its value. Any other word is text, as `localhost:3000` is."""


def read(text: str) -> Import:
    entries: list[ImportedTask] = []
    comments: list[str] = []
    fields_of: list[dict[str, list[str]]] = []
    linked = {*re.findall(r"(?<!\S)id:(\S+)", text)} & {*re.findall(r"(?<!\S)p:(\S+)", text)}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if re.match(r"#+(\s|$)", line):
            comments.append(f"line {number}")
        elif line:
            entry, fields = _entry(line, f"line {number}", linked)
            entries.append(entry)
            fields_of.append(fields)
    by_key = {entry.key: entry for entry in entries}
    for entry, fields in zip(entries, fields_of, strict=True):
        for other in fields.get("p", [])[1:]:  # one parent each, but all of them wait for it
            if other in by_key:
                by_key[other].after.append(entry.key)
    settle_holds(entries)
    return Import(
        entries=entries, remarks={Reason.COMMENT: comments}, may_be_own=True, is_in_lines=True
    )


def _entry(line: str, where: str, linked: set[str]) -> tuple[ImportedTask, dict[str, list[str]]]:
    """A line's task, and the values of its fields. `linked` has the ids that a `p:` names."""
    spaced = " ".join(one_line(line).split())
    start = START.match(spaced)
    assert start  # every part of the pattern is optional
    done, done_at, letter, created_at = start.groups()
    words, fields = _split_fields(spaced[start.end() :].split(), linked)
    given = {name: values[0] for name, values in fields.items()}
    text = " ".join(words) or line
    letter = letter or given.get("pri", "")
    extra: dict[str, str] = {}
    entry = ImportedTask(
        text,
        where=where,
        key=given.get("id", where),
        identity=_identity(line),
        priority=read_priority(letter, SCALE, extra) or ("low" if letter else None),
        tags=TAG.findall(text),
        due=given.get("due"),
        start=given.get("t"),
        recurrence=given.get("rrule") or _recurrence(given.get("rec", ""), extra),
        assignee=unquote(given.get("assignee", "")) or None,
        url=given.get("url"),
        done=bool(done),
        in_review="status" in given and not done,
        created_at=created_at or given.get("created"),
        done_at=done_at,
        parent=given.get("p"),
        extra=extra,
    )
    if "h" in given:
        hold(entry, "hidden")
    return entry, fields


def _split_fields(words: list[str], linked: set[str]) -> tuple[list[str], dict[str, list[str]]]:
    """Fields follow the text, so of two words with one name the last is the field."""
    text: list[str] = []
    fields: dict[str, list[str]] = {}
    for word in reversed(words):
        name, _, value = word.partition(":")
        name = name.lower()
        fits = name in VALUES and re.fullmatch(VALUES[name], value)
        is_link = name in ("id", "p") and value in linked
        if (fits or is_link) and (name not in fields or name == "p"):
            fields.setdefault(name, []).append(value)
        else:
            text.append(word)
    return text[::-1], {name: values[::-1] for name, values in fields.items()}


def _identity(line: str) -> str:
    """Stored uids are derived from this, so it must never change."""
    start = START.match(line)
    assert start
    words: list[str] = []
    names: set[str] = set()
    for word in line[start.end() :].split():
        if (field := FIELD.fullmatch(word)) and field[1].lower() not in names:
            names.add(field[1].lower())
        else:
            words.append(word)
    # A repeating task has the same text in done.txt.
    return f"todo.txt {start[4]} {' '.join(words) or line}"


def _recurrence(period: str, extra: dict[str, str]) -> str | None:
    """Without `+` a period counts from completion, which duebook's do not. So it is kept too."""
    counted = re.fullmatch(r"\+?([0-9]*)([dbwmy])", period)
    if not counted:
        return period or None
    count, unit = int(counted[1] or 1), counted[2]
    is_many_working_days = unit == "b" and count != 1
    if not period.startswith("+") or is_many_working_days:
        extra["rec"] = period
    if is_many_working_days:
        return None
    return WEEKDAYS if unit == "b" else every(count, unit)


def write(run: Run, project: str) -> str:
    tasks = tasks_to_export(run, project)
    days = run(GetFilingDays()).days
    tasks = [task for task in tasks if task.id in days]  # one may have just been deleted
    parents = {task.parent or "" for task in tasks} & {task.id for task in tasks}
    return "".join(f"{_line(task, days[task.id], parents)}\n" for task in tasks)


def _line(task: TaskInfo, filed: str, parents: set[str]) -> str:
    letter = LETTERS.get(task.priority or "")
    words: list[str] = []
    if task.done:
        words += ["x", task.done_at.date().isoformat() if task.done_at else filed]
    elif letter:
        words.append(f"({letter})")
    words += [filed, with_tags(task.text, task.tags)]
    period = task.recurrence and _period(task.recurrence)
    fields = {
        "due": task.due and task.due[:10],
        "t": task.start and task.start[:10],
        "rec": period,
        "rrule": None if period else task.recurrence,
        "id": task.id[1:] if task.id in parents else None,
        "p": task.parent[1:] if task.parent and task.parent in parents else None,
        "assignee": re.sub(r"\s", "%20", (task.assignee or "").replace("%", "%25")),
        "url": task.url,
        "status": "review" if task.state == "review" else None,
        "pri": letter if task.done else None,
    }
    return " ".join([*words, *(f"{name}:{value}" for name, value in fields.items() if value)])


def _period(recurrence: str) -> str | None:
    """The value of `rec:`, for a rule that is one."""
    if recurrence == WEEKDAYS:
        return "+1b"
    plain = r"(?i)(?:FREQ=)?([dwmy])(?:aily|eekly|onthly|early)(?:;INTERVAL=([0-9]{1,4}))?"
    found = re.fullmatch(plain, recurrence)
    return f"+{found[2] or 1}{found[1].lower()}" if found else None
