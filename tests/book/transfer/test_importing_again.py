"""Importing a file again: which item is which, which source it is, and what each side keeps."""

import json

import pytest

from duebook.book.transfer.task_import import Import
from duebook.common.errors import Refusal
from duebook.formats.registry import read_file
from tests.support.books import export, one, take

PLAN = """\
## Build
- [ ] T001 Write the parser
- [ ] T002 Write the lexer
  In one pass.
- [ ] T003 Cache the tokens

## Ship
- [ ] T004 Announce it
- [ ] T005 Tag the release
"""
ABSENT = "Not in the source any more, and left as it is"


def boxes(*texts):
    return "".join(f"- [ ] {text}\n" for text in texts)


def texts(book, **options):
    return [task.text for task in book.tasks(**options)]


def named(result):
    return [(each.outcome, each.id, each.fields) for each in result.differences]


def test_ticks_rewordings_moves_and_links_come_in_and_what_was_changed_here_stays(machine, book):
    path = machine.home / "tasks.md"
    path.write_text(PLAN)
    machine.run("import", path)
    book.update(
        [
            {"op": "edit", "task": "t1", "priority": "high"},
            {"op": "edit", "task": "t2", "description": "In two passes."},
            {"op": "complete", "task": "t5"},
        ]
    )
    path.write_text(
        "## Build\n- [x] T001 Write the parser\n- [ ] T002 Tokenise\n  Streaming.\n"
        "## Ship\n- [ ] T003 Cache the tokens\n- [ ] T006 Write the notes\n"
        "- [ ] T004 Announce it (depends on T006)\n- [ ] T005 Tag the release\n"
    )
    before = export(book, "csv")
    assert "4 to update, 1 in conflict" in machine.run("import", path, "--dry-run")
    assert export(book, "csv") == before
    assert machine.run("import", path).splitlines() == [
        'Imported 1 task into "In progress". 4 updated, 1 in conflict.',
        "In conflict, so left as it is here:",
        '  t2 "T002 Tokenise" (description; there: "Streaming.")',
        "  What the source has is kept in a note on each task.",
        "Updated:",
        '  t1 "T001 Write the parser" (done)',
        '  t2 "T002 Tokenise" (text)',
        '  t3 "T003 Cache the tokens" (group)',
        '  t4 "T004 Announce it (depends on T006)" (text, after)',
        "Changed here, and kept:",
        '  t1 "T001 Write the parser" (priority)',
        '  t5 "T005 Tag the release" (done)',
        "Already in the book, and left unchanged: 1 (t5).",
        "To reverse it: duebook undo 3",
    ]
    assert [(t.id, t.group, t.after, t.description) for t in book.tasks()] == [
        ("t2", "Build", [], "In two passes."),
        ("t3", "Ship", [], ""),
        ("t6", "Ship", [], ""),
        ("t4", "Ship", ["t6"], ""),
    ]
    assert [note.text for note in book.tasks(ids=["t2"])[0].notes] == [
        "The description was changed both here and in tasks.md, which has:\n\nStreaming."
    ]
    assert book.import_file(path).revision is None
    (revision,) = book.log(limit=1, changes=50)
    assert (revision.size, revision.summary.count("link")) == (len(revision.changes), 0)
    book.undo()
    assert export(book, "csv") == before
    assert book.import_file(path).conflicts == 1


def test_an_item_that_is_finished_and_reopened_is_the_same_task(book):
    take(book, "plan.md", PLAN)
    one(book, "complete", "t1")
    assert take(book, "plan.md", PLAN.replace("[ ] T001", "[x] T001")).updated == 0
    assert named(take(book, "plan.md", PLAN)) == [("updated", "t1", ["done"])]
    assert len(book.tasks()) == 5


