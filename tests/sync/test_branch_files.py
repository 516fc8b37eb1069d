"""The branch as a person reads, edits, damages and rewinds it. Real git, and SQLite alone."""

import json
import subprocess

import pytest
from markdown_it import MarkdownIt

from duebook.book.sharing.files import FILE_LIMIT
from duebook.book.tasks.fields import FIELDS
from duebook.book.transfer.backup import GetWholeBook
from duebook.common.errors import Code, Refusal
from tests.book.tasks.test_fields import EXAMPLES
from tests.support.machine import ROOT
from tests.support.shared_books import SharedProject

KEY = "ab" + "0" * 30
PATH = f"tasks/a/b/{KEY}.json"


def shared_plan(folder, real_git):
    with SharedProject(folder, real_git=real_git) as shared:
        shared.clone("Ada").book.add(["Cart", "Pay", "Ship"], list="Plan", create_list=True)
        shared.clone("Ben")
        for clone in shared.clones:
            clone.sync()
        yield shared


@pytest.fixture
def shared(tmp_path):
    yield from shared_plan(tmp_path, real_git=False)


@pytest.fixture
def in_git(tmp_path):
    yield from shared_plan(tmp_path, real_git=True)


def test_the_layout_starts_no_build(in_git):
    files = in_git.files()
    assert {path.split("/")[0] for path in files} == {
        *("README.md", "duebook.json", "vercel.json", "lists", "tasks")
    }
    assert json.loads(files["vercel.json"]) == {"git": {"deploymentEnabled": False}}
    log = ["git", "-C", in_git.remote, "log", "--format=%s", "duebook/sync"]
    assert subprocess.check_output(log, text=True) == "Sync the backlog: 4 changes [skip ci]\n"


def test_the_example_in_the_manual_is_read(shared):
    manual = (ROOT / "docs" / "formats.md").read_text("utf-8")
    example = json.loads(manual.split("```json")[1].split("```")[0])
    uid = example["uid"]
    shared.commit({f"tasks/{uid[0]}/{uid[1]}/{uid}.json": example})
    assert shared.clones[0].sync().sentences() == ["Received 1 change and sent 0 changes."]
    assert shared.clones[0].notes(example["text"]) == [example["notes"][0]["text"]]


def test_every_field_travels(shared):
    ada, _ = shared.clones
    for which in (0, 1):
        for name in FIELDS.keys() - {"text", "after", "parent", "assignee"}:
            ada.book.update([{"op": "edit", "task": "t2", name: EXAMPLES[name][which]}])
        shared.settle(rounds=1)
        ours, theirs = (clone.book.tasks(ids=["t2"])[0] for clone in shared.clones)
        assert [getattr(theirs, name) for name in FIELDS] == [getattr(ours, n) for n in FIELDS]


def test_the_readme_shows_the_plan_with_its_text_as_text(shared):
    ada, _ = shared.clones
    texts = ["<img src=x> *a* _b_ `c` ~~d~~", "[e](https://f.example) &lt; | \\ ![g](h) #"]
    tasks = [{"text": text, "group": text[:30] + " #"} for text in texts]
    ada.book.add(tasks, list=texts[0], create_list=True, decisions=texts)
    ada.sync()
    tokens = MarkdownIt("js-default", {"html": True}).parse(shared.files()["README.md"].decode())
    parts = [part for token in tokens[6:] for part in token.children or ()]
    assert {part.type for part in parts} <= {"text", "code_inline", "strong_open", "strong_close"}
    shown = "".join(part.content for part in parts)
    assert [shown.count(text) for text in (*texts, "Cart")] == [4, 2, 1]


def test_the_readme_stays_small(shared):
    ada, _ = shared.clones
    for number in range(22):
        tasks = [f"{number} {n} {'购物车' * 60}" for n in range(10)]
        ada.book.add(tasks, list=f"List {number}", create_list=True, decisions=tasks[:1])
    ada.sync()
    assert len(shared.files()["README.md"]) < 12_500


@pytest.mark.parametrize("fate", ["deleted", "rewound", "replaced", "emptied"])
def test_a_lost_branch_removes_nothing_from_any_book(in_git, fate):
    shared, (ada, ben) = in_git, in_git.clones
    early = shared.branch().fetch()
    ada.do("complete", "Cart")
    ada.do("edit", "Pay", text="Pay now", tags=["a"])
    ada.do("note", "Pay now", text="By card")
    ada.do("remove", "Ship", permanent=True)
    ada.book.add("Wrap", decisions=["Use cents"])
    ada.sync()
    before = ada.contents()
    if fate == "emptied":
        shared.commit(dict.fromkeys(shared.files()))
    else:
        shared.set_tip(early if fate == "rewound" else None)
    if fate == "replaced":
        shared.commit({"notes.txt": b"Something else"})
    ben.sync()  # who has only the early state, and may put it there again
    assert ada.sync().conflicts == []
    assert ada.contents() == before
    shared.clone("Cleo")
    shared.settle(rounds=1)
    assert ben.contents() == before


