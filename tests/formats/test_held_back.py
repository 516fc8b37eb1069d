"""What a tracker would not offer as ready, duebook does not either."""

import json

import pytest

from duebook.book.transfer.reasons import Reason
from duebook.common.dates import SOMEDAY
from duebook.formats.registry import read_file, read_folder
from duebook.formats.statuses import meaning_of
from tests.support.books import export, take
from tests.support.databases import on_sqlite


def states(book):
    tasks = book.tasks(include_done=True) + book.tasks(archived=True)
    return {task.text: task.state for task in tasks}


def by_text(book):
    return {task.text: task for task in book.tasks(include_done=True)}


def complete(book, text):
    assert book.update([{"op": "complete", "task": by_text(book)[text].id}]).outcomes[0].ok


@pytest.mark.parametrize(
    ("status", "meaning"),
    [
        ("IN_PROGRESS", "open"),
        ("Not done", "open"),
        ("🚧 In-progress", "open"),
        ("3 - Done", "done"),
        ("Done (in May)", "done"),
        ("✅", "done"),
        ("TERMINÉ", "done"),
        ("已完成", "done"),
        ("Won’t Do", "dropped"),
        ("Closed: duplicate", "dropped"),
        ("Code Review", "review"),
        ("on_hold", "held"),
        ("Waiting for customer", "blocked"),
        ("Blocked by legal", "blocked"),
        ("Almost done", None),
        ("", None),
    ],
)
def test_the_meaning_of_a_status(status, meaning):
    assert meaning_of(status) == meaning


@on_sqlite
def test_task_master_statuses_and_their_subtasks(book):
    def task(number, status, **more):
        part = {"id": 1, "title": f"Part of {status}", "status": "pending"}
        return {"id": number, "title": status, "status": status, "subtasks": [part], **more}

    statuses = ["in-progress", "deferred", "blocked", "review", "cancelled", "done", "simmering"]
    tasks = [task(number, status) for number, status in enumerate(statuses, 1)]
    result = take(book, "tasks.json", json.dumps({"master": {"tasks": tasks}}))
    found = states(book)
    assert [text for text, state in found.items() if state == "ready"] == ["Part of in-progress"]
    assert [found[status] for status in statuses] == [
        *("waiting", "later", "later", "review", "archived", "done", "later")
    ]
    assert by_text(book)["deferred"].tags == ["deferred"]
    assert result.remarks[Reason.STATUS_HELD] == ['"simmering" (line 1)']


@on_sqlite
def test_a_blocked_task_that_names_its_blocker_is_ready_after_it(book):
    tasks = [
        {"id": 1, "title": "Dig"},
        {"id": 2, "title": "Sow", "status": "blocked", "dependencies": [1]},
    ]
    take(book, "tasks.json", json.dumps({"tasks": tasks}))
    assert states(book) == {"Dig": "ready", "Sow": "waiting"}
    complete(book, "Dig")
    assert states(book)["Sow"] == "ready"


@on_sqlite
def test_task_master_decimal_ids(book):
    text = """{"master": {"tasks": [{"id": 1, "title": "Fence", "subtasks": [
        {"id": 1.1, "title": "Measure", "status": "done"},
        {"id": 1.10, "title": "Saw", "dependencies": [1.1]},
        {"id": "1.2", "title": "Paint", "dependencies": [1.10]}]},
        {"id": 2.5, "title": "Admire", "dependencies": ["1.2"]}]}}"""
    assert not take(book, "tasks.json", text).remarks
    tasks = by_text(book)
    assert [tasks[name].parent for name in ("Measure", "Saw", "Paint")] == [tasks["Fence"].id] * 3
    assert [tasks[name].after for name in ("Saw", "Paint", "Admire")] == [
        [tasks[name].id] for name in ("Measure", "Saw", "Paint")
    ]
    assert (tasks["Measure"].done, book.next().text) == (True, "Saw")