def test_an_empty_or_cut_off_source_removes_nothing(laptop):
    book, plan = (
        laptop.open(),
        PLAN.replace("T001 Write the parser", "T001 Parse (depends on T005)"),
    )
    take(book, "/plan.md", plan)
    before = book.tasks()
    for length in range(len(plan) - len("- [ ] T005 Tag the release\n")):
        result = take(book, "/plan.md", plan[:length], format_name="markdown")
        after = {task.id: task for task in book.tasks()}
        for task in before:
            now = after[task.id]
            assert (now.text, now.after, now.group) == (task.text, task.after, task.group), length
            assert task.description in now.description, length
        if result.revision:
            book.undo()
    assert take(book, "/plan.md", plan[: plan.index("## Ship")]).remarks[ABSENT] == [
        't4 "T004 Announce it"',
        't5 "T005 Tag the release"',
    ]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("Book venue", "Book the venue for May", True),
        ("Add tests", "Add unit tests", True),
        ("Write docs", "Write the documentation", True),
        ("Send the invitations", "Send out the invites", True),
        ("Recieve the parcel", "Receive the parcel", True),
        ("Fix the crash on the login page", "Fix the error on the login page", True),
        ("修复登录页面", "修复登录页面的错误", True),
        ("Add login page", "Add logout page", False),
        ("Deploy to staging", "Deploy to production", False),
        ("Migrate the orders of shard 3", "Migrate the orders of shard 4", False),
        ("Install the agent", "Uninstall the agent", False),
        ("Book venue", "Hire band", False),
    ],
)
def test_an_item_with_no_id_is_a_rewording_only_if_it_plainly_is(laptop, old, new, is_same):
    book = laptop.open()
    take(book, "/todo.md", boxes("First", old, "Last"))
    result = take(book, "/todo.md", boxes("First", new, "Last"))
    assert texts(book) == (["First", new, "Last"] if is_same else ["First", new, old, "Last"])
    assert list(result.remarks) == ["Taken for a rewording" if is_same else ABSENT]


def test_an_item_that_could_be_either_of_two_or_follows_a_finished_one_is_new(laptop):
    book = laptop.open()
    take(book, "/todo.md", "- [ ] Write tests\n- [ ] Middle\n- [x] Deploy the site\n")
    again = boxes("Write parser tests", "Write lexer tests", "Middle", "Deploy the site again")
    result = take(book, "/todo.md", again)
    assert (result.tasks, result.updated) == (3, 0)


def test_items_keep_their_tasks_when_the_file_is_numbered_again(book):
    take(book, "tasks.md", boxes("T001 Dig", "T002 Plant", "T003 Water"))
    one(book, "complete", "t2")
    take(book, "tasks.md", boxes("T001 Dig", "T002 Weed", "T003 Plant", "T004 Water"))
    assert [(t.id, t.text) for t in book.tasks()] == [
        ("t1", "T001 Dig"),
        ("t4", "T002 Weed"),
        ("t3", "T004 Water"),
    ]


def test_unrelated_files_do_not_collide(machine, book):
    files = {
        "party.csv": "text\nBook venue\nOrder cake\n",
        "wedding.csv": "text\nBook venue\nHire band\n",
        "one/tasks.md": boxes("T001 Set up the project", "T002 Create the User model"),
        "two/tasks.md": boxes("T001 Set up the project", "T002 Create the Order model"),
        "a.jsonl": '{"id": "bd-1", "title": "Bake bread", "status": "open"}',
        "b.jsonl": '{"id": "bd-1", "title": "Paint the shed", "status": "open"}',
    }
    for name, content in files.items():
        (path := machine.home / name).parent.mkdir(exist_ok=True)
        path.write_text(content)
    assert [book.import_file(machine.home / name).tasks for name in files] == [2, 2, 2, 2, 1, 1]
    assert not any(book.import_file(machine.home / name).revision for name in files)
    assert len({task.uid for task in book.tasks()}) == 10


