"""Every field in the table goes through every operation, and through every door."""

import pytest

from duebook.book.agenda import fields
from duebook.book.agenda.fields import CLEARABLE, FIELDS, NAMES
from duebook.book.agenda.info import EventInfo, Occurrence
from duebook.book.core.records import Event
from duebook.cli.agenda import add_event, edit_event
from duebook.mnemosyne import agenda as mnemosyne
from tests.book.agenda.field_values import VALUES, fields_of, full_event
from tests.book.agenda.helpers import edit
from tests.support.books import export, take
from tests.support.machine import Machine

PER_OCCURRENCE = [field.name for field in FIELDS if field.per_occurrence]
SECOND_DAY = "2031-05-12"
FOLLOWERS = {"start": {"end"}, "all_day": {"start", "end", "timezone"}}
"""By field, the others that change along with each."""
NOT_IN_ICALENDAR = set()
NOT_ON_THE_COMMAND_LINE = set()
NOT_IN_MNEMOSYNE = {"timezone"}  # its protocol has no zones


def names_in(struct):
    return set(struct.__struct_fields__)


def series(book):
    return fields_of(next(event for event in book.events() if event.id == "e1"))


def occurrences(book):
    """The first three weeks."""
    return [fields_of(each) for each in book.agenda("2031-05-05", days=21, tasks=False)]


def differing(before, after):
    return {name for name in NAMES if before[name] != after[name]}


def on_second_day(value):
    return value.replace("2031-05-05", SECOND_DAY) if isinstance(value, str) else value


def test_the_table_names_every_column_argument_and_shown_field():
    columns = {field.column for field in FIELDS if field.column}
    bookkeeping = {
        "id",
        "uid",
        "calendar_id",
        "read_only",
        "free",
        *fields.EXCEPTION_COLUMNS,
        *Event.derived,
    }
    assert names_in(Event) - bookkeeping == columns
    names = set(NAMES)
    assert set(VALUES) == names
    assert names_in(fields.NewEvent) - {"calendar"} == names
    assert names_in(fields.EventEdit) - {"event_id", "occurrence", "calendar", "clear"} == names
    from_a_calendar = {"calendar", "read_only", "free"}
    assert (
        names_in(Occurrence) - from_a_calendar - {"id", "kind", "at", "occurrence", "overdue"}
        == names
    )
    of_a_series = {"repeats", "until", "next", "in_window", *fields.EXCEPTION_COLUMNS}
    assert names_in(EventInfo) - {"id", "kind"} - of_a_series - from_a_calendar == names
    for field in FIELDS:
        assert sum(map(bool, (field.read, field.task_field, field.is_timing))) == 1, field.name


def test_every_field_is_added_and_shown_and_comes_back_after_a_removal(book):
    assert fields_of(book.add_events(full_event()).added[0].event) == full_event()
    assert series(book) == occurrences(book)[0] == full_event()
    book.remove_events("e1")
    book.undo()
    assert series(book) == full_event()


@pytest.mark.parametrize("field", FIELDS, ids=NAMES)
def test_a_field_is_edited_logged_and_undone(book, field):
    name, values = field.name, VALUES[field.name]
    book.add_events(full_event())
    assert edit(book, **{name: values.second}, was={name: values.second}).code == "CONFLICT"
    assert edit(book, **{name: values.second}, was={name: values.first}).ok
    assert series(book)[name] == occurrences(book)[0][name] == values.second
    assert differing(full_event(), series(book)) == {name, *FOLLOWERS.get(name, ())}
    if field.column:
        assert book.log()[0].changes[0].detail == fields.LABELS[field.column] == name
    book.undo()
    assert series(book) == full_event()


@pytest.mark.parametrize("name", NAMES)
def test_a_field_is_cleared_if_the_table_allows_it(book, name):
    book.add_events(full_event())
    if name not in CLEARABLE:
        assert edit(book, clear=[name]).code == "BAD_ARGUMENT"
        return
    for change in ({"clear": [name]}, {name: None}):
        assert edit(book, **change).ok
        assert series(book) == {**full_event(), name: VALUES[name].empty}
        book.undo()
        assert series(book) == full_event()


