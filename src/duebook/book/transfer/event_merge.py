"""Merging an event of a calendar with the book's, which may have been edited here."""

from typing import Any

from msgspec import structs

from duebook.book.agenda.fields import blank_event
from duebook.book.agenda.remarks import Remark
from duebook.book.agenda.series import has_key, wall_of, with_bounds, with_until
from duebook.book.agenda.series_changes import carry_exceptions
from duebook.book.core.records import Event
from duebook.book.merge.three_way import Merged, Values, put
from duebook.book.transfer.task_values import in_words
from duebook.common.recurrence import as_rule

PLAIN = {
    "title": "name",
    "location": "location",
    "description": "description",
    "alarm_minutes_before": "alarm_minutes_before",
    "free": "free",
}
TIME = ("start", "zone", "length", "recurrence")
"""These depend on each other, so they merge as one field."""
SETS = ("extra", "skipped")
OCCURRENCES = "occurrences"


def event_values(event: Event) -> Values:
    """Each field of each changed occurrence merges on its own, as `changed KEY FIELD`."""
    values: Values = {"time": [getattr(event, column) for column in TIME]}
    for name, column in PLAIN.items():
        if (value := getattr(event, column)) not in (None, "") and value is not False:
            values[name] = value
    for name in SETS:
        put(values, name, getattr(event, name))
    for key, own in event.changed.items():
        # In a list, since an occurrence may differ by having no value.
        values |= {f"changed {key} {column}": [value] for column, value in own.items()}
    return values


def event_with(event: Event, values: Values) -> Event:
    """The reverse of `event_values`, without bounds. `event` gives what is not merged."""
    changed: dict[str, dict[str, Any]] = {}
    for name, value in values.items():
        if name.startswith("changed "):
            _, key, column = name.split(" ")
            changed.setdefault(key, {})[column] = value[0]
    columns = {column: values[name] for name, column in PLAIN.items() if name in values}
    columns |= dict(zip(TIME, values["time"], strict=True))
    columns |= {name: sorted(values.get(name, ())) for name in SETS}
    columns |= {"calendar_id": event.calendar_id, "read_only": event.read_only}
    return structs.replace(blank_event(event.id, event.uid), changed=changed, **columns)


def spelled_as(theirs: Event, others: list[Values]) -> Values:
    """Its values, with its rule as another version spells it if that means the same."""
    values = event_values(theirs)
    for other in others:
        if other["time"] == values["time"]:
            break
        if theirs.recurrence and other["time"][:-1] == values["time"][:-1]:
            same = with_until(structs.replace(theirs, recurrence=other["time"][-1]))
            if _meaning(same) == _meaning(theirs):
                return values | {"time": other["time"]}
    return values


def _meaning(event: Event) -> tuple[list[str], str | None]:
    """UNTIL is left out of the rule's parts, since `until` holds its meaning."""
    rule = as_rule(event.recurrence or "", wall_of(event.start))
    until = event.until if event.zone else event.until and event.until[:10]
    return sorted(part for part in rule.split(";") if not part.startswith("UNTIL")), until


def keep_occurrence(theirs: Values, base: Values, key: str) -> None:
    """Put one occurrence back as it was last imported."""
    for name in [name for name in theirs | base if name.startswith(f"changed {key} ")]:
        put(theirs, name, base.get(name))
    for name in SETS:
        others = [each for each in theirs.get(name, ()) if each != key]
        put(theirs, name, sorted([*others, key] if key in base.get(name, ()) else others))


def merged_event(ours: Event, theirs: Event, merged: Merged) -> Event:
    """Exceptions that one side made follow the series to where the other has moved it."""
    event = with_until(event_with(ours, merged.values))
    skipped = set(event.skipped)
    changed = {key: own for key, own in event.changed.items() if key not in skipped}
    misfits = {key for key in (*skipped, *changed) if not has_key(event, wall_of(key))}
    if misfits:
        origin = ours if "time" in merged.taken else theirs
        loose = structs.replace(
            event,
            extra=[],
            skipped=sorted(skipped & misfits),
            changed={key: own for key, own in changed.items() if key in misfits},
        )
        lost: list[Remark] = []
        carried = carry_exceptions(
            origin, loose, wall_of(event.start) - wall_of(origin.start), lost
        )
        skipped = skipped - misfits | set(carried.skipped)
        changed = {key: own for key, own in changed.items() if key not in misfits} | carried.changed
        changed = {key: own for key, own in changed.items() if key not in skipped}
        if lost:
            merged.conflicts.append("skipped")
    return with_bounds(structs.replace(event, skipped=sorted(skipped), changed=changed))


def field_names(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name if name in (*PLAIN, "time") else OCCURRENCES for name in names))


def their_values(theirs: Event, names: list[str], *, in_full: bool = False) -> dict[str, str]:
    """In words, by `field_names`."""
    words = {name: in_words(getattr(theirs, column)) for name, column in PLAIN.items()}
    words["time"] = " ".join(filter(None, [theirs.start, theirs.zone, theirs.recurrence]))
    days = (name.split(" ")[1] for name in names if name.startswith("changed "))
    if in_full:
        words["time"] += f", for {theirs.length // 60} minutes"
        days = (
            f"{name.removeprefix('changed ')} {in_words(event_values(theirs).get(name, [None])[0])}"
            for name in names
            if name.startswith("changed ")
        )
    words[OCCURRENCES] = ", ".join(dict.fromkeys(days)) or words["time"]
    return {name: words[name] for name in field_names(names)}
