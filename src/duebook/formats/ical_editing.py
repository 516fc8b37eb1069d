"""Writing an edit into an event's own iCalendar text, so that all else in it survives."""

import re
from copy import deepcopy
from datetime import UTC, datetime

from icalendar.parser import Contentline, Parameters
from msgspec import structs

from duebook.book.agenda.series import has_key, instance, planned, wall_of, zone_of
from duebook.book.agenda.series_changes import carry_exceptions
from duebook.book.core.records import Event
from duebook.book.transfer.imported_event import key_of
from duebook.formats.ical import Reader
from duebook.formats.ical_components import Component, read_calendars
from duebook.formats.ical_writing import event_text

TEXTS = {"name": "SUMMARY", "location": "LOCATION", "description": "DESCRIPTION"}
TIMES = ("DTSTART", "DTEND", "DURATION")
REPEATS = ("RRULE", "RDATE", "EXDATE")
ABOUT_THE_VALUE = ("ALTREP", "ENCODING", "VALUE")
"""Parameters that would be wrong for a new text."""


def edited_text(text: str, old: Event | None, new: Event, uid: str) -> str:
    """`text`, which describes `old`, changed to describe `new` under this UID."""
    new = structs.replace(new, uid=uid)
    if old is None:
        return event_text(new)
    calendar = read_calendars(text.replace("\r\n", "\n"), is_lenient=True, keeps_lines=True)[0]
    reader = Reader(calendar)
    stored = [(each, reader.event(each)) for each in calendar.children if each.kind == "VEVENT"]
    stored.sort(key=lambda pair: pair[1].version)  # so that the latest of duplicates is kept
    master, first = [pair for pair in stored if pair[1].replaces is None][-1]
    overrides = {key_of(old, e.replaces): (each, e) for each, e in stored if e.replaces}
    old_keys = _old_keys(old, new, [key for key, (_, e) in overrides.items() if not e.cancelled])

    keys = sorted({*old_keys, *new.changed})
    whole = structs.replace(new, changed={key: new.changed.get(key, {}) for key in keys})
    (fresh,) = read_calendars(event_text(whole).replace("\r\n", "\n"), keeps_lines=True)
    if new.zone and new.zone == old.zone:
        _spell_zone_as(reader, master, fresh, new)
    fresh_master, *fresh_overrides = [each for each in fresh.children if each.kind == "VEVENT"]
    # The times of a series must all be of one kind, so they are written afresh together.
    is_retimed = first.uid != uid or _timing(old) != _timing(new) or keys != sorted(old_keys)

    components = [master]
    for key, wanted in zip(keys, fresh_overrides, strict=True):
        if key in old_keys:
            component, was = overrides[old_keys[key]][0], instance(old, old_keys[key])
        else:
            component, was = deepcopy(master), planned(old, key)
        names = (*TIMES, *REPEATS, "RECURRENCE-ID") if is_retimed else ()
        _edit(reader, component, wanted, was, instance(new, key), names)
        components.append(component)
    _edit(reader, master, fresh_master, old, new, (*TIMES, *REPEATS) if is_retimed else ())
    if not is_retimed:
        components += [each for each, entry in overrides.values() if entry.cancelled]

    others = [each for each in calendar.children if each.kind != "VEVENT"]
    used = {zone for each in components for zone in _zones_in(each)} - reader.definitions.keys()
    zones = [e for e in fresh.children if e.kind == "VTIMEZONE" and e.text("TZID") in used]
    calendar.children = [*others, *zones, *components]
    _replace(calendar, "METHOD", [])  # CalDAV forbids it
    return "".join(f"{line}\r\n" for line in _folded(calendar))


def _spell_zone_as(reader: Reader, master: Component, fresh: Component, event: Event) -> None:
    """Floating times stay floating, and a zone keeps the name that it had, such as Windows'."""
    start = reader.moment(master, "DTSTART")
    if not isinstance(start, datetime) or start.tzinfo not in (None, zone_of(event)):
        return
    name = master.all("DTSTART")[0].parameters.get("TZID")
    spelling = f";{Parameters({'TZID': name}).to_ical().decode()}:" if name else ":"
    for component in (each for each in fresh.children if each.kind == "VEVENT"):
        for index, (kind, line) in enumerate(component.lines):
            if kind == "RRULE" and event.until and not name:
                line = re.sub("UNTIL=[^;]*", f"UNTIL={wall_of(event.until):%Y%m%dT%H%M%S}", line)
            elif kind in (*TIMES, *REPEATS, "RECURRENCE-ID"):
                line = line.replace(f";TZID={event.zone}:", spelling)
            component.lines[index] = kind, line


