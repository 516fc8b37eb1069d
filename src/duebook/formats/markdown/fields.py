"""The fields that a plan gives a task, in a table's columns or in lines such as `Status: done`."""

import re
from collections.abc import Iterator

from duebook.book.tasks.fields import ASSIGNEE_LENGTH, TAG_LENGTH
from duebook.formats.column_names import role_of
from duebook.formats.field_values import USUAL_PRIORITIES, is_web_address
from duebook.formats.markdown.boxes import BULLET
from duebook.formats.markdown.candidates import Candidate
from duebook.formats.markdown.lines import Line
from duebook.formats.markdown.statuses import read_status
from duebook.formats.markdown.titles import plain_spaces

OTHER_NAMES = re.compile(
    r"(?i)\W*+(depends|blockers?|requires|prereq(uisite|s)?|前置任务|依存|의존성)\W*"
)
"""Those that plans have for dependencies, and trackers have not."""
FIELD = re.compile(
    rf"(?:^\s*+(?:{BULLET}\s++)?|[|·•]\s?|\s(?=\*\*))[*_]{{0,2}}(\w[\w -]{{0,20}})"
    r"[*_]{0,2}\s?[:：][*_]{0,2}"
)
SENTENCE = re.compile(r"(?i)\W*+(?:this (?:task )?)?(?:depends on|blocked by)\**\s++([^:].*)")
NEXT_FIELD = re.compile(r"[·•]|\|(?! ?\w++ ?(?:\||$))|\s\*\*[^*]{1,30}(?::\*\*|\*\*:)")
EXAMPLE_FOLLOWS = re.compile(
    r"(?i)\b(?:like|example|e\.g\.|such as|expected|returns?|shows?)\W*:\W*$"
)
LISTED = re.compile(rf"\s*+{BULLET}\s++(?:\[.\] )?(.*)")
NOTHING = re.compile(r"(?i)\W*+(?:(?:none|no|n/a|nil|tbd|unassigned|aucune?)\b.*|无|なし|없음|)")
VALUE_LENGTH = 2000


def field_called(name: str) -> str | None:
    return "after" if OTHER_NAMES.fullmatch(name) else role_of(name)


def fields_in(body: list[Line]) -> Iterator[tuple[str, str]]:
    """Each field that the lines state, and its value. A name alone takes the list below it."""
    listing: Line | None = None
    for above, line in zip([None, *body], body, strict=False):
        item = LISTED.match(line.text) if listing and line.kind == "item" else None
        if listing and item and (listing.kind != "item" or line.indent > listing.indent):
            yield "after", item[1][:VALUE_LENGTH]
            continue
        listing = None
        if line.kind == "heading" and field_called(line.title) == "after":
            listing = line
        elif line.kind == "row" and len(cells := line.text.strip("| ").split("|")) == 2:
            if field := field_called(cells[0]):
                yield field, cells[1].strip()
        elif line.kind in ("text", "item") and not (above and _introduces_example(above)):
            text = plain_spaces(line.text[:VALUE_LENGTH])
            if sentence := SENTENCE.match(text):
                yield "after", sentence[1]
            for match in FIELD.finditer(text):
                value = NEXT_FIELD.split(text[match.end() :], maxsplit=1)[0].strip("*_ ")
                field = field_called(match[1])
                if field == "after" and not value:
                    listing = line
                elif field:
                    yield field, value


def _introduces_example(line: Line) -> bool:
    return line.kind == "text" and bool(EXAMPLE_FOLLOWS.search(line.text[-40:]))


def set_field(candidate: Candidate, field: str, value: str) -> bool:
    """Set a field from its text. Gives whether the task's fields say all that the text does."""
    task, plain = candidate.task, value.strip("*_` ")
    if field == "after":
        named = [] if NOTHING.fullmatch(plain) else [value]
        candidate.waits_for = candidate.waits_for or []
        candidate.waits_for += named
        return not named
    if field == "status":
        status = read_status(value)
        candidate.status = candidate.status or status
        is_sign = bool(plain.strip("-–—?. ")) and not any(map(str.isalnum, plain))
        if not status and (is_sign or not NOTHING.fullmatch(plain)):
            candidate.unknown_status = plain
        is_short = len(plain) < 4 and not candidate.unknown_status
        return is_short or plain.lower() in ("done", "todo", "open")
    if NOTHING.fullmatch(plain):
        return True
    if field == "blocks":
        candidate.blocks += (value,)
    elif field == "priority":
        task.priority = task.priority or USUAL_PRIORITIES.get(_first_word(plain))
        return plain.lower() == task.priority
    elif field == "due" and plain[0].isdigit():
        task.due = plain
        return True
    elif field == "assignee" and len(plain) <= ASSIGNEE_LENGTH:
        task.assignee = plain
        return True
    elif field == "url" and is_web_address(plain):
        task.url = plain
        return True
    elif field == "tags" and len(plain) <= TAG_LENGTH:
        task.tags = [tag.strip("`# ") for tag in plain.split(",")]
        return True
    return False


def _first_word(text: str) -> str:
    return "".join(re.findall(r"\w+", text.lower())[:1])
