"""The rules that hold for every format."""

import json
import random
from pathlib import Path

import pytest

from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.common.errors import Refusal
from duebook.common.text import shorten
from tests.support.books import export, take
from tests.support.seeds import seeded


def beads(*issues):
    return "\n".join(json.dumps({"status": "open", **issue}) for issue in issues)


def test_importing_again_adds_what_is_new_and_keeps_later_edits(book):
    issues = [{"id": f"bd-a{n}", "title": f"Bead {n}"} for n in range(3)]
    take(book, "issues.jsonl", beads(*issues))
    book.update(
        [
            {"op": "edit", "task": "t1", "text": "Reworded here"},
            {"op": "remove", "task": "t2"},
            {"op": "remove", "task": "t3", "permanent": True},
        ]
    )
    issues[0]["title"] = "Reworded there"
    waits = [{"depends_on_id": "bd-a0"}, {"depends_on_id": "bd-a2"}]
    issues.append({"id": "bd-b", "title": "New", "dependencies": waits})
    result = take(book, "issues.jsonl", beads(*issues))
    assert (result.tasks, result.known, result.known_tasks) == (1, 2, ["t1", "t2"])
    assert result.remarks == {"Left out, for having been deleted permanently": ["line 3"]}
    assert [(t.text, t.after) for t in book.tasks()] == [("Reworded here", []), ("New", ["t1"])]
    assert [task.id for task in book.tasks(search="bd-a0")] == ["t1"]
    assert "Bead 2" not in export(book)


def test_no_word_of_a_task_outlives_its_deletion_after_a_large_import_is_undone(laptop):
    book = laptop.open()
    take(book, "todo.txt", "\n".join(["Hide 密码是剑鱼", *(f"Task {n}" for n in range(500))]))
    book.undo(book.undo().revision)
    assert len(book.tasks(search="task")) == 500
    book.update([{"op": "remove", "task": "t1", "permanent": True}])
    stored = b"".join(path.read_bytes() for path in Path(laptop.address).parent.glob("duebook.db*"))
    assert b"Task 499" in stored
    assert "剑".encode() not in stored


def test_imported_text_is_cleaned_and_limited_like_typed_text(book):
    fields = {"title": "\x1b[2J" + "é" * 400, "description": "a\x00\r\nb", "labels": ["x\ny", " "]}
    take(book, "issues.jsonl", beads({"id": "1", **fields}, {"id": "2", "title": " "}))
    book.add({"text": fields["title"], "description": "a\x00\r\nb", "tags": fields["labels"]})
    imported, typed = book.tasks()
    assert (imported.text, imported.tags) == (typed.text, typed.tags)
    assert imported.description == f"{typed.description}\n\nOld id: 1"
    long = {"id": "4", "title": "Long", "description": "x" * 50_001}
    with pytest.raises(Refusal, match=r'"Long" \(line 2\).*limit is 50,000'):
        take(book, "issues.jsonl", beads({"id": "3", "title": "Short"}, long), list_name="New")
    assert len(book.tasks()) == 2
    assert len(book.lists()) == 3


@seeded(0, 1, 2, 3)
def test_whatever_the_links_every_task_comes_in_and_can_be_finished(laptop, seed):
    pick, book = random.Random(seed), laptop.open()
    book.update_lists([{"op": "list.edit", "list": "wip", "steps_in_order": seed % 2}])
    keys = [str(n) for n in range(25)]
    entries = [
        ImportedTask(
            key, key=key, parent=pick.choice([*keys, *[None] * seed]), after=pick.sample(keys, 2)
        )
        for key in keys
    ]
    assert book.run(Import(entries=entries), book.caller).tasks == len(keys)
    while task := book.next():
        book.update([{"op": "complete", "task": task.id}])
    assert not book.tasks()


