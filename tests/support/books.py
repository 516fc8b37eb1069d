"""A book with some of everything in it, and short ways to import and export."""

from duebook.book.agenda.add import AddEvents
from duebook.book.agenda.edit import RemoveEvents, UpdateEvents
from duebook.book.agenda.read import GetAgenda
from duebook.book.integrity import CheckBook
from duebook.formats import registry


def one(book, op, task=None, **fields):
    """The outcome of one operation."""
    (outcome,) = book.update([{"op": op, "task": task, **fields}]).outcomes
    return outcome


def is_sound(machine):
    """What `duebook doctor` asks of the book, without the server that it also starts."""
    report = machine.open().call(CheckBook)
    return (report.faults, report.loops) == ([], [])


def take(book, name, content, **options):
    command = registry.read_file(name, content if isinstance(content, bytes) else content.encode())
    for option, value in options.items():
        setattr(command, option, value)
    return book.run(command, book.caller)


def export(book, format_name="json", project=None):
    return registry.write_file(lambda command: book.run(command, book.caller), format_name, project)


def fill(machine):
    folder = machine.repository("shop", "https://example.com/acme/shop.git")
    book, shop, agent = machine.open(), machine.open(cwd=folder), machine.open("a", cwd=folder)
    shop.add(
        [
            {"text": "Cut the tokens", "group": "Build", "priority": "high", "tags": ["css"]},
            {"text": "Déployer 上线", "group": "Ship", "after": ["#1"], "due": "2027-03-01T09:00"},
            {"text": "x ray", "description": "# Steps\n- [ ] one\n```\n<!--", "color": "red"},
            {"text": "Finished", "group": "Ship", "priority": "low", "pinned": True},
            "Dropped",
            "The password is swordfish",
        ],
        list="Sprint",
        create_list=True,
        steps_in_order=True,
        decisions=["Colours come from the tokens"],
    )
    shop.add({"text": "Loose end", "due": "2027-02-01", "alarm_minutes_before": 0})
    shop.update_lists([{"op": "list.create", "name": "Empty", "color": "teal"}])
    book.add("Dentist", list="Personal")
    agent.update([{"op": "claim", "task": "t1"}, {"op": "note", "task": "t1", "text": "First"}])
    agent.todo_write(
        [{"id": "1", "content": "Read the brief", "status": "pending", "priority": "low"}]
    )
    machine.clock.advance(seconds=30)
    shop.update(
        [
            {"op": "complete", "task": "t4"},
            {"op": "remove", "task": "t5"},
            {"op": "remove", "task": "t6", "permanent": True},
        ]
    )
    retro = {"title": "Retro", "start": "2027-01-04T16:00", "end": "17:00", "recurrence": "weekly"}
    book.call(AddEvents, events=[retro, {"title": "Holiday", "start": "2027-01-06"}])
    moved = {"event_id": "e1", "occurrence": "2027-01-11", "start": "2027-01-12T10:00"}
    assert book.call(UpdateEvents, changes=[moved]).applied
    assert book.call(RemoveEvents, event_ids=["e1"], occurrence="2027-01-18").applied
    return book


def visible(book):
    """The tasks by their text, and the coming events, without what differs between books."""
    tasks = book.tasks(include_done=True) + book.tasks(archived=True)
    texts = {task.id: task.text for task in tasks}
    fields = ("project", "list_name", "group", "description", "priority", "tags", "due", "color")
    fields += ("alarm_minutes_before", "pinned", "done", "archived", "uid", "notes")
    coming = book.call(GetAgenda, days=40, tasks=False).occurrences
    return (
        {
            t.text: [*(getattr(t, name) for name in fields), [texts[o] for o in t.after]]
            for t in tasks
        },
        [(event.title, event.start, event.end) for event in coming],
    )