def test_task_master_as_models_write_it():
    deep = {"id": "a", "title": "Deep"}
    subtasks = ["Bare", {"name": "Named", "status": "deferred", "subtasks": [deep]}]
    tasks = [
        {
            "id": "setup",
            "title": "Set up",
            "priority": 1,
            "subtasks": subtasks,
            "description": None,
        },
        {"id": "run", "title": "Run", "dependsOn": "setup", "completed": True},
    ]
    document = {"version": 2, "meta": {"name": "x"}, "tags": {"pond": {"tasks": tasks}}}
    entries = read_file("tasks.json", json.dumps(document).encode()).entries
    assert [(e.text, e.source_id, e.parent, e.start, e.after, e.done) for e in entries] == [
        ("Set up", "pond/setup", None, None, [], False),
        ("Bare", "", "pond/setup", None, [], False),
        ("Named", "", "pond/setup", SOMEDAY, [], False),
        ("Deep", "pond/setup.2.a", "pond/setup.2", SOMEDAY, [], False),
        ("Run", "pond/run", None, None, ["pond/setup"], True),
    ]


def beads(*issues):
    rows = [{"id": issue["title"], "status": "open", **issue} for issue in issues]
    return "\n".join(map(json.dumps, rows))


def links(**kinds):
    return [{"depends_on_id": key, "type": kind.replace("_", "-")} for kind, key in kinds.items()]


@pytest.mark.parametrize(
    "fields",
    [
        {"defer_until": "2030-01-01T00:00:00Z"},
        {"status": "deferred"},
        {"status": "deferred", "defer_until": "2030-01-01T00:00:00Z"},
        {"status": "blocked"},
        {"status": "blocked", "defer_until": "2020-01-01T00:00:00Z"},
        {"status": "pinned"},
        {"status": "hooked"},
        {"status": "own_status"},
        {"pinned": True},
        {"is_template": True},
        {"ephemeral": True},
        {"issue_type": "gate"},
    ],
    ids=str,
)
def test_what_beads_puts_off_is_later_with_its_descendants(laptop, fields):
    text = beads(
        {"title": "Epic", **fields},
        {"title": "Child", "dependencies": links(parent_child="Epic")},
        {"title": "Grandchild", "dependencies": links(parent_child="Child")},
        {"title": "Free", "defer_until": "2020-01-01T00:00:00Z"},
    )
    take(book := laptop.open(), "issues.jsonl", text)
    assert states(book) == dict.fromkeys(["Epic", "Child", "Grandchild"], "later") | {
        "Free": "ready"
    }


@on_sqlite
def test_beads_links_that_hold_back(book):
    text = beads(
        {"title": "Collect", "dependencies": links(waits_for="Spawn")},
        {"title": "Mend", "dependencies": links(conditional_blocks="Part")},
        {"title": "Spawn"},
        {"title": "Part", "dependencies": links(parent_child="Spawn")},
        {"title": "Bug", "dependencies": links(discovered_from="Part", related="Mend")},
    )
    take(book, "issues.jsonl", text)
    assert [text for text, state in states(book).items() if state == "ready"] == ["Part", "Bug"]
    assert by_text(book)["Bug"].found_in == by_text(book)["Part"].id
    complete(book, "Part")
    assert (states(book)["Collect"], states(book)["Mend"]) == ("ready", "ready")


@on_sqlite
def test_an_assignee_comes_along_and_the_summary_says_so(book):
    text = beads(
        {"title": "Dig", "assignee": "sam", "external_ref": "https://example.com/7"},
        {"title": "Sow", "assignee": "kim", "status": "closed", "close_reason": "Two rows"},
    )
    assert take(book, "issues.jsonl", text).remarks == {Reason.ASSIGNED: ['"sam" (1)']}
    dig, sow = by_text(book)["Dig"], by_text(book)["Sow"]
    assert (dig.assignee, dig.url, sow.summary) == ("sam", "https://example.com/7", "Two rows")


TEMPLATE = {
    "uuid": "a-0",
    "description": "Water",
    "status": "recurring",
    "recur": "weekly",
    "mask": "++",
    "due": "20261225T090000Z",
}