def test_chains_may_be_longer_than_the_stack(laptop):
    book = laptop.open()
    entries = [
        *(ImportedTask(f"deep {n}", key=f"d{n}", parent=f"d{n + 1}") for n in range(3000)),
        *(ImportedTask(f"long {n}", key=f"l{n}", after=[f"l{n + 1}"]) for n in range(3000)),
    ]
    result = book.run(Import(entries=entries), book.caller)
    assert (result.tasks, result.dependencies, book.next().text) == (6000, 2999, "deep 2998")
    assert book.tasks(ids=["t1"])[0].subtasks.total == 2999


def test_a_link_against_the_order_of_steps_gives_way(book):
    book.update_lists([{"op": "list.create", "name": "Plan", "steps_in_order": True}])
    plan = "# A\n- [ ] T1 First (depends on T2)\n# B\n- [ ] T2 Second\n"
    assert "close a loop" in take(book, "plan.md", plan, list_name="Plan").sentences()[-1]
    assert book.next().id == "t1"


def test_what_was_cancelled_or_deleted_is_archived(laptop):
    book = laptop.open()
    take(book, "issues.jsonl", beads({"id": "1", "title": "beads", "status": "tombstone"}))
    take(book, "t.json", '{"tasks": [{"id": 1, "title": "Task Master", "status": "cancelled"}]}')
    take(book, "t.json", '[{"description": "Taskwarrior", "status": "deleted"}]')
    take(book, "task-1.md", "---\nid: 1\ntitle: Backlog\nstatus: Cancelled\nassignee: @me\n---\n")
    assert len(book.tasks(archived=True)) == 4


def test_todoist_notes_times_and_unclear_dates(laptop):
    book = laptop.open()
    rows = [
        "My tasks",
        "Type; Content; Priority; Indent; Date; Timezone",
        "task;Call;1;1;2027-05-04 09:00;Asia/Tokyo",
        ";;;;;",
        'note;"Ask;\nthen listen";;;;',
        "task;Pay;4;1;01/02/2027;",
    ]
    result = take(book, "todoist.csv", "\ufeff" + "\r\n".join(rows))
    call, pay = book.tasks()
    assert (call.priority, call.due) == ("high", "2027-05-04T02:00:00+02:00")
    assert [note.text for note in call.notes] == ["Ask;\nthen listen"]
    assert (pay.priority, pay.due, pay.description) == (None, None, "Due: 01/02/2027")
    assert '"01/02/2027" (line 7)' in result.sentences()[-1]


def test_a_path_that_cannot_be_imported_is_named_with_the_cause(laptop):
    (laptop.home / "old.txt").write_bytes("Fine\nПроверить смету и отправить\n".encode("cp1251"))
    (laptop.home / "notes.doc").write_text("Hello")
    with (laptop.home / "huge.txt").open("wb") as file:
        file.truncate(201_000_000)
    for name, cause in {
        "old.txt": "line 2, the text's encoding is not known",
        "notes.doc": "Name one of: json",
        "huge.txt": "200 MB",
        "absent.md": "cannot be read",
        ".": "no Backlog.md tasks",
    }.items():
        message = laptop.run("import", name, status=1)
        assert message.startswith(name)
        assert cause in message


def test_deeper_levels_become_siblings_in_order_and_stay_held_back(book):
    entries = [
        ImportedTask("Write the post", key="post", parent="announce", priority="high"),
        ImportedTask("Ship", key="ship", group="End", after=["build", "finished", "changes"]),
        ImportedTask("Build", key="build", group="End"),
        ImportedTask("Announce", key="announce", parent="ship", after=["logo", "post"]),
        ImportedTask("Write the changes", key="changes", parent="ship", group="Elsewhere"),
        ImportedTask("Draw the logo", key="logo"),
        ImportedTask("Finished", key="finished", done=True),
    ]
    assert not book.run(Import(entries=entries), book.caller).remarks
    assert [(t.text, t.group, t.parent, t.after) for t in book.tasks()] == [
        ("Ship", "End", None, ["t5", "t7"]),
        ("Announce", "End", "t1", ["t6", "t3"]),
        ("Write the post", "End", "t1", ["t6"]),
        ("Write the changes", "End", "t1", []),
        ("Build", "End", None, []),
        ("Draw the logo", None, None, []),
    ]
    order = []
    while task := book.next():
        order.append(task.text)
        book.update([{"op": "complete", "task": task.id}])
    assert order == [entries[place].text for place in (2, 4, 5, 0, 3, 1)]


