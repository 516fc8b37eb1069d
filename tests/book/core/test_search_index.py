import random
from pathlib import Path

from duebook.book.core import search_index
from duebook.book.integrity import CheckBook
from tests.support.books import take


def test_each_task_is_indexed_once_a_call_however_many_notes_it_gets(book, monkeypatch):
    book.add(["a", "b"])
    calls, reindex = [], search_index.reindex
    monkeypatch.setattr(
        search_index, "reindex", lambda db, ids: calls.append(ids) or reindex(db, ids)
    )
    book.update([{"op": "note", "task": "t1", "text": f"word{n}x"} for n in range(200)])
    assert calls == [{1}]
    assert [task.id for task in book.tasks(search="word0x word199x")] == ["t1"]


def test_no_letters_of_an_erased_task_stay_in_an_index_too_large_to_rewrite_at_once(
    laptop, monkeypatch
):
    monkeypatch.setattr(search_index, "PAGES_PER_PURGE", 2)
    book, chance = laptop.open(), random.Random(1)
    lines = (f"- [ ] {chance.getrandbits(200):x}\n" for _ in range(3000))
    book.add("жщю")
    take(book, "plan.md", "".join(lines))
    book.update([{"op": "edit", "task": "t1", "text": "גדה"}])
    book.update([{"op": "remove", "task": "t1", "permanent": True}])
    stored = b"".join(path.read_bytes() for path in Path(laptop.address).parent.glob("*.db*"))
    assert [word for word in ("жщю", "גדה") if word.encode()[1:] in stored] == []
    assert book.call(CheckBook).faults == []
