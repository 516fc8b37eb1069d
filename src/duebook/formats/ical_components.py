"""An iCalendar file as nested components that know their line numbers."""

import re
from datetime import date, datetime
from functools import lru_cache

from icalendar.parser import Contentline, split_on_unescaped_comma, unescape_backslash
from msgspec import Struct

from duebook.common.dates import Moment
from duebook.common.errors import Refusal
from duebook.common.text import quote
from duebook.formats.reading import damaged

NESTING_LIMIT = 10
USUAL_HEAD = 200


class Property(Struct, gc=False):
    value: str
    parameters: dict[str, str]


class Component(Struct, gc=False):
    """Used instead of icalendar's, which has no line numbers and shares zones between files."""

    kind: str
    line: int
    properties: dict[str, list[Property]] = {}
    children: "list[Component]" = []
    lines: list[tuple[str, str]] = []
    """If they were asked for: each property's name, and its line as it was written."""
    is_damaged: bool = False
    """A line in it, or in one of its alarms, could not be read."""

    def all(self, name: str) -> list[Property]:
        return self.properties.get(name, [])

    def text(self, name: str) -> str:
        """The value of the first property of that name, or an empty string."""
        found = self.properties.get(name)
        return found[0].value if found else ""


def read_calendars(
    text: str, *, is_lenient: bool = False, keeps_lines: bool = False
) -> list[Component]:
    """The file's VCALENDAR components. Text outside them is ignored.

    Nobody here can mend a server's text, so `is_lenient` passes over damage unless it is cut short.
    """
    root = Component("", 0)
    stack = [root]
    number = 1
    for folded in re.split(r"\n(?![ \t\n])", text):
        line = re.sub(r"\n[ \t]?", "", folded) if "\n" in folded else folded
        in_calendar = len(stack) > 1
        if line.strip() and (in_calendar or line.strip().upper() == "BEGIN:VCALENDAR"):
            if is_lenient and line.startswith(("BEGIN:", "END:")):
                _close_unended(stack, line.strip().upper())
            try:
                _read_line(stack, line, number, keeps_lines)
            except Refusal:
                if not is_lenient or len(stack) > NESTING_LIMIT:
                    raise
                stack[:3][-1].is_damaged = True
        number += folded.count("\n") + 1
    if len(stack) > 1:
        raise damaged(stack[-1].line, f"a {quote(stack[-1].kind)} begins that has no END")
    if not root.children:
        raise damaged(1, "there is no BEGIN:VCALENDAR")
    return root.children


def _close_unended(stack: list[Component], line: str) -> None:
    """Close what lacks its END, so that the events after it are not taken to be inside it."""
    if line == "BEGIN:VEVENT":
        del stack[2:]
    elif line.startswith("END:") and line[4:] in (each.kind for each in stack[2:]):
        while stack[-1].kind != line[4:]:
            stack.pop()


def _read_line(stack: list[Component], line: str, number: int, keeps_lines: bool) -> None:
    """Open a component, close one, or add a property to the innermost one in `stack`."""
    try:
        name, parameters, value = _parts(line)
    except ValueError:
        raise damaged(number, f"{quote(line, 40)} is not a NAME:VALUE line") from None
    if name == "BEGIN":
        if len(stack) > NESTING_LIMIT:
            raise damaged(number, f"components are nested more than {NESTING_LIMIT} deep")
        component = Component(value.strip().upper(), number)
        stack[-1].children.append(component)
        stack.append(component)
    elif name == "END":
        component = stack[-1]
        if component.kind != value.strip().upper():
            problem = f"{quote(line, 40)} does not match the BEGIN of line {component.line}"
            raise damaged(number, problem)
        stack.pop()
    else:
        if keeps_lines:
            stack[-1].lines.append((name, line))
        values = [value]
        if name == "CATEGORIES":  # split before unescaping, so that a category keeps its comma
            values = split_on_unescaped_comma(Contentline(line).raw_parts()[2])
        found = stack[-1].properties.setdefault(name, [])
        found += [Property(each, parameters) for each in values]


def _parts(line: str) -> tuple[str, dict[str, str], str]:
    """The library takes a character at a time, so it gets each usual line's head only once."""
    head, colon, value = line.partition(":")
    if not colon or '"' in head or "\\" in head or len(head) > USUAL_HEAD:
        return _parsed(line)
    name, parameters, _ = _parsed_head(f"{head}:")
    return name, parameters, unescape_backslash(value) if "\\" in value else value


def _parsed(line: str) -> tuple[str, dict[str, str], str]:
    name, parameters, value = Contentline(line).parts()
    given: dict[str, str | list[str]] = dict(parameters)
    texts = {key: each if isinstance(each, str) else ",".join(each) for key, each in given.items()}
    return name.upper(), texts, value


_parsed_head = lru_cache(1024)(_parsed)


def read_time(text: str) -> Moment:
    text = text.strip().upper()
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