def _span(event: Event) -> tuple[object, ...]:
    return event.start, event.zone, event.length


def _timing(event: Event) -> tuple[object, ...]:
    return _span(event), event.recurrence, event.extra, event.skipped


def _old_keys(old: Event, new: Event, keys: list[str]) -> dict[str, str]:
    """By its key now, the key that each of these occurrences had, if it still happens."""
    marks = {key: {"was": key} for key in keys if has_key(old, wall_of(key))}
    marked = structs.replace(new, extra=old.extra, skipped=[], changed=marks)
    carried = carry_exceptions(old, marked, wall_of(new.start) - wall_of(old.start), [])
    return {
        key: own["was"]
        for key, own in carried.changed.items()
        if key not in new.skipped and has_key(new, wall_of(key))
    }


def _edit(
    reader: Reader,
    component: Component,
    fresh: Component,
    old: Event,
    new: Event,
    names: tuple[str, ...],
) -> None:
    """Take from `fresh` the properties in `names`, and those in which the two events differ."""
    before = deepcopy(component)
    if _span(old) != _span(new):
        names += TIMES
    if bool(old.zone) != bool(new.zone):
        names += ("X-MICROSOFT-CDO-ALLDAYEVENT",)
    is_changed = old.alarm_minutes_before != new.alarm_minutes_before
    _edit_alarms(reader.reminders(component), component, fresh, is_changed, moves=bool(names))
    for name in names:
        _replace(component, name, _lines(fresh, name))
    for column, name in TEXTS.items():
        if getattr(old, column) != getattr(new, column):
            _replace_text(component, name, getattr(new, column), fresh)
    if old.free != new.free:
        _replace(component, "TRANSP", _lines(fresh, "TRANSP"))
    if component.text("UID") != new.uid:
        _replace(component, "UID", _lines(fresh, "UID"))
    if component != before:
        stamp = f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
        _replace(component, "DTSTAMP", [f"DTSTAMP:{stamp}"])
        _replace(component, "LAST-MODIFIED", [f"LAST-MODIFIED:{stamp}"])
        _replace(component, "SEQUENCE", [f"SEQUENCE:{reader.event(before).version + 1}"])


def _edit_alarms(
    alarms: list[Component], component: Component, fresh: Component, is_changed: bool, moves: bool
) -> None:
    """The book has the first of the alarms that ring beforehand. Clearing it clears them all."""
    if not fresh.children:
        component.children = [each for each in component.children if each not in alarms]
    elif not alarms:
        component.children += fresh.children
    elif is_changed or (moves and "P" not in alarms[0].text("TRIGGER")):  # it names an instant
        _replace(alarms[0], "TRIGGER", _lines(fresh.children[0], "TRIGGER"))


def _replace_text(component: Component, name: str, value: str, fresh: Component) -> None:
    lines = _lines(fresh, name)
    if name == "DESCRIPTION" and (url := component.text("URL")):
        # The reader shows the URL as the description's last paragraph.
        rest = "\n\n".join(each for each in value.split("\n\n") if each != url)
        escaped = re.sub(r"[\\;,]", r"\\\g<0>", rest).replace("\n", "\\n")
        lines = [f"{name}:{escaped}"] if rest else []
    if lines and component.all(name):
        had = component.all(name)[0].parameters
        kept = Parameters({key: had[key] for key in had if key not in ABOUT_THE_VALUE})
        if kept:
            lines = [f"{name};{kept.to_ical().decode()}{lines[0].removeprefix(name)}"]
    _replace(component, name, lines)


def _lines(component: Component, name: str) -> list[str]:
    return [line for each, line in component.lines if each == name]


def _replace(component: Component, name: str, lines: list[str]) -> None:
    if lines != _lines(component, name):
        others = [each for each in component.lines if each[0] != name]
        component.lines = others + [(name, line) for line in lines]


def _zones_in(component: Component) -> list[str]:
    return [Contentline(line).parts()[1].get("TZID", "") for _, line in component.lines]


def _folded(component: Component) -> list[str]:
    own = [Contentline(line).to_ical().decode() for _, line in component.lines]
    inner = [line for child in component.children for line in _folded(child)]
    return [f"BEGIN:{component.kind}", *own, *inner, f"END:{component.kind}"]