@pytest.mark.parametrize("name", NAMES)
def test_a_field_of_one_occurrence_is_edited_cleared_and_undone(book, name):
    book.add_events(full_event())
    before = occurrences(book)
    if name not in PER_OCCURRENCE:
        assert not edit(book, occurrence=SECOND_DAY, **{name: VALUES[name].second}).ok
        assert occurrences(book) == before
        return
    changes = {on_second_day(VALUES[name].second): {name: on_second_day(VALUES[name].second)}}
    if name in CLEARABLE:
        changes[VALUES[name].empty] = {"clear": [name]}
    for expected, change in changes.items():
        assert edit(book, occurrence=SECOND_DAY, **change).ok
        first, second, third = occurrences(book)
        assert (first, second[name], third) == (before[0], expected, before[2])
        assert differing(before[1], second) == {name, *FOLLOWERS.get(name, ())}
        (listed,) = book.events()[0].changed.values()
        shown = differing(before[1], second) - {"all_day", "timezone"}  # these show in the times
        assert listed == {each: second[each] for each in shown}
        assert book.log()[0].changes[0].detail == "occurrences"
        book.undo()
        assert occurrences(book) == before


@pytest.mark.parametrize("route", ["json into an empty book", "json into a used book", "ics"])
def test_every_field_survives_export_and_import(book, tmp_path, route):
    """There is one series for each field, in which the second occurrence has that one changed."""
    left_out = NOT_IN_ICALENDAR if route == "ics" else set()
    for name in PER_OCCURRENCE:
        (event_id,) = book.add_events(full_event()).ids
        change = {name: on_second_day(VALUES[name].second)}
        assert edit(book, event_id=event_id, occurrence=SECOND_DAY, **change).ok
    book.add_events({"title": "Nothing else is set", "start": "2031-05-06"})

    (folder := tmp_path / "other").mkdir()
    with Machine(folder, str(folder / "duebook.db")) as other:
        copy = other.open()
        if route == "json into a used book":
            copy.add("Already here")
        extension = route.split()[0]
        result = take(copy, f"book.{extension}", export(book, extension))
        assert result.restored == (route == "json into an empty book")
        assert series(copy)["title"] == VALUES["title"].first
        pairs = zip(occurrences(book), occurrences(copy), strict=True)
        assert set().union(*(differing(ours, theirs) for ours, theirs in pairs)) == left_out


def command_line_arguments(command, values):
    arguments = []
    for parameter in command.params:
        if parameter.name not in values:
            continue
        value = values[parameter.name]
        if parameter.param_type_name == "argument":
            arguments.append(value)
        elif parameter.is_flag:
            arguments.append(parameter.opts[0] if value else parameter.secondary_opts[0])
        else:
            arguments += [parameter.opts[0], value]
    return arguments


def test_the_command_line_adds_and_edits_every_field(laptop):
    book = laptop.open()
    names = set(NAMES) - NOT_ON_THE_COMMAND_LINE
    for command in (add_event, edit_event):
        assert {parameter.name for parameter in command.params} & set(NAMES) == names
    laptop.run("agenda", "add", *command_line_arguments(add_event, full_event()))
    assert differing(full_event(), series(book)) == NOT_ON_THE_COMMAND_LINE
    changes = {name: VALUES[name].second for name in names - {"all_day"}}
    for change in (changes, {"all_day": True}):
        laptop.run("agenda", "edit", "e1", *command_line_arguments(edit_event, change))
        shown = laptop.json("agenda", "--from", "2031-05-05")[0]
        assert {name: shown[name] for name in change} == change


def test_the_tools_list_every_field(laptop):
    schemas = {tool.name: tool.input_schema["properties"] for tool in laptop.agent().tools()}
    assert set(schemas["agenda_add"]["events"]["items"]["properties"]) == {*NAMES, "calendar"}
    assert set(schemas["agenda_update"]["changes"]["items"]["properties"]) >= set(NAMES)


def test_apps_can_set_every_field_of_their_protocol():
    assert set(NAMES) - set(mnemosyne.NAMES.values()) == NOT_IN_MNEMOSYNE
