import random
from pathlib import Path

import pytest

from duebook import Refusal
from duebook.book.core.positions import between
from duebook.book.tasks.queries.search import ListTasks
from tests.support.books import one


def texts(book, **options):
    return [task.text for task in book.tasks(**options)]


def on_list(book, op, **fields):
    return book.update_lists([{"op": f"list.{op}", **fields}]).outcomes[0]


@pytest.mark.parametrize("permanent", [False, True])
def test_an_id_is_never_used_again(machine, book, permanent):
    book.add(["a", "b", "c"])
    assert one(book, "remove", "t3", permanent=permanent).ok
    book.close()
    assert machine.open().add("d").ids == ["t4"]
    book.undo()
    assert book.add("e").ids == ["t5"]


def test_an_archived_task_comes_back_in_its_place(book):
    book.add(["a", "b", "c"])
    one(book, "remove", "t2")
    assert (texts(book, include_done=True), texts(book, archived=True)) == (["a", "c"], ["b"])
    one(book, "restore", "t2")
    assert texts(book) == ["a", "b", "c"]


def test_a_plan_with_one_bad_task_files_nothing(book):
    with pytest.raises(Refusal, match='Task #2: "soonish" could not be read as a date'):
        book.add(["a", {"text": "b", "due": "soonish"}], list="New", create_list=True)
    assert (texts(book), len(book.lists()), book.log()) == ([], 3, [])


def test_long_text_is_cut_between_characters_and_kept_whole(book):
    family = "👩‍👩‍👧"
    filed = book.add(
        [{"text": family * 301, "group": "é" * 81, "description": "More"}, family * 300]
    )
    task, untouched = book.tasks()
    assert (filed.cut, task.text, task.group) == (["t1"], family * 300, "é" * 80)
    assert task.description == f"{family * 301}\n\nStep: {'é' * 81}\n\nMore"
    assert (untouched.text, untouched.description) == (family * 300, "")
    assert "too long" in one(book, "edit", "t2", text="x" * 301).message
    assert book.tasks()[1].description == "x" * 301


@pytest.mark.parametrize("clearing", [{"clear": ["due"]}, {"due": None}, {"dueAt": None}])
def test_a_date_is_kept_unless_cleared_and_a_bad_one_is_refused(book, clearing):
    book.add([{"text": "a", "due": "2027-05-04"}])
    assert one(book, "edit", "t1", text="b").ok
    assert one(book, "edit", "t1", text="c", due="2027-02-30").code == "BAD_DATE"
    assert [(task.text, task.due) for task in book.tasks()] == [("b", "2027-05-04")]
    assert one(book, "edit", "t1", **clearing).ok
    assert book.tasks()[0].due is None


def test_a_due_day_is_the_same_everywhere_and_a_time_is_one_instant(machine, book):
    book.add([{"text": "day", "due": "2027-06-09"}, {"text": "time", "due": "2027-06-09 08:00"}])
    abroad = machine.open(zone="America/Los_Angeles").tasks()
    assert [task.due for task in abroad] == ["2027-06-09", "2027-06-08T23:00:00-07:00"]


def test_an_edit_from_a_stale_reading_is_refused(book):
    book.add("first")
    one(book, "edit", "t1", text="theirs")
    assert one(book, "edit", "t1", text="mine", was={"text": "first"}).code == "CONFLICT"
    assert one(book, "edit", "t1", priority="low", was={"priority": None}).ok


def test_a_moved_task_joins_the_step_where_it_lands(book):
    book.add([{"text": text, "group": text[0]} for text in ("a1", "a2", "b1", "b2", "c1")])
    one(book, "move", "t5", before="t2")
    one(book, "move", "t1", group="b")
    assert [(t.text, t.group) for t in book.tasks()] == [
        *[("c1", "a"), ("a2", "a")],
        *[("b1", "b"), ("b2", "b"), ("a1", "b")],
    ]
    assert one(book, "move", "t1", group="b").code == "NO_CHANGE"
    assert one(book, "move", "t1", before="t1").code == "NO_CHANGE"
    assert [revision.size for revision in book.log(limit=2)] == [1, 1]


def test_there_is_always_room_between_two_positions():
    generator, keys = random.Random(1), []
    for task_id in range(1, 3000):
        place = generator.choice([0, len(keys), min(1, len(keys)), generator.randint(0, len(keys))])
        low, high = [None, *keys, None][place : place + 2]
        keys.insert(place, between(low, high, task_id))
    assert keys == sorted(set(keys))


def test_search_ignores_case_and_accents_in_any_script(book):
    book.add(
        [
            "Überweisung prüfen",
            "Отчёт за май",
            "修复登录页面",
            "100% of a_b",
            "1000 of axb",
            "Œuvre",
        ]
    )
    book.add([{"text": "Plain", "description": "see bd-a1b2", "tags": ["Straße"]}])
    one(book, "note", "t7", text="Ask Noël")
    for search, expected in {
        "überweisung": "t1",
        "PRUFEN uber": "t1",
        "ОТЧЁТ": "t2",
        "登录": "t3",
        "录": "t3",
        "100%": "t4",
        "a_b": "t4",
        "oeuvre": "t6",
        "BD-A1B2": "t7",
        "strasse": "t7",
        "noel": "t7",
    }.items():
        assert [task.id for task in book.tasks(search=search)] == [expected], search
    one(book, "edit", "t3", text="别的")
    assert texts(book, search="登录") == texts(book, search="\\\"' OR 1") == []


