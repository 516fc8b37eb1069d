"""However a search goes about it, it finds what reading every task would."""

import random

import pytest

from duebook.book.tasks.queries import matching, selection
from duebook.common.text import search_key

WORDS = ["the", "other", "Café", "数据库", "迁移", "x", "99", "50%", 'a"b', "AND", "q_", "\ufffe"]
SEARCHES = [
    *("the", "e", "cafe", "FÉ", "数据", "库", "迁移", "移", "x", "9", "%", "0%", '"', 'a"b', "and"),
    *("_", "q_", "\ufffe", "zebra", "z", "the 99 x", "other 迁移 café", "the zebra", "#ui", "#u x"),
]
FILTERS = [
    {},
    {"include_done": True},
    {"archived": True},
    {"state": "done"},
    {"tags": ["ui"], "state": "ready"},
    {"list": "B"},
    {"since": "1h"},
]


def fill(book):
    generator = random.Random(1)
    weights = [1 / rank for rank in range(1, len(WORDS) + 1)]

    def task():
        text = " ".join(generator.choices(WORDS, weights, k=2))
        return {"text": "Do", "description": text, "tags": ["UI"] * (generator.random() < 0.2)}

    ids = []
    for name in "ABAB":
        ids += book.add([task() for _ in range(20)], list=name, create_list=True).ids
    book.update_many(generator.sample(ids, 8), {"op": "note", "text": "迁移"})
    book.update_many(generator.sample(ids, 30), {"op": "complete"})
    book.update_many(generator.sample(ids, 15), {"op": "remove"})


def has(task, word):
    if word.startswith("#"):
        return bool(task.tags)
    texts = [task.text, task.description, *task.tags, *(note.text for note in task.notes)]
    return any(search_key(word) in search_key(text) for text in texts)


@pytest.mark.parametrize(("ids_per_task", "rare"), [(1, 0), (1000, 1000)])
def test_every_way_of_searching_finds_the_same(book, monkeypatch, ids_per_task, rare):
    monkeypatch.setattr(matching, "AT_ONCE", 2)
    monkeypatch.setattr(matching, "IDS_PER_TASK", ids_per_task)
    monkeypatch.setattr(matching, "RARE", rare)
    monkeypatch.setattr(selection, "FIRST_READ", 3)
    fill(book)
    for filters in FILTERS:
        tasks = book.tasks(**filters)
        assert tasks
        for search in SEARCHES:
            expected = [task.id for task in tasks if all(has(task, w) for w in search.split())]
            found = book.tasks(search=search, brief=True, **filters)
            assert [task.id for task in found] == expected, (search, filters)