@pytest.mark.parametrize(
    ("field", "given"),
    [
        ("start", {"start": "whenever it rains"}),
        ("due", {"start": "2027-05-04", "due": "2027-05-01"}),
        ("recurrence", {"recurrence": "weekly"}),
        ("recurrence", {"recurrence": "every blue moon", "due": "2027-05-01"}),
        ("url", {"url": "javascript:alert(1)"}),
        ("assignee", {"assignee": "x" * 81}),
    ],
)
def test_a_value_that_does_not_fit_is_named_and_kept_in_the_description(laptop, field, given):
    book = laptop.open()
    result = book.run(Import(entries=[ImportedTask("Paint", where="line 3", **given)]), book.caller)
    (task,) = book.tasks()
    assert {name: getattr(task, name) for name in given} == given | {field: None}
    assert task.description == f"{field.capitalize()}: {given[field]}"
    assert given[field][:30] in result.sentences()[-1]
    assert "(line 3)" in result.sentences()[-1]


def file_as_first_released(book, *parents):
    """A family was a step named after its parent, which came last and waited for the others."""
    entries = []
    for text in parents:
        step = shorten(text, 79)
        entries.append(ImportedTask("Dig", group=step, key=text))
        entries.append(ImportedTask(text, group=step, after=[text]))
    book.run(Import(entries=entries), book.caller)


def test_a_parent_deleted_for_good_leaves_no_words_in_its_step(book):
    file_as_first_released(book, "Hide the swordfish" + " again" * 20, 'Hide "the" swordfish')
    erase = [{"op": "remove", "task": task_id, "permanent": True} for task_id in ("t2", "t4")]
    book.update([{"op": "edit", "task": "t1", "group": "Elsewhere"}, *erase])
    assert "swordfish" not in export(book)
    assert not book.tasks(search="swordfish")
    book.undo()
    assert [task.group for task in book.tasks()] == ["Subtasks of t2", "Subtasks of t4"]
    book.undo()
    assert not book.tasks()


def test_a_parent_deleted_for_good_spares_a_step_of_that_name_in_another_list(book):
    file_as_first_released(book, "Build")
    book.add([{"text": "Paint", "group": "Build"}], list="Shed", create_list=True)
    book.update([{"op": "remove", "task": "t2", "permanent": True}])
    assert [task.group for task in book.tasks()] == ["Subtasks of t2", "Build"]
    book.update([{"op": "edit", "task": "t3", "group": "Finish"}])
    book.undo()
    assert book.tasks()[1].group == "Build"


def test_a_source_is_still_known_after_its_project_is_merged(machine):
    plan = "- [ ] Kept\n- [ ] Deleted"
    first, old, new = (machine.open(project=name) for name in ("first", "old", "new"))
    take(first, "plan.md", plan)
    take(old, "plan.md", plan)
    old.update([{"op": "remove", "task": "t4", "permanent": True}])
    new.add("Mine")
    machine.run("projects", "merge", "old", "new")
    assert take(new, "plan.md", plan).revision is None


def test_of_two_versions_of_an_issue_the_later_comes_in(laptop):
    book = laptop.open()
    versions = [
        {"id": "bd-1", "title": day, "updated_at": f"2026-05-{day}"} for day in ("09", "02")
    ]
    result = take(book, "issues.jsonl", beads(*versions))
    assert [task.text for task in book.tasks()] == ["09"]
    assert result.remarks == {"Left out, as the file has a newer version of it": ['"02" (line 2)']}


def test_no_cell_is_lost_under_a_repeated_or_empty_header(laptop):
    book = laptop.open()
    take(book, "tasks.csv", "Text,,,Text\nPaint,one,two,three\n")
    (task,) = book.tasks()
    assert task.text == "Paint"
    assert task.description == "Column 2: one\n\nColumn 3: two\n\nText 4: three"
