"""What a list's views give: later tasks, folded subtasks, filters, and links to other tasks."""

import random
from datetime import timedelta

import pytest
from msgspec import to_builtins

from duebook.book.board.list_filter import ListLabels
from duebook.book.board.pages import ListColumns, ListSteps
from duebook.book.board.task_ids import ListTaskIds
from duebook.book.board.task_panel import GetTaskPanel
from duebook.book.board.today import GetToday
from tests.support.seeds import seeded_on


def ids_in(page):
    return [task.id for section in page.sections for task in section.tasks]


def fill(book, chance):
    tasks, parent = [], None
    for number in range(1, 41):
        task = {
            "text": f"Task {number}",
            "tags": [tag for tag in "ab" if chance.random() < 0.5],
            "assignee": chance.choice([None, "me", "Codex"]),
            "start": chance.choice([None, None, None, None, "yesterday", "tomorrow", "someday"]),
        }
        if parent and chance.random() < 0.5:
            task["parent"] = f"#{parent}"
        else:
            parent, task["group"] = number, f"Step {number // 15}"
        tasks.append(task)
    ids = book.add(tasks, list="Plan", create_list=True).ids
    ops = ["complete", "complete", "claim", "remove"]
    book.update([{"op": chance.choice(ops), "task": each} for each in chance.sample(ids, 8)])
    return ids


@seeded_on(sqlite=[0], postgres=[1])
def test_pages_and_select_all_agree_with_the_plain_list(book, seed):
    chance = random.Random(seed)
    ids = fill(book, chance)
    for _ in range(12):
        only = {
            "tags": chance.choice([[], [], ["a"], ["A", "b"]]),
            "assignee": chance.choice([None, None, "me", "codex", "none"]),
            "state": chance.choice([None, None, None, "ready", "later", "done"]),
        }
        folded, include_done = chance.sample(ids, 15), chance.random() < 0.5
        matching = book.tasks(list="Plan", include_done=include_done, **only)
        wanted = []
        for is_later in (False, True):
            part = {task.id: task for task in matching if (task.state == "later") == is_later}
            hiding = part.keys() & folded
            wanted += [task.id for task in part.values() if task.parent not in hiding]
        query = {"list": "Plan", "filter": only, "show_later": True}
        rows = {**query, "folded_tasks": folded, "include_done": include_done}
        assert book.call(ListTaskIds, view="steps", query=rows).ids == wanted
        for limit in (1, 7, 100):
            page = book.call(ListSteps, **rows, limit=limit)
            assert (ids_in(page), page.more) == (wanted[:limit], len(wanted) > limit)
        in_columns = ids_in(book.call(ListColumns, **query))
        assert book.call(ListTaskIds, view="columns", query=query).ids == in_columns
        everything = book.tasks(list="Plan", include_done=True, **only)
        assert sorted(in_columns) == sorted(task.id for task in everything)


def test_later_tasks_are_counted_at_the_foot_and_stay_out_of_today(machine, book):
    book.add(
        [
            {"text": "Now", "due": "today"},
            {"text": "Soon", "due": "today", "start": "in 2 hours"},
            {"text": "Pinned", "pinned": True, "start": "someday"},
            {"text": "Its subtask", "pinned": True, "parent": "#3"},
        ],
        list="Plan",
        create_list=True,
    )
    page = book.call(ListSteps, list="Plan")
    assert ids_in(page) == ids_in(book.call(GetToday)) == ["t1"]
    assert (page.sections[-1].is_later, page.sections[-1].total) == (True, 3)
    assert 7140 < page.seconds_to_next_start <= 7200
    machine.clock.now += timedelta(seconds=page.seconds_to_next_start)
    today = book.call(GetToday)
    assert (ids_in(today), today.seconds_to_next_start) == (["t1", "t2"], None)


def test_a_filter_outlives_the_last_task_with_its_tag(book):
    book.add(
        [{"text": "One", "tags": ["API"], "assignee": "Codex"}, {"text": "Two", "tags": ["api"]}]
    )
    labels = book.call(ListLabels, list="wip")
    assert (labels.tags, labels.assignees) == (["api"], ["Codex"])
    for only in ({"tags": ["gone"]}, {"assignee": "gone"}):
        assert book.call(ListSteps, list="wip", filter=only).sections == []


@pytest.mark.parametrize(
    ("due", "until", "new_due"),
    [
        (None, "monday", None),
        ("2027-01-09", "monday", "2027-01-09"),
        ("today", "someday", "2027-01-02"),
        ("today", "monday", "2027-01-04"),
        ("today 16:00", "2027-04-01", "2027-04-01T16:00:00+02:00"),
        ("today 16:00", "monday 18:00", "2027-01-04T18:00:00+01:00"),
    ],
)
def test_snoozing_moves_a_due_date_only_as_far_as_it_must(book, due, until, new_due):
    book.add([{"text": "Call", "due": due}])
    book.update([{"op": "snooze", "task": "t1", "until": until}])
    assert [(task.state, task.due) for task in book.tasks()] == [("later", new_due)]


def links_in(nodes):
    for node in nodes:
        if isinstance(node, dict):
            yield from [node["task"]] if "task" in node else links_in(node["children"])


def words_of(nodes):
    return "".join(node if isinstance(node, str) else words_of(node["children"]) for node in nodes)


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("See t1, (t2) and t1.", ["t1", "t2", "t1"]),
        ("见t1和t2", ["t1", "t2"]),
        ("t99 at1 t1x t01 src/t1 t1.txt t1@example.com my-t1 t99999999999999999999", []),
    ],
)
def test_the_id_of_a_task_in_prose_is_a_link(book, text, links):
    book.add(["One", {"text": "Two", "description": text}])
    book.update([{"op": "note", "task": "t2", "text": f"**{text}** `t1` [t1](https://a.example)"}])
    book.update([{"op": "note", "task": "t2", "text": "```\nt1\n```"}])
    panel = to_builtins(book.call(GetTaskPanel, task="t2"))
    assert words_of(panel["description"]) == text
    texts = [panel["description"], *panel["notes"]]
    assert [list(links_in(nodes)) for nodes in texts] == [links, links, []]


def test_a_snoozed_turn_of_a_repeat_leaves_the_next_on_its_day(book):
    book.add([{"text": "Water", "due": "2027-01-04", "recurrence": "every monday"}])
    book.update([{"op": "snooze", "task": "t1", "until": "2027-01-06"}])
    book.update([{"op": "complete", "task": "t1"}])
    assert [task.due for task in book.tasks()] == ["2027-01-11"]


def test_the_labels_of_a_list_are_its_own_whatever_its_share_of_the_book(book):
    for name, count in {"Small": 1, "Large": 60}.items():
        tasks = [{"text": "Gone", "tags": ["old"], "assignee": "Bo"}]
        tasks += [{"text": "Do", "tags": [name, "ui"], "assignee": f"{name} team"}] * count
        book.update_many(book.add(tasks, list=name, create_list=True).ids[:1], {"op": "remove"})
    for name in ("Small", "Large"):
        labels = book.call(ListLabels, list=name)
        assert (labels.tags, labels.assignees) == ([name, "ui"], [f"{name} team"])
