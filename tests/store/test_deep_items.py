"""A book of format 5 could hold a checklist item too deep to decode."""

import gzip
import json
from contextlib import closing

import apsw

from tests.store import test_released_books as released

DEEP = "[" * 981 + '"é\\"\\\\"' + "]" * 981
DEEP_OBJECT = '{"a":' * 101 + "1" + "}" * 101
KEPT = {"wide": [[n] for n in range(200)], "flag": True, "none": None, 'a."b': "[" * 200}
KEPT["nested"] = json.loads("[" * 100 + "1" + "]" * 100)


def install_with_deep_item(machine, monkeypatch):
    file = machine.folder / "deep.db"
    file.write_bytes(gzip.decompress((released.RELEASED / "5.db.gz").read_bytes()))
    content = '"content":"Lint"'
    kept = json.dumps(KEPT, separators=",:")[1:-1]
    longer = f'{content},"deep":{DEEP},{kept},"object":{DEEP_OBJECT}'
    with closing(apsw.Connection(str(file))) as db:
        db.execute("UPDATE items SET fields = replace(fields, ?, ?)", (content, longer))
        db.execute('UPDATE changes SET "new" = replace("new", ?, ?)', (content, longer))
    (machine.folder / "5.db.gz").write_bytes(gzip.compress(file.read_bytes()))
    monkeypatch.setattr(released, "RELEASED", machine.folder)
    released.install(machine, 5, monkeypatch)


def test_the_deep_values_become_text_and_the_book_works(machine, monkeypatch):
    install_with_deep_item(machine, monkeypatch)
    book = machine.open("chat", project="shop")
    item = {"id": 1, "content": "Lint", "priority": "low", "status": "pending"}
    item |= {"deep": DEEP, "object": DEEP_OBJECT, **KEPT}
    assert book.todo_read() == [item]
    for command in ("list", "log", "checklists"):
        machine.json(command)

    export, copy = machine.folder / "book.json", {"DUEBOOK_DB": str(machine.folder / "copy.db")}
    machine.run("export", "--format", "json", "--output", export)
    machine.run("import", export, env=copy)
    assert machine.json("log", env=copy) == machine.json("log")

    (written,) = (each for each in book.log() if "checklist item" in each.summary)
    undone = book.undo(written.revision)
    assert book.todo_read() == []
    book.undo(undone.revision)
    assert book.todo_read() == [item]