def turn(number, status, due):
    own = {"uuid": f"a-{number}", "status": status, "due": f"{due}T090000Z"}
    return {"description": "Water", "recur": "weekly", "parent": "a-0", **own}


@on_sqlite
@pytest.mark.parametrize(
    "tasks",
    [
        [TEMPLATE, turn(2, "completed", "20270101"), turn(3, "pending", "20270108")],
        [turn(3, "pending", "20270108")],
        [TEMPLATE, turn(2, "completed", "20270101")],
    ],
    ids=["both", "no template", "no open turn"],
)
def test_a_taskwarrior_series_is_one_task_which_repeats(book, tasks):
    take(book, "export.json", json.dumps(tasks))
    assert [(task.text, task.due[:10], task.recurrence) for task in book.tasks()] == [
        ("Water", "2027-01-08", "weekly")
    ]


@pytest.mark.parametrize(
    ("fields", "recurrence"),
    [
        ({"recur": "weekdays"}, "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ({"recur": "3 days"}, "FREQ=DAILY;INTERVAL=3"),
        ({"recur": "P2M"}, "FREQ=MONTHLY;INTERVAL=2"),
        ({"recur": "2q"}, "FREQ=MONTHLY;INTERVAL=6"),
        ({"recur": "biannual"}, "FREQ=YEARLY;INTERVAL=2"),
        ({"until": "20270601T000000Z"}, "FREQ=WEEKLY;UNTIL=20270601T000000Z"),
        ({"recur": "PT30M"}, None),
    ],
)
def test_taskwarrior_periods(fields, recurrence):
    text = json.dumps([turn(1, "pending", "20270108") | fields])
    (entry,) = read_file("export.json", text.encode()).entries
    assert (entry.recurrence, "recur" in entry.extra) == (recurrence, not recurrence)


def test_a_taskwarrior_series_moves_on_when_it_is_imported_again(book):
    take(book, "export.json", json.dumps([TEMPLATE, turn(2, "pending", "20270101")]))
    later = [TEMPLATE, turn(2, "completed", "20270101"), turn(3, "pending", "20270108")]
    take(book, "export.json", json.dumps(later))
    assert [(task.id, task.due[:10], task.recurrence) for task in book.tasks()] == [
        ("t1", "2027-01-08", "weekly")
    ]


def test_what_the_source_frees_is_ready_when_it_is_imported_again(book):
    child = {"title": "Child", "dependencies": links(parent_child="Epic")}
    for status, state in (("deferred", "later"), ("open", "ready"), ("review", "later")):
        take(book, "issues.jsonl", beads({"title": "Epic", "status": status}, child))
        assert states(book)["Child"] == state
        assert "deferred" not in by_text(book)["Epic"].tags or status == "deferred"


def test_a_todoist_repeat_is_unchanged_on_another_day(laptop):
    text = "TYPE,CONTENT,DATE\ntask,Water,every monday"
    take(book := laptop.open(), "garden.csv", text)
    laptop.clock.advance(days=10)
    assert take(book, "garden.csv", text).revision is None


def test_a_deleted_taskwarrior_series_does_not_repeat():
    text = json.dumps([TEMPLATE | {"status": "deleted"}, turn(3, "pending", "20270108")])
    entries = read_file("export.json", text.encode()).entries
    assert [(e.archived, e.recurrence) for e in entries] == [(True, None), (False, None)]


@on_sqlite
def test_taskwarrior_waits_and_schedules(book):
    dates = [
        {"wait": "20300101T000000Z"},
        {"scheduled": "20300101T000000Z", "wait": "20200101T000000Z"},
        {"wait": "99991230T000000Z"},
        {"wait": "20300101T000000Z", "due": "20290101T000000Z"},
        {"wait": "20200101T000000Z"},
    ]
    tasks = [
        {"uuid": f"a-{n}", "description": f"Task {n}", "status": "pending", **fields}
        for n, fields in enumerate(dates)
    ]
    take(book, "export.json", json.dumps(tasks))
    assert list(states(book).values()) == ["later", "later", "later", "later", "ready"]


def backlog(root, *statuses):
    (root / "tasks").mkdir(parents=True)
    for number, status in enumerate(statuses, 1):
        fields = f"id: task-{number}\ntitle: {status}\nstatus: {status}"
        (root / f"tasks/task-{number}.md").write_text(f"---\n{fields}\n---\n", "utf-8")


@pytest.mark.parametrize(
    ("file", "folder", "config"),
    [
        ("backlog/config.yml", "backlog", 'statuses: ["Ideas", "Waiting", "Live"]\nport: 1'),
        (".backlog/config.yaml", ".backlog", "statuses:\n  - Ideas\n  - Waiting\n  - 'Live'\n"),
        ("backlog.config.yml", "a/b", 'backlog_directory: "a/b"\nstatuses: [Ideas, Waiting, Live]'),
    ],
)
def test_backlog_mds_last_status_is_done(tmp_path, file, folder, config):
    backlog(tmp_path / folder, "Ideas", "Waiting", "live", "Stray")
    (tmp_path / file).write_text(config, "utf-8")
    for given in (tmp_path, tmp_path / folder, tmp_path / folder / "tasks"):
        command = read_folder(given)
        assert [(entry.done, entry.start) for entry in command.entries] == [
            *((False, None), (False, SOMEDAY), (True, None), (False, None))
        ]
        assert command.remarks == {Reason.STATUS_OPEN: ['"stray" (tasks/task-4.md)']}


@pytest.mark.parametrize("last", ["Blocked", "Won't Do", "Review", "Backlog"])
def test_a_last_status_that_is_plainly_not_done_is_not(tmp_path, last):
    backlog(tmp_path, "Done", last)
    (tmp_path / "config.yml").write_text(f'statuses: ["To Do", "Done", "{last}"]', "utf-8")
    assert [entry.done for entry in read_folder(tmp_path).entries] == [True, False]


@pytest.mark.parametrize(
    "title",
    [
        "Fix crash at localhost:3000",
        "Replace std::vector in parser.cpp:120",
        "Run npm run test:unit before merging",
        "Explain t:none, rec:ord, id:null and status:500",
    ],
)
def test_a_todo_txt_title_keeps_its_words_with_colons(title):
    (entry,) = read_file("todo.txt", f"{title} due:2027-05-04".encode()).entries
    assert (entry.text, entry.due, entry.extra) == (title, "2027-05-04", {})


def test_a_todo_txt_line_keeps_the_identity_that_its_uid_came_from():
    (entry,) = read_file("todo.txt", b"2027-01-02 Fix crash at localhost:3000").entries
    assert entry.identity == "todo.txt 2027-01-02 Fix crash at"


@pytest.mark.parametrize("space", ["\xa0", "\t", "\u3000", "\u202f"])
def test_any_space_follows_a_todo_txt_mark(space):
    text = "x 2027-01-02 Pay the rent\n(A) Ring the vet\n".replace(" ", space)
    assert [(e.text, e.done, e.priority) for e in read_file("todo.txt", text.encode()).entries] == [
        ("Pay the rent", True, None),
        ("Ring the vet", False, "high"),
    ]


@on_sqlite
def test_todo_txt_extensions(book):
    lines = [
        "Prune t:2030-01-01",
        "Lists h:1",
        "Water due:2027-05-04 rec:+2w",
        "Sweep due:2027-05-04 rec:1b",
        "Fence id:f",
        "Gate id:2",
        "Saw p:f p:2",
    ]
    take(book, "todo.txt", "\n".join(lines))
    tasks = by_text(book)
    assert [text for text, task in tasks.items() if task.state == "ready"] == [
        *("Water", "Sweep", "Saw")
    ]
    assert (tasks["Water"].recurrence, tasks["Water"].description) == ("FREQ=WEEKLY;INTERVAL=2", "")
    assert tasks["Sweep"].recurrence == "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
    assert (tasks["Saw"].parent, tasks["Gate"].after) == (tasks["Fence"].id, [tasks["Saw"].id])


@on_sqlite
def test_todoists_repeats_deadlines_and_headings(book):
    lines = [
        "TYPE,CONTENT,INDENT,RESPONSIBLE,DATE,DEADLINE",
        "task,Water,1,Sam (1001),every! 2 weeks at 9am,",
        "task,Mow,1,,every monday starting 2030-01-07,",
        "task,Pay,1,,04/05/2030,25/05/2030",
        "task,* Remember the key,1,,,",
    ]
    take(book, "garden.csv", "\n".join(lines))
    water, mow, pay, _ = book.tasks()
    assert list(states(book).values()) == ["ready", "later", "later", "later"]
    assert (water.recurrence, water.assignee) == ("FREQ=WEEKLY;INTERVAL=2", "Sam")
    assert (mow.recurrence, mow.start) == ("FREQ=WEEKLY;BYDAY=MO", "2030-01-07")
    assert (pay.start, pay.due) == ("2030-05-04", "2030-05-25")


def prd(*stories, branch="ralph/pond"):
    return json.dumps({"project": "Garden", "branchName": branch, "userStories": stories})


def story(title, priority, **more):
    return {"id": title, "title": title, "priority": priority, "passes": False, **more}


@on_sqlite
def test_ralphs_stories_go_one_at_a_time_by_priority(book):
    dig = story("Dig", 1, acceptanceCriteria=["Deep, and wide", "Level"], notes="Clay")
    take(book, "prd.json", prd(story("Fill", 10), story("Line", 2, passes=True), dig))
    assert states(book) == {"Dig": "ready", "Line": "done", "Fill": "waiting"}
    first = by_text(book)["Dig"]
    assert "Acceptance criteria:\n- Deep, and wide\n- Level" in first.description
    assert [note.text for note in first.notes] == ["Clay"]


@on_sqlite
def test_ralphs_own_dependencies_replace_the_order(book):
    take(
        book, "prd.json", prd(story("Dig", 1), story("Buy", 2), story("Fill", 3, dependsOn=["Dig"]))
    )
    assert states(book) == {"Dig": "ready", "Buy": "ready", "Fill": "waiting"}


@on_sqlite
def test_ralphs_next_plan_in_the_same_file_is_another_source(book):
    take(book, "prd.json", prd(story("Dig", 1, id="US-001")))
    take(book, "prd.json", prd(story("Paint", 1, id="US-001"), branch="ralph/shed"))
    assert list(states(book)) == ["Dig", "Paint"]


@pytest.mark.parametrize("title", ["Explain due:soon to Ann", "Parse due:2020-01-01 too"])
def test_a_todo_txt_title_does_not_hide_the_date(laptop, title):
    book = laptop.open()
    book.add([{"text": title, "due": "2027-05-04"}])
    [entry] = read_file("todo.txt", export(book, "todotxt").encode()).entries
    assert (entry.text, entry.due) == (title, "2027-05-04")


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "export.json",
            json.dumps([TEMPLATE, turn(2, "pending", "20270101")]),
            json.dumps(
                [TEMPLATE, turn(2, "completed", "20270101"), turn(3, "pending", "20270108")]
            ),
        ),
        (
            "todo.txt",
            "Pay due:2027-01-01 rec:+1w",
            "x 2027-01-02 Pay due:2027-01-01 rec:+1w\nPay due:2027-01-08 rec:+1w",
        ),
    ],
    ids=["taskwarrior", "todo.txt"],
)
def test_a_repeat_that_was_completed_on_both_sides_has_one_next_turn(book, name, before, after):
    take(book, name, before)
    book.update([{"op": "complete", "task": "t1"}])
    take(book, name, after)
    turns = sorted((task.due[:10], task.done) for task in book.tasks(include_done=True))
    assert turns == [("2027-01-01", True), ("2027-01-08", False)]
    assert take(book, name, after).revision is None
    book.update([{"op": "complete", "task": "t2"}])
    assert [task.due[:10] for task in book.tasks()] == ["2027-01-15"]
