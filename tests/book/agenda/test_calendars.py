"""The rules for events that are in calendars, with no network: `Refresh` writes as a sync does."""

from datetime import datetime, timedelta
from random import Random

import pytest
from msgspec import structs

from duebook.book.agenda.edit import UpdateAgenda
from duebook.book.agenda.fields import blank_event, with_fields
from duebook.book.agenda.listing import ListEvents
from duebook.book.agenda.read import GetAgenda
from duebook.book.agenda.reminders import Ring
from duebook.book.agenda.series_changes import ready_to_store
from duebook.book.calendars.commands import AddCalendar, RemoveCalendar
from duebook.book.core.command import Result, Write
from duebook.book.core.records import Calendar, Event
from duebook.common.caller import AGENDA_READ, AGENDA_WRITE, SCOPES, Grant
from duebook.common.errors import Code, Refusal
from duebook.jobs import turn
from tests.book.agenda.helpers import add, edit
from tests.support.books import export, take
from tests.support.machine import Machine

MONDAY = "2027-01-04"
STAND_UP = {"title": "Stand-up", "start": f"{MONDAY}T10:00", "end": "11:00", "recurrence": "weekly"}


class Refresh(Write[Result]):
    calendar: str
    uid: str
    fields: dict
    columns: dict

    def apply(self, tx):
        tx.is_refresh = True
        home = tx.first(Calendar, "name = ?", self.calendar).id
        old = tx.first(Event, "uid = ? AND calendar_id = ?", self.uid, home)
        new = with_fields(tx, old or blank_event(tx.new_id(Event), self.uid), self.fields, [])
        new = structs.replace(ready_to_store(old, new, []), calendar_id=home, **self.columns)
        tx.save("fetched", [(old, new)])
        return Result()


def fetch(book, calendar, uid="meeting", fields=STAND_UP, **columns):
    return book.run(Refresh(calendar, uid, fields, columns), book.caller).revision


def connect(book, name, kind="caldav", **options):
    added = book.call(AddCalendar, name=name, kind=kind, host="cal.example.com", **options)
    with turn(book, f"calendar {added.calendar.uid}"):
        return added


def monday(book, **options):
    return [(each.title, each.calendar) for each in book.agenda(MONDAY, MONDAY, **options)]


def refusal_of(call, *arguments, **options):
    with pytest.raises(Refusal) as refused:
        call(*arguments, **options)
    return refused.value


@pytest.mark.parametrize(
    ("reason", "calendar", "columns"),
    [
        ("subscription", {"kind": "feed"}, {}),
        ("attendees", {}, {"read_only": "attendees"}),
        ("server", {"read_only": True}, {}),
    ],
)
def test_nothing_changes_a_read_only_event(book, reason, calendar, columns):
    connect(book, "Work", **calendar)
    fetch(book, "Work", **columns)
    renamed = fetch(book, "Work", fields={"title": "Planning"})
    before = book.agenda(MONDAY, days=30)
    assert {each.read_only for each in before} == {reason} == {book.events()[0].read_only}
    one = {"occurrence": "2027-01-11"}
    for scope in ({}, one, {**one, "following": True}):
        ops = [
            {"op": "edit", "title": "Mine"},
            {"op": "edit", "calendar": "none"},
            {"op": "remove"},
        ]
        batch = book.call(UpdateAgenda, ops=[{**op, **scope, "event_id": "e1"} for op in ops])
        for outcome in batch.outcomes:
            assert outcome.code == "READ_ONLY"
            assert outcome.message.endswith('Change it in the calendar "Work" at cal.example.com.')
    assert "read-only" in str(refusal_of(book.undo, renamed))
    for calendar_file in ("SUMMARY:Mine", "STATUS:CANCELLED"):
        text = export(book, "ics").replace("SUMMARY:Planning", calendar_file)
        assert "read-only here" in " ".join(take(book, "work.ics", text).sentences())
    assert book.agenda(MONDAY, days=30) == before
    assert book.log()[0].revision == renamed