def test_an_edit_on_a_rewound_branch_is_merged_with_the_lost_ones(shared):
    ada, ben = shared.clones
    early = shared.branch().fetch()
    ada.do("edit", "Pay", priority="high", description="Ada's", tags=["a"])
    ada.sync()
    shared.set_tip(early)
    ben.do("edit", "Pay", pinned=True, description="Ben's", tags=["b"])
    ben.sync()
    assert len(ada.sync().conflicts) == 1
    shared.settle()
    pay = ben.task("Pay")
    assert (pay["priority"], pay["pinned"], pay["tags"]) == ("high", True, ["a", "b"])
    assert (pay["description"], ben.notes("Pay")[0][-5:]) == ("Ada's", "Ben's")


def test_a_hand_edit_is_taken_and_cleaned_and_starts_no_back_and_forth(shared):
    shared.edit(shared.path_of("Pay"), text="Pay\x1b[31m\nnow\x00", done=True)
    new = {"text": "By hand", "url": "javascript:x", "notes": [{"text": "Hello"}], "order": "0"}
    shared.commit(
        {PATH: b"\xef\xbb\xbf" + json.dumps(new, indent=1).replace("\n", "\r\n").encode()}
    )
    for clone in shared.clones:
        clone.sync()
    shared.settle(rounds=1)
    ben = shared.clones[1]
    assert ben.task("Pay now")["done"]
    assert (ben.task("By hand")["url"], ben.notes("By hand")) == (None, ["Hello"])


def test_what_a_newer_duebook_wrote_is_kept(shared):
    ada, _ = shared.clones
    path = shared.path_of("Pay")
    (list_path,) = (each for each in shared.files() if each.startswith("lists/"))
    note = {"text": "Hello", "uid": KEY, "mood": "good"}
    question = {"text": "Which?", "at": "2027-01-01T10:00:00Z", "urgent": True}
    shared.edit(path, estimate={"hours": [1, 2]}, notes=[note], question=question)
    shared.edit(list_path, icon="cart")
    shared.commit({"sprints/1.json": b"{}"})
    assert ada.sync().skipped == []
    ada.do("edit", "Pay", priority="high")
    ada.book.update_lists([{"op": "list.edit", "list": "Plan", "name": "Now"}])
    assert ada.sync().sent == 2
    files = shared.files()
    pay = json.loads(files[path])
    assert (pay["priority"], pay["estimate"]) == ("high", {"hours": [1, 2]})
    assert (pay["notes"][0]["mood"], pay["question"]["urgent"]) == ("good", True)
    assert (json.loads(files[list_path])["icon"], files["sprints/1.json"]) == ("cart", b"{}")


@pytest.mark.parametrize(
    ("manifest", "words"), [({"format": 2}, "Upgrade duebook"), (b"<<<<", "is damaged")]
)
def test_a_format_that_cannot_be_read_is_refused_with_nothing_written(shared, manifest, words):
    ada, _ = shared.clones
    shared.commit({"duebook.json": manifest, PATH: {"text": "New"}})
    ada.book.add("Wrap")
    before = ada.book.call(GetWholeBook).rows, shared.branch().fetch()
    with pytest.raises(Refusal, match=words):
        ada.sync()
    assert (ada.book.call(GetWholeBook).rows, shared.branch().fetch()) == before


DAMAGE = [
    b"",
    b"<<<<<<< HEAD\n{}",
    b'{"text": "Pa',
    b'{"text": "\xff"}',
    b'{"text": "\\ud800"}',
    b"[]",
    b"[" * 100_000,
    b'{"text": "Pay", "deep": %s}' % (b"[" * 100 + b"]" * 100),
    {},
    {"text": " "},
    {"text": 3},
    {"text": "Pay", "priority": "now"},
    {"text": "Pay", "description": "x" * 50_001},
    {"text": "Pay", "tags": [str(n) for n in range(51)]},
    {"text": "Pay", "edits": []},
    {"text": "Pay", "notes": [None]},
    {"text": "Pay", "color": "plaid"},
    {"removed": "perhaps"},
]


def test_a_damaged_file_is_named_and_neither_overwritten_nor_taken_for_a_removal(shared):
    ada, _ = shared.clones
    path = shared.path_of("Pay")
    whole = json.loads(shared.files()[path])
    for number, damage in enumerate(DAMAGE):
        shared.commit({path: damage})
        damaged = shared.files()[path]
        ada.do("note", "Pay", text=f"Note {number}")
        ada.do("note", "Cart", text=f"Note {number}")
        for sent in (1, 0):
            result = ada.sync()
            assert (result.sent, len(result.skipped)) == (sent, 1), damage
            assert path in result.skipped[0]
        assert shared.files()[path] == damaged
        assert not ada.shared.has_unsent
    shared.commit({path: whole | {"pinned": True}})
    assert ada.sync().skipped == []
    shared.settle()
    assert (len(shared.clones[1].notes("Pay")), ada.task("Pay")["pinned"]) == (len(DAMAGE), True)


