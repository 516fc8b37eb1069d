"""Undoing a revision together with the later ones that are in its way."""

import random
from contextlib import suppress

import pytest
from msgspec import structs

from duebook import Refusal
from duebook.book.transfer.backup import GetWholeBook
from duebook.common.caller import SCOPES, Grant
from tests.support.seeds import seeded


def in_the_way(book, revision, **options):
    with pytest.raises(Refusal) as refused:
        book.undo(revision, **options)
    assert refused.value.code == "UNDO_CONFLICT"
    return [each.revision for each in refused.value.details["later"]]


def undo_with_later(book, revision):
    try:
        return book.undo(revision)
    except Refusal as refusal:
        if "later" not in refusal.details:
            raise
        return book.undo(revision, with_later=[each.revision for each in refusal.details["later"]])


def undone(book):
    return {each.revision for each in book.log(limit=1000, changes=0) if each.undone_by}


def test_it_names_all_that_is_in_the_way_and_nothing_else(machine, book):
    agent = machine.open("a")
    plan = book.add(["a", "b"]).revision
    book.add(["other", "another"])
    claim = agent.update_many(["t1"], {"op": "claim"}).revision
    both = book.update_many(["t2", "t3"], {"op": "edit", "priority": "low"}).revision
    book.update_many(["t3"], {"op": "edit", "text": "another field"})
    on_top = book.update_many(["t3"], {"op": "edit", "priority": "high"}).revision
    book.undo(book.update_many(["t1"], {"op": "note", "text": "taken back"}).revision)
    book.update_many(["t4"], {"op": "complete"})
    assert in_the_way(book, plan) == [on_top, both, claim]
    note = agent.update_many(["t1"], {"op": "note", "text": "meanwhile"}).revision
    later = in_the_way(book, plan, with_later=[on_top, both, claim])
    assert later == [note, on_top, both, claim]
    before, was_undone = book.tasks(include_done=True), undone(book)

    result = book.undo(plan, with_later=later)
    left = [(task.text, task.priority, task.done) for task in book.tasks(include_done=True)]
    assert left == [("another field", None, False), ("another", None, True)]
    assert undone(book) - was_undone == {plan, *later}
    redo = book.undo(result.revision)
    assert book.tasks(include_done=True) == before
    assert undone(book) - was_undone == {result.revision}
    book.undo(redo.revision)
    assert undone(book) - was_undone == {plan, *later, redo.revision}


def test_a_claim_that_was_released_is_not_in_the_way(machine):
    folder = machine.repository("shop")
    book, agent = machine.open(cwd=folder), machine.open("a", cwd=folder)
    book.add("a")
    agent.next(claim=True)
    book.update_many(["t1"], {"op": "release"})
    assert book.tasks()[0].branch == "main"
    book.undo(1)
    assert book.tasks() == []


def test_the_link_that_would_close_a_loop_is_named(book):
    book.add(["a", {"text": "b", "after": ["#1"]}, "c"])
    unlinked = book.update_many(["t2"], {"op": "edit", "clear": ["after"]}).revision
    book.update_many(["t1"], {"op": "edit", "priority": "low"})
    linked = book.update_many(["t1"], {"op": "wait", "after": "t2"}).revision
    assert in_the_way(book, unlinked) == [linked]


def test_a_token_neither_learns_of_nor_undoes_what_it_cannot_see(machine, book):
    machine.open(project="shop").add("first")
    token = machine.open(project="shop", who="mate", grant=Grant(list(SCOPES), project_id=1))
    plan = token.add("a").revision
    own = token.update_many(["t2"], {"op": "complete"}).revision
    assert in_the_way(token, plan) == [own]
    hidden = book.add({"text": "secret", "after": ["t2"]}, list="Personal").revision
    for later in ([], [own], [hidden, own]):
        with pytest.raises(Refusal, match="not yours to undo") as refused:
            token.undo(plan, with_later=later)
        assert refused.value.details == {"revision": plan}
        assert "t3" not in str(refused.value)
    assert in_the_way(book, plan) == [hidden, own]