def test_an_edit_cannot_be_undone_once_the_event_has_attendees(book):
    connect(book, "Home", default=True)
    fetch(book, "Home")
    edit(book, location="Lyon")
    fetch(book, "Home", fields={}, read_only="attendees")
    assert "has attendees" in str(refusal_of(book.undo))


def test_new_events_go_in_the_default_calendar_and_can_be_moved(book):
    connect(book, "Work", "feed")
    connect(book, "Home", default=True)
    connect(book, "Club", default=True)
    assert [each.default for each in book.calendars()] == [False, False, True]
    chosen = [add(book, MONDAY, calendar=name).event.calendar for name in (None, "home", "None")]
    assert chosen == ["Club", "Home", None]
    assert refusal_of(add, book, MONDAY, calendar="Work").code == "READ_ONLY"
    assert '"Work", "Home", "Club"' in str(refusal_of(add, book, MONDAY, calendar="Hone"))
    assert refusal_of(book.edit_calendar, "Work", default=True).code == "READ_ONLY"

    assert edit(book, calendar="Work").code == "READ_ONLY"
    assert edit(book, calendar="Club").code == "NO_CHANGE"
    assert 'now in "Home"' in edit(book, calendar="Home").message
    assert book.log()[0].changes[0].detail == "calendar"
    assert edit(book, title="Padded", calendar=None).ok
    assert "now in no calendar" in edit(book, calendar="none").message
    book.undo()
    assert book.events()[0].calendar == "Home"


def test_a_series_moves_whole_or_from_one_occurrence_on(book):
    connect(book, "Home")
    book.add_events(STAND_UP)
    one = {"occurrence": "2027-01-11", "calendar": "Home"}
    assert edit(book, **one).code == "BAD_ARGUMENT"
    assert edit(book, **one, following=True).ok
    assert edit(book, event_id="e2", occurrence="2027-01-18", following=True, title="Later").ok
    assert [each.calendar for each in book.agenda(MONDAY, days=21)] == [None, "Home", "Home"]
    assert edit(book, occurrence=MONDAY, whole_series=True, calendar="Home").ok
    assert monday(book) == [("Stand-up", "Home")]


def test_busy_events_clash_even_when_hidden_and_free_ones_do_not(book):
    connect(book, "Work", "feed")
    fetch(book, "Work")
    fetch(book, "Work", "other", {**STAND_UP, "title": "Focus time"}, free=True)
    book.edit_calendar("Work", hidden=True)
    assert add(book, f"{MONDAY}T10:30").notes == ['it clashes with e1 "Stand-up"']
    assert [title for title, _ in monday(book)] == ["Stand-up", "Focus time", "Retro"]
    shown = book.call(GetAgenda, days=3, hidden=False)
    assert ([each.title for each in shown.occurrences], shown.hidden) == (["Retro"], 2)


def test_only_a_subscriptions_reminders_are_silent(machine, book):
    for name, kind in {"Work": "feed", "Home": "caldav"}.items():
        connect(book, name, kind)
        fetch(book, name, name, {**STAND_UP, "title": name, "alarm_minutes_before": 10})
    machine.clock.advance(days=1, hours=21, minutes=55)
    assert [each.title for each in book.call(Ring, after_gap=False).reminders] == ["Home"]


def test_copies_of_one_event_are_shown_once_while_they_agree(book):
    connect(book, "Work", "feed")
    connect(book, "Home")
    fetch(book, "Work")
    fetch(book, "Home")
    assert monday(book) == [("Stand-up", "Home")]
    listed = book.call(ListEvents)
    assert (listed.total, listed.outside) == (1, 0)
    assert export(book, "ics").count("UID:meeting") == 1
    assert add(book, f"{MONDAY}T10:30").notes == ['it clashes with e2 "Stand-up"']
    book.undo()
    book.edit_calendar("Home", hidden=True)
    assert monday(book, hidden=False) == [("Stand-up", "Work")]
    assert "is hidden" in edit(book, event_id="e2", description="Short").message

    assert "clashes" not in edit(book, event_id="e2", start=f"{MONDAY}T10:15").message
    assert monday(book) == [("Stand-up", "Work"), ("Stand-up", "Home")]
    book.remove_events("e2")
    book.undo()
    assert edit(book, event_id="e2", calendar="none").ok
    fetch(book, "Home")
    assert edit(book, event_id="e2", calendar="Home").code == "CONFLICT"


