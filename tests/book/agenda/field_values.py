"""For each field of an event, values to test it with. A new field needs a row here."""

from msgspec import Struct, to_builtins

from duebook.book.agenda.fields import NAMES


class Values(Struct):
    """Each value is written as callers give it, which is also how it is shown."""

    first: object
    second: object
    """What an edit changes it to."""
    empty: object = None
    """What is shown once it is cleared."""


VALUES = {
    "title": Values("Retro", "Rétro; part 2"),
    "start": Values("2031-05-05T16:00:00+02:00", "2031-05-05T15:00:00+02:00"),
    "end": Values("2031-05-05T17:00:00+02:00", "2031-05-05T18:30:00+02:00"),
    "all_day": Values(False, True),
    "timezone": Values("Europe/Berlin", "Europe/Rome"),
    "location": Values("Room 2", "Lyon, 3rd floor", empty=""),
    "description": Values("Bring notes", "Two\nlines", empty=""),
    "recurrence": Values("weekly", "daily"),
    "alarm_minutes_before": Values(15, 0),
}


def full_event():
    """An event with every field set."""
    return {name: values.first for name, values in VALUES.items()}


def fields_of(shown):
    """The fields of an `EventInfo` or an `Occurrence`, as JSON has them."""
    values = to_builtins(shown)
    return {name: values[name] for name in NAMES}