def test_list_names_match_loosely_and_built_in_ones_in_every_language(machine, book):
    book.add("a", list="Café", create_list=True)
    assert book.add("b", list=" CAFE\u0301 ", create_list=True).created is False
    assert [book.add("c", list=name).list_name for name in ("en cours", "个人", "Autre")] == [
        "In progress",
        "Personal",
        "Other",
    ]
    assert [task_list.name for task_list in machine.open(language="fr").lists()][:3] == [
        "En cours",
        "Perso",
        "Autre",
    ]
    assert on_list(book, "create", name="café").code == "NAME_TAKEN"
    assert on_list(book, "create", name="Perso").code == "NAME_TAKEN"
    assert on_list(book, "create", name="x", color="mauve").code == "BAD_COLOR"


def test_a_built_in_list_can_be_renamed_but_not_removed(book):
    assert on_list(book, "edit", list="wip", name="Now").ok
    assert book.add("a", list="In progress").list_name == "Now"
    assert on_list(book, "remove", list="Other").code == "LIST_IS_BUILTIN"
    assert on_list(book, "edit", list="Now", name="").subject == "In progress"


def test_a_list_goes_only_when_empty_and_its_archive_stays_in_reach(book):
    book.add(["a", "b"], list="Blog", create_list=True)
    one(book, "complete", "t1")
    refused = on_list(book, "remove", list="Blog")
    assert (refused.code, refused.details["count"]) == ("LIST_NOT_EMPTY", 2)
    book.update([{"op": "remove", "task": task} for task in ("t1", "t2")])
    assert on_list(book, "remove", list="Blog").ok
    one(book, "restore", "t2")
    assert [(task.text, task.list_name) for task in book.tasks()] == [("b", "In progress")]


def test_a_finished_list_is_counted_not_named_until_an_add_revives_it(machine, book):
    book.add("a", list="Old", create_list=True)
    one(book, "complete", "t1")
    machine.clock.advance(days=15)
    with pytest.raises(Refusal, match=r'"Other" \(and 1 finished\)'):
        book.add("b", list="Nope")
    book.add("b", list="old")
    assert not any(each.finished for each in book.lists())


def test_deleting_for_good_leaves_no_word_of_the_task(machine, book):
    secret = "zqxjkvbwpm"
    task = {"text": f"{secret} one", "description": f"{secret} " * 2000, "tags": [secret]}
    book.add([task, {"text": "Keep", "after": ["#1"]}], request_id="r")
    one(book, "edit", "t1", text=f"{secret} two")
    one(book, "note", "t1", text=secret)
    reader = machine.open()
    assert len(reader.tasks(search=secret)) == 1
    one(book, "remove", "t1", permanent=True)
    assert book.tasks(search=secret) == book.tasks(search=secret, archived=True) == []
    assert book.tasks()[0].after == []
    assert secret not in repr(book.log(changes=100))
    with pytest.raises(Refusal, match="t1 was deleted permanently"):
        book.undo()
    if "://" not in machine.address:
        stored = b"".join(
            path.read_bytes() for path in Path(machine.address).parent.glob("duebook.db*")
        )
        assert b"Keep" in stored
        assert secret[:6].encode() not in stored


def test_a_search_with_thousands_of_matches_still_pages_in_order(book):
    for part in range(12):
        book.add(
            ["common", "common", "common", "other"] * 50, list=f"L{part % 2}", create_list=True
        )
        book.add(["common"] * 50, list="Other")
    one(book, "move", "t2950", before="t201")
    everything = [task.id for task in book.tasks() if task.text == "common"]
    assert [task.id for task in book.tasks(search="common")] == everything
    for offset, counted in {0: (21, True), 590: (611, True), 2390: (2400, False)}.items():
        page = book.call(ListTasks, search="common", offset=offset, limit=20)
        assert [task.id for task in page.tasks] == everything[offset : offset + 20]
        assert (page.total, page.more_than_total) == counted
    book.add(["common"] * 30, list="Personal")
    few = book.call(ListTasks, search="common", list="Personal", limit=20)
    by_state = book.call(ListTasks, state="ready", limit=20)
    assert [(each.total, each.more_than_total) for each in (few, by_state)] == [
        (30, False),
        (1001, True),
    ]


def test_erasing_a_typed_task_that_is_called_as_its_step_touches_no_other(book):
    book.add([{"text": "Tag", "group": "Ship"}, {"text": "Ship", "group": "Ship", "after": ["#1"]}])
    before = book.tasks(ids="t1")
    one(book, "remove", "t2", permanent=True)
    assert book.tasks() == before
    assert book.log(task="t1")[0].changes[0].new["group"] == "Ship"


@pytest.mark.parametrize("side", ["last", "first"])
def test_keys_stay_short_when_many_tasks_go_to_one_place(side):
    low = between(None, None, 1)
    high = between(low, None, 2)
    for task_id in range(3, 100_000):
        key = between(low, high, task_id)
        assert low < key < high
        low, high = (key, high) if side == "last" else (low, key)
    assert len(key) < 32


@pytest.mark.parametrize("due", ["2027-02-03", "2027-02-03T00:30"])
def test_an_hour_alone_keeps_a_tasks_day(book, due):
    book.add([{"text": "Dated", "due": due}, "Undated"])
    book.update([{"op": "edit", "task": task, "due": "16:00"} for task in ("t1", "t2")])
    assert [task.due[:16] for task in book.tasks()] == ["2027-02-03T16:00", "2027-01-02T16:00"]


def test_a_listing_is_the_same_in_parts(book, monkeypatch):
    book.add(["a", {"text": "b", "parent": "#1"}, {"text": "c", "parent": "#1"}])
    book.add([{"text": "d", "after": ["t2"]}, "e"], list="Later", create_list=True)
    whole = book.tasks()
    monkeypatch.setattr("duebook.book.tasks.queries.search.IDS_PER_QUERY", 2)
    assert (len(whole), book.tasks()) == (5, whole)