def write_something(chance, book, agent):
    ids = [task.id for task in book.tasks(include_done=True) + book.tasks(archived=True)] or ["t1"]
    some, other = chance.sample(ids, min(len(ids), chance.randint(1, 2))), chance.choice(ids)
    name, step = chance.choice("ABC"), chance.choice(["", "Build", "Ship"])
    task_op = chance.choice(
        [
            {"op": "edit", "priority": chance.choice(["high", "low", None])},
            {"op": "edit", "text": name},
            {"op": "edit", "after": chance.choice([[], [other]])},
            {"op": "complete", "done": chance.random() < 0.6},
            {"op": "move", "list": name},
            {"op": "move", "before": other},
            {"op": "move", "group": step},
            {"op": "note", "text": name},
            *({"op": op} for op in ("claim", "release", "remove", "restore")),
        ]
    )
    list_op = chance.choice(
        [
            {"op": "list.remove", "archive_tasks": True},
            {"op": "list.edit", "name": chance.choice("ABC")},
            {"op": "list.edit", "steps_in_order": chance.random() < 0.7},
        ]
    )
    status = chance.choice(["pending", "completed"])
    todos = [{"id": each, "content": each, "status": status} for each in chance.sample("xyz", 2)]
    day = f"2027-01-{chance.choice([4, 11, 18]):02}"
    event = {"event_id": chance.choice(["e1", "e2"]), "occurrence": chance.choice([None, day])}
    latest = max((each.revision for each in book.log(limit=1, changes=0)), default=1)
    writes = [
        (3, lambda: book.add([{"text": name, "group": step}] * 2, list=name, create_list=True)),
        (12, lambda: chance.choice([book, agent]).update_many(some, task_op)),
        (2, lambda: book.update_lists([{**list_op, "list": name}])),
        (1, lambda: agent.todo_write(todos)),
        (1, lambda: book.add_events({"title": name, "start": day, "recurrence": "weekly"})),
        (1, lambda: book.update_events({**event, "title": name})),
        (1, lambda: book.remove_events(event["event_id"], event["occurrence"])),
        (3, lambda: undo_with_later(book, chance.randint(max(1, latest - 6), latest))),
    ]
    weights, choices = zip(*writes, strict=True)
    with suppress(Refusal):
        chance.choices(choices, weights)[0]()


def records(book):
    """Each record's fields that have a history, by its table and id."""
    rows = book.call(GetWholeBook).rows
    tables = ("lists", "tasks", "notes", "checklists", "items", "events")
    fields = {
        (table, row.id): {
            name: value for name, value in structs.asdict(row).items() if name not in row.derived
        }
        for table in tables
        for row in rows[table]
    }
    return fields, rows["changes"]


@seeded(0, 1)
def test_any_revision_can_be_undone_with_those_named_and_the_rest_stays(laptop, seed):
    chance, book, agent = random.Random(seed), laptop.open(), laptop.open("a")
    for _ in range(70):
        write_something(chance, book, agent)
    standing = [each.revision for each in book.log(limit=1000, changes=0) if not each.undone_by]
    combined = 0
    for revision in chance.sample(standing, len(standing)):
        (before, changes), was_undone = records(book), undone(book)
        try:
            result = undo_with_later(book, revision)
        except Refusal as refusal:
            assert refusal.code == "NO_CHANGE", refusal
            continue
        combined += bool(result.later)
        named = {revision, *result.later}
        assert named <= undone(book)
        touched = {(each.kind, each.record_id) for each in changes if each.revision in named}
        after, _ = records(book)
        assert {key for key in {*before, *after} if before.get(key) != after.get(key)} <= touched
        book.undo(result.revision)
        assert records(book)[0] == before
        assert undone(book) == was_undone | {result.revision}
    assert combined > 2