def test_copies_of_one_event_ring_once_and_not_again_when_one_is_hidden(machine, book):
    for name in ("Home", "Club"):
        connect(book, name)
        fetch(book, name, fields={**STAND_UP, "alarm_minutes_before": 10})
    machine.clock.advance(days=1, hours=21, minutes=55)
    assert [each.id for each in book.call(Ring, after_gap=False).reminders] == ["e1"]
    book.edit_calendar("Home", hidden=True)
    assert book.call(Ring, after_gap=False).reminders == []


def test_a_page_is_the_same_as_that_part_of_the_whole_list(machine, book):
    chance, zones = Random(1), ["Pacific/Kiritimati", "Etc/GMT+12", "UTC"]
    connect(book, "Work", "feed")
    connect(book, "Home")
    for number in range(60):
        start = datetime(2026, 12, 28) + timedelta(hours=chance.randrange(700))
        timed = {"start": start.isoformat(), "timezone": chance.choice(zones)}
        fields = chance.choice([timed, timed, {"start": start.date().isoformat()}])
        fields |= {"title": "Call", "recurrence": "weekly" if number % 15 == 0 else None}
        for name in ("Work", "Home")[: chance.choice([1, 1, 1, 2])]:
            fetch(book, name, str(number), fields)
    dues = [datetime(2026, 12, 28) + timedelta(hours=chance.randrange(900)) for _ in range(30)]
    book.add([{"text": "Pay", "due": due.isoformat()[: chance.choice([10, 16])]} for due in dues])
    for reader in (book, *(machine.open(zone=zone) for zone in zones[:2])):
        for window in ({}, {"to": "2027-01-20"}, {"from": "2027-01-09", "include_past": True}):
            whole = reader.call(ListEvents, **window)
            for offset in range(0, 65, 5):
                page = reader.call(ListEvents, **window, limit=5, offset=offset)
                assert page == structs.replace(whole, events=whole.events[offset:][:5])


def test_the_state_follows_the_last_sync(machine, book):
    def state():
        (calendar,) = book.call(ListEvents).calendars
        return calendar.state

    uid = book.call(AddCalendar, name="Home", kind="caldav", host="", default=True).calendar.uid
    assert state() == "new"
    with turn(book, f"calendar {uid}"):
        pass
    machine.clock.advance(minutes=15)
    assert (state(), add(book, MONDAY).notes) == ("ok", [])
    machine.clock.advance(minutes=1)
    assert state() == "stale"
    assert "is stale, and was last refreshed on Sat" in add(book, MONDAY).notes[0]
    with pytest.raises(Refusal), turn(book, f"calendar {uid}"):
        raise Refusal(Code.WRONG_PASSWORD, "No.")
    assert state() == "failing"


def test_a_restored_calendar_is_not_taken_for_current(book):
    connect(book, "Work", "feed")
    book.restore(book.backup().path)
    assert book.calendars()[0].state == "new"


def test_a_bare_undo_passes_over_a_refresh(book):
    connect(book, "Home")
    add(book, MONDAY)
    fetched = fetch(book, "Home")
    renamed = fetch(book, "Home", fields={"title": "Planning"})
    book.undo()
    assert monday(book) == [("Planning", "Home")]
    book.undo(renamed)
    assert "would be deleted there too" in str(refusal_of(book.undo, fetched))
    assert monday(book) == [("Stand-up", "Home")]