def test_files_that_are_too_large_or_misnamed_are_named(in_git):
    files = {PATH: b" " * (FILE_LIMIT + 1), "tasks/\x1b[31mmine.json": b"{}"}
    in_git.commit(files | {f"lists/{KEY}.json": {}, f"decisions/{KEY}.json": {"text": "x" * 501}})
    ada, _ = in_git.clones
    skipped = ada.sync().skipped
    assert len(skipped) == 4
    assert all(each.isprintable() for each in skipped)
    in_git.commit(dict.fromkeys(files))
    assert len(ada.sync().skipped) == 2


def test_a_note_that_only_a_hand_or_a_rewind_took_from_a_file_stays(shared):
    ada, ben = shared.clones
    before = ada.sync().commit
    shared.edit(shared.path_of("Pay"), notes=[{"text": "By hand"}])
    shared.settle()
    shared.set_tip(before)
    shared.settle()
    assert ben.notes("Pay") == ["By hand"]
    shared.edit(shared.path_of("Pay"), notes=[])
    shared.settle()
    assert ben.notes("Pay") == ["By hand"]


def test_a_task_closed_by_hand_keeps_its_question_as_a_note(shared):
    ada, ben = shared.clones
    ada.do("ask", "Pay", text="Which card?")
    shared.settle()
    shared.edit(shared.path_of("Pay"), done=True)
    shared.settle()
    assert ben.notes("Pay") == ["Which card?"]


def test_one_file_with_too_many_notes_holds_up_no_other(shared, monkeypatch):
    ada, _ = shared.clones
    monkeypatch.setattr("duebook.book.transfer.limits.ITEM_LIMIT", 20)
    shared.edit(shared.path_of("Pay"), notes=[{"text": "Again"}] * 21)
    shared.edit(shared.path_of("Cart"), priority="high")
    result = ada.sync()
    assert (result.received, len(result.skipped)) == (1, 1)


def test_links_to_a_damaged_file_are_kept_until_it_is_repaired(shared):
    ada, ben = shared.clones
    ada.book.add([{"text": "Wrap"}, {"text": "Label", "parent": "#1"}])
    ada.do("edit", "Ship", after=["t4"])
    ada.sync()
    path, files = shared.path_of("Wrap"), shared.files()
    shared.commit({path: b"{"})
    ben.sync()
    for text in ("Ship", "Label"):
        ben.do("edit", text, priority="low")
    ben.sync()
    shared.commit({path: files[path]})
    shared.settle()
    wrap = ben.task("Wrap")["uid"]
    assert (ben.task("Ship")["after"], ben.task("Label")["parent"]) == ([wrap], wrap)


def test_the_branch_reaches_no_other_project(shared):
    ada, _ = shared.clones
    other = ada.machine.open(project="other")
    other.add(["Secret", "Also secret"], list="Own", create_list=True, decisions=["Secret rule"])
    rows = ada.book.call(GetWholeBook).rows
    first, second = (task.uid for task in rows["tasks"][-2:])
    own_list, decision = rows["lists"][-1].uid, rows["decisions"][0].uid
    before = other.tasks(), other.decisions(), other.lists()
    links = {"after": [second, "t5"], "parent": second, "found_in": second, "list": "personal"}
    shared.commit(
        {
            f"tasks/{first[0]}/{first[1]}/{first}.json": {"text": "Mine", "list": own_list},
            f"tasks/{second[0]}/{second[1]}/{second}.json": {"removed": "permanently"},
            PATH: {"text": "Linked", "number": 5, "project": "other", **links},
            f"lists/{own_list}.json": {"name": "other/Own"},
            "lists/personal.json": {"review": True},
            f"decisions/{decision}.json": {"removed": "here"},
        }
    )
    shared.settle()
    assert (other.tasks(), other.decisions(), other.lists()) == before
    assert sorted(ada.texts()) == ["Cart", "Linked", "Mine", "Pay", "Ship"]
    assert b"ecret" not in b"".join(shared.files().values())


def test_loops_and_equal_places_on_the_branch_are_settled(shared):
    keys = [f"ab{n:030x}" for n in range(6)]
    tasks = [
        {"parent": keys[1]},
        {"parent": keys[0], "after": [keys[1]]},
        {"after": [keys[3]], "order": "800000001"},
        {"after": [keys[2]], "order": "800000001"},
        {"parent": keys[4], "order": "ffffffff1", "number": 10**30},
        {"parent": keys[0], "order": "8" * 9000, "number": -1},
    ]
    shared.commit(
        {f"tasks/a/b/{k}.json": {"text": k, **it} for k, it in zip(keys, tasks, strict=True)}
    )
    shared.settle()
    assert set(keys) <= set(shared.clones[1].texts())


def test_more_than_an_import_may_hold_is_refused(shared, monkeypatch):
    monkeypatch.setattr("duebook.book.transfer.limits.ITEM_LIMIT", 3)
    shared.commit({PATH: {"text": "Many", "notes": [{"text": str(n)} for n in range(3)]}})
    with pytest.raises(Refusal) as refusal:
        shared.clones[0].sync()
    assert refusal.value.code == Code.TOO_MANY