def test_a_new_plan_in_the_place_of_an_old_one_rewrites_nothing(book):
    other = boxes("T001 Draw the logo", "T002 Choose fonts", "T003 Print cards")
    take(book, "/plan.md", PLAN)
    result = take(book, "/plan.md", other)
    assert (result.tasks, result.updated) == (3, 0)
    assert result.sentences()[-1].endswith('undo this and add --source: "/plan.md".')
    assert named(take(book, "/plan.md", PLAN.replace("[ ] T002", "[x] T002")))[0][1] == "t2"
    assert named(take(book, "/plan.md", other.replace("[ ] T002", "[x] T002")))[0][1] == "t7"


def test_a_source_is_known_when_it_is_moved_piped_or_in_a_worktree(laptop):
    shop, plan = laptop.repository("shop"), PLAN
    (shop / "tasks.md").write_text(plan)
    laptop.git(shop, "add", ".")
    laptop.git(shop, "commit", "-m", "Plan")
    laptop.git(shop, "worktree", "add", "../tree")
    laptop.run("import", "tasks.md", "--list", "Sprint", cwd=shop)
    book = laptop.open(cwd=shop)
    book.update_lists([{"op": "list.edit", "list": "Sprint", "name": "Now"}])
    (laptop.folder / "tree" / "tasks.md").write_text(plan := plan.replace("[ ] T001", "[x] T001"))
    assert "Taken for" not in laptop.run("import", "tasks.md", cwd=laptop.folder / "tree")
    (shop / "tasks.md").unlink()
    (shop / "done.md").write_text(plan := plan.replace("[ ] T002", "[x] T002"))
    assert 'imported as: "tasks.md"' in laptop.run("import", "done.md", cwd=shop)
    assert "Taken for" not in laptop.run("import", "done.md", cwd=shop)
    laptop.run("import", "-", cwd=shop, stdin=plan.replace("[ ] T003", "[x] T003") + "- [ ] Rest")
    assert texts(book, list="Now") == ["T004 Announce it", "T005 Tag the release", "Rest"]
    assert len(book.tasks(include_done=True)) == 6


def test_a_named_source_or_another_list_keeps_a_copy_apart(laptop):
    book = laptop.open()
    take(book, "week1.md", PLAN, list_name="Week 1")
    assert take(book, "week2.md", PLAN, list_name="Week 2").tasks == 5
    assert take(book, "week1.md", PLAN, source="third").tasks == 5
    assert take(book, "any.md", boxes("T001 Something else"), source="third").updated == 1


def test_a_trackers_item_is_known_from_any_of_its_files(laptop):
    def issues(*numbers, status="open"):
        rows = ({"id": f"bd-{n}", "title": f"Fix bug {n}", "status": status} for n in numbers)
        return "\n".join(map(json.dumps, rows))

    book = laptop.open()
    take(book, "/a.jsonl", issues(1))
    take(book, "/b.jsonl", issues(2, 3))
    result = take(book, "/all.jsonl", issues(1, 2, 3, 4, status="closed"))
    assert (result.tasks, result.updated, book.tasks()) == (1, 3, [])


def test_a_move_here_stays_and_the_rest_follows_the_files_order(laptop):
    book = laptop.open()
    take(book, "todo.md", boxes("Dig", "Plant", "Water", "Pick"))
    book.add("Mine", before="t2")
    one(book, "move", "t4", before="t1")
    result = take(book, "todo.md", boxes("Dig", "Water", "Plant", "Pick"))
    assert texts(book) == ["Pick", "Dig", "Water", "Mine", "Plant"]
    assert ("kept", "t4", ["order"]) in named(result)


def test_subtasks_follow_the_file_unless_that_would_make_a_circle(book):
    take(book, "todo.md", boxes("Dig", "Plant", "Water", "Pick"))
    one(book, "edit", "t1", parent="t2")
    result = take(
        book, "todo.md", "- [ ] Dig\n  - [ ] Plant\n- [ ] Water\n  - [ ] Pick\n  - [ ] Eat\n"
    )
    assert [(t.id, t.parent) for t in book.tasks()] == [
        *(("t2", None), ("t1", "t2")),
        *(("t3", None), ("t4", "t3"), ("t5", "t3")),
    ]
    assert ("conflict", "t2", ["parent"]) in named(result)


