"""The line of fields below a task: `Due: 2027-05-04; Priority: high; Tags: a, b`."""

import json
import re
from collections.abc import Mapping

from duebook.book.transfer.imported_task import ImportedTask
from duebook.formats.field_values import PRIORITIES
from duebook.formats.markdown.titles import plain_spaces

Fields = Mapping[str, list[str]]
"""By label, one value or several."""

_QUOTED = r'"(?:[^"\\\x00-\x1f]|\\["\\])*+"'
_VALUE = re.compile(rf"{_QUOTED}(?=[,;]|$)|(?:[^,;\s]|;(?=\S)|\s(?=\s*+[^,;\s]))++")
_FIELD = re.compile(r"([A-Z][a-z]+(?: [a-z]+)?):\s+")
TYPED_VALUES = {
    "Due": r"\d\S+\w",
    "Priority": "high|medium|low",
    "Tags": ".{1,80}",
    "Start": r"\d\S+\w|someday",
    "Repeats": r"daily|weekly|monthly|yearly|FREQ=\S+",
    "Assignee": ".{1,80}",
    "Link": r"https?://\w\S*",
}
"""What a field may hold in any plan. A line that has anything else is the description's."""


def write_fields(fields: Fields) -> str:
    return "; ".join(
        f"{label}: {', '.join(map(_quoted, values))}" for label, values in fields.items() if values
    )


def _quoted(value: str) -> str:
    is_plain = _VALUE.fullmatch(value) and not value.startswith('"')
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def read_fields(line: str) -> Fields | None:
    """None if the line is anything else."""
    fields: dict[str, list[str]] = {}
    rest, at = line.strip(), 0
    while label := _FIELD.match(rest, at):
        values = fields.setdefault(label[1], [])
        at = label.end()
        while value := _VALUE.match(rest, at):
            values.append(json.loads(value[0]) if re.fullmatch(_QUOTED, value[0]) else value[0])
            at = value.end()
            if rest[at : at + 1] != ",":
                break
            at += 2 if rest[at + 1 : at + 2].isspace() else 1
        if at == len(rest):
            return fields
        at += len("; ")
    return None


def set_fields(task: ImportedTask, fields: Fields) -> None:
    text = {label: ",".join(values) for label, values in fields.items()}
    task.due, task.start = text.get("Due"), text.get("Start")
    task.priority = PRIORITIES.get(text.get("Priority", ""))
    task.tags = [*task.tags, *fields.get("Tags", ())]
    task.recurrence = text.get("Repeats")
    task.assignee, task.url = text.get("Assignee"), text.get("Link")


def take_fields_line(task: ImportedTask, description: str) -> str:
    """Set the fields that a description's first line gives, and give the rest of it."""
    first, _, rest = description.partition("\n")
    fields = read_fields(plain_spaces(first))
    if not fields or not all(
        label in TYPED_VALUES and re.fullmatch(TYPED_VALUES[label], value)
        for label, values in fields.items()
        for value in values
    ):
        return description
    set_fields(task, fields)
    return rest.lstrip("\n")
