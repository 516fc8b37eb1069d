"""How the history spells an edit: the fields that differ, with their values on each side.

A field that holds many occurrences is spelled one at a time, as `changed.KEY`, so that the history
grows with the edit and not with the series. None stands for a key that is absent.
"""

from typing import Any, cast

from msgspec import structs

from duebook.book.core.records import Record
from duebook.book.core.tables import R

Values = dict[str, Any]


def difference(old: Record, new: Record, names: list[str]) -> tuple[Values, Values]:
    """The values before and after, given the names of the fields that differ."""
    before: Values = {}
    after: Values = {}
    for name in names:
        if name not in old.keyed:
            before[name], after[name] = getattr(old, name), getattr(new, name)
            continue
        had, has = _by_key(old, name), _by_key(new, name)
        for key in sorted(had.keys() | has.keys()):
            if had.get(key) != has.get(key):
                before[f"{name}.{key}"], after[f"{name}.{key}"] = had.get(key), has.get(key)
    return before, after


def field_of(name: str) -> str:
    return name.partition(".")[0]


def value_of(record: Record, name: str) -> Any:
    field, _, key = name.partition(".")
    return _by_key(record, field).get(key) if key else getattr(record, field)


def with_values(record: R, values: Values) -> R:
    fields: Values = {}
    keyed: dict[str, Values] = {}
    for name, value in values.items():
        field, _, key = name.partition(".")
        if key:
            keyed.setdefault(field, {})[key] = value
        else:
            fields[field] = value
    for field, changes in keyed.items():
        merged = _by_key(record, field) | changes
        present = {key: value for key, value in merged.items() if value is not None}
        fields[field] = present if isinstance(getattr(record, field), dict) else sorted(present)
    return structs.replace(record, **fields)


def _by_key(record: Record, field: str) -> Values:
    """A sorted list of keys is read as a mapping to True."""
    stored = getattr(record, field)
    return cast(Values, stored) if isinstance(stored, dict) else dict.fromkeys(stored, True)