def test_a_new_link_that_would_close_a_loop_through_other_tasks_is_left_out(book):
    take(book, "plan.md", PLAN)
    book.add({"text": "Mine", "after": ["t1"]})
    one(book, "edit", "t2", after=["t6"])
    again = PLAN.replace("the parser", "the parser (depends on T002, T003)")
    result = take(book, "plan.md", again)
    assert "would close a loop" in result.sentences()[-1]
    assert [task.after for task in book.tasks(ids=["t1", "t2"])] == [["t3"], ["t6"]]
    assert take(book, "plan.md", again).revision is None


def test_the_holder_hears_of_a_change_and_a_tick_ends_its_claim(machine, book):
    take(book, "plan.md", PLAN)
    agent = machine.open("a")
    one(agent, "claim", "t1")
    take(book, "plan.md", PLAN.replace("the parser", "the fast parser"))
    assert [news.task for news in agent.news()] == ["t1"]
    assert book.tasks()[0].state == "claimed"
    take(book, "plan.md", PLAN.replace("[ ] T001", "[x] T001"))
    assert [news.stop for news in agent.news()] == [True]
    assert book.tasks(ids=["t1"])[0].claimed_by is None


def test_a_tick_files_the_next_turn_of_a_repeat_that_was_set_here(laptop):
    book = laptop.open()
    take(book, "todo.md", boxes("Sweep", "Dust"))
    one(book, "edit", "t1", due="2027-01-04", recurrence="weekly")
    take(book, "todo.md", "- [x] Sweep\n- [ ] Dust\n")
    assert [(t.text, t.due) for t in book.tasks()] == [("Sweep", "2027-01-11"), ("Dust", None)]


def test_a_relative_date_is_no_change_on_a_later_day(laptop):
    book, rows = laptop.open(), "TYPE,CONTENT,DATE\ntask,Call,tomorrow\ntask,Sweep,every monday\n"
    take(book, "todoist.csv", rows)
    laptop.clock.advance(days=9)
    assert take(book, "todoist.csv", rows).revision is None


def test_a_task_deleted_permanently_leaves_no_words_and_stays_out(book):
    take(book, "plan.md", boxes("Dig", "Hide the key", "Water"))
    again = boxes("Dig", "Hide the swordfish key", "Water")
    take(book, "plan.md", again)
    one(book, "remove", "t2", permanent=True)
    assert "Hide" not in export(book)
    assert take(book, "plan.md", again).revision is None
    assert take(book, "moved.md", again).revision is None
    assert texts(book) == ["Dig", "Water"]


def test_a_source_is_merged_as_before_once_its_project_is_merged(machine):
    old, new = (machine.open(project=name) for name in ("old", "new"))
    take(old, "plan.md", PLAN, list_name="Sprint")
    new.add("Mine", list="Sprint", create_list=True)
    machine.run("projects", "merge", "old", "new")
    result = take(new, "plan.md", PLAN.replace("[ ] T001", "[x] T001") + "- [ ] T006 Rest\n")
    assert named(result) == [("updated", "t1", ["done"])]
    assert texts(new, list="Sprint")[-1] == "T006 Rest"


def test_an_edit_between_the_plan_and_the_write_is_a_conflict(machine, book):
    class Interrupted(Import):
        def plan(self, tx):
            super().plan(tx)
            one(machine.open(), "edit", "t1", text="Mine")

    take(book, "plan.md", PLAN)
    entries = read_file("plan.md", PLAN.replace("the parser", "a parser").encode()).entries
    command = Interrupted(entries=entries, format_name="markdown", file_name="plan.md")
    assert book.run(command, book.caller).conflicts == 1
    assert texts(book)[0] == "Mine"