def test_adding_changing_and_removing_a_calendar_are_undone(book):
    added = connect(book, "Work", "feed").revision
    fetch(book, "Work")
    book.edit_calendar("Work", name="Office", color="red", hidden=True)
    assert book.call(RemoveCalendar, calendar="office").removed == 1
    assert book.events() == book.calendars() == []
    book.undo()
    book.undo()
    assert monday(book, hidden=False) == [("Stand-up", "Work")]
    undone = book.undo()
    assert undone.undone.revision == added
    assert book.events() == book.calendars() == []
    book.undo(undone.revision)
    assert monday(book) == [("Stand-up", "Work")]


def test_an_undo_leaves_no_namesake_no_second_default_and_no_event_without_its_calendar(book):
    connect(book, "Home", default=True)
    add(book, MONDAY)
    event_removed = book.remove_events("e1").revision
    removed = book.call(RemoveCalendar, calendar="Home").revision
    assert "calendar that has been removed" in str(refusal_of(book.undo, event_removed))
    connect(book, "HOME", default=True)
    assert "name of another" in str(refusal_of(book.undo, removed))
    book.edit_calendar("Home", name="Club")
    assert "would be the default" in str(refusal_of(book.undo, removed))


@pytest.mark.parametrize("name", ["", "none", "work", "x" * 500])
def test_a_calendar_needs_a_name_of_its_own(laptop, name):
    book = laptop.open()
    connect(book, "Work")
    connect(book, "Home")
    assert refusal_of(connect, book, name).details["field"] == "name"
    assert refusal_of(book.edit_calendar, "Home", name=name).details["field"] == "name"


def test_a_token_sees_events_and_states_but_no_host_and_manages_nothing(machine, book):
    added = connect(book, "Work", "feed")
    fetch(book, "Work")
    with pytest.raises(Refusal), turn(book, f"calendar {added.calendar.uid}"):
        raise Refusal(Code.NO_REPLY, "cal.example.com did not answer.")
    connect(book, "Home", default=True)
    holder = machine.open(who="team", grant=Grant(list(SCOPES), personal=True))
    agenda = holder.call(GetAgenda)
    assert (agenda.occurrences[0].calendar, agenda.calendars[0].state) == ("Work", "failing")
    assert "example.com" not in repr([agenda, holder.log(), edit(holder, title="Mine")])
    assert refusal_of(holder.calendars).code == "SCOPE_DENIED"
    assert refusal_of(holder.edit_calendar, "Work", hidden=True).code == "SCOPE_DENIED"
    assert "not yours" in str(refusal_of(holder.undo, added.revision))

    reader = machine.open(who="reader", grant=Grant([AGENDA_READ]))
    assert monday(reader) == [("Stand-up", "Work")]
    writer = machine.open(who="writer", grant=Grant([AGENDA_WRITE]))
    told = [add(writer, f"{MONDAY}T10:30"), edit(writer, title="Mine")]
    told.append(refusal_of(add, writer, MONDAY, calendar="?"))
    assert not any(word in repr(told) for word in ("Work", "Home", "Stand-up"))
    assert monday(book)[1] == ("Retro", "Home")


def test_an_export_restores_calendars_and_merges_without_them(book, tmp_path):
    for name, kind in {"Work": "feed", "Home": "caldav"}.items():
        connect(book, name, kind)
        fetch(book, name, name, {**STAND_UP, "title": name}, read_only="attendees")
    (folder := tmp_path / "other").mkdir()
    with Machine(folder, str(folder / "empty.db")) as other:
        restored = other.open()
        take(restored, "book.json", export(book))
        assert monday(restored) == monday(book)
        assert {(each.state, each.connected) for each in restored.calendars()} == {("new", False)}
        other.address = str(folder / "used.db")
        used = other.open()
        used.add("Already here")
        assert '"Work"' in " ".join(take(used, "book.json", export(book)).sentences())
        assert (monday(used), used.calendars()) == ([("Home", None)], [])
        assert edit(used, title="Mine").ok