def test_a_listing_with_fewer_columns_empties_no_field(laptop):
    book = laptop.open()
    issue = {"number": 7, "title": "Crash", "url": "https://example.com/acme/shop/issues/7"}
    whole = issue | {"state": "CLOSED", "body": "At start", "labels": [{"name": "bug"}]}
    take(book, "issues.json", json.dumps([whole]))
    take(
        book, "/jira.csv", "Issue key,Summary,Status,Priority\nA-1,Bake,Done,High\nA-2,Eat,Open,\n"
    )
    assert take(book, "issues.json", json.dumps([issue])).revision is None
    take(book, "/jira.csv", "Issue key,Summary\nA-1,Bake bread\nA-2,Eat\n")
    (bake,) = book.tasks(ids=["t2"])
    assert (bake.text, bake.done, bake.priority) == ("Bake bread", True, "high")


def test_a_task_that_changes_step_adds_no_heading_where_a_step_is_doubled(laptop):
    book = laptop.open()
    book.add({"text": "Mine", "group": "One"})
    rows = "id,text,group\n1,Dig,Two\n2,Plant,{}\n3,Water,Two\n"
    take(book, "/plan.csv", rows.format("Two"))
    book.add([{"text": "Rake", "group": "Three"}, {"text": "Rest", "group": "One"}], before="t2")
    steps = [task.group for task in book.tasks()]
    assert steps == ["One", "Three", "One", "Two", "Two", "Two"]
    take(book, "/plan.csv", rows.format("One"))
    assert texts(book) == ["Mine", "Rake", "Dig", "Water", "Rest", "Plant"]
    assert take(book, "/plan.csv", rows.format("One")).revision is None


def test_a_tick_in_the_file_approves_nothing(machine, book):
    take(book, "plan.md", PLAN)
    book.update_lists([{"op": "list.edit", "list": "wip", "review": True}])
    one(machine.open("a"), "complete", "t1", text="Parsed")
    ticked = PLAN.replace("[ ] T001", "[x] T001")
    assert take(book, "plan.md", ticked).updated == 0
    assert [task.id for task in book.inbox()] == ["t1"]
    one(book, "reject", "t1", text="No tests")
    assert take(book, "plan.md", ticked).revision is None
    assert book.tasks(ids=["t1"])[0].state == "ready"


def test_a_task_that_was_moved_to_another_project_is_not_filed_again(machine, book):
    shop, blog = (machine.open(project=name) for name in ("shop", "blog"))
    blog.add("Write")
    take(shop, "plan.md", PLAN)
    assert one(book, "move", "t2", list="blog/wip").ok
    result = take(shop, "plan.md", PLAN)
    assert result.revision is None
    assert result.remarks == {
        "Left out, as it is in another project": ['"T001 Write the parser" (line 2)']
    }


def test_an_import_is_not_redone_beside_a_later_one_of_the_same_tasks(book):
    undone = book.undo(take(book, "plan.md", PLAN).revision)
    again = take(book, "plan.md", PLAN)
    with pytest.raises(Refusal, match="has been imported again since"):
        book.undo(undone.revision)
    book.undo(undone.revision, with_later=[again.revision])
    assert [task.id for task in book.tasks()] == ["t1", "t2", "t3", "t4", "t5"]
    assert take(book, "plan.md", PLAN).revision is None


def test_an_id_alone_pairs_nothing_in_a_file_that_was_numbered_again(book):
    take(book, "/plan.md", boxes("T001 Dig", "T002 Plant", "T003 Water"))
    take(book, "/plan.md", boxes("T001 Plant", "T002 Water", "T003 Pick"))
    take(book, "/plan.md", boxes("T001 Weed", "T002 Plant", "T003 Water", "T004 Pick"))
    assert "T001 Dig" in texts(book)
