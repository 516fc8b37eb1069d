"""The rules of each tracker's format, on small files."""

import json

import pytest

from duebook.common.errors import Refusal
from duebook.formats.registry import read_file, read_folder


def json_lines(*rows):
    return "\n".join(map(json.dumps, rows)).encode()


def task_master(document):
    return read_file("tasks.json", json.dumps(document, indent=1).encode()).entries


def test_task_master_tags_become_lists():
    sow = {"id": 1, "title": "Sow", "status": "done", "testStrategy": "Look for shoots"}
    weed = {"id": 2, "title": "Weed", "status": "deferred", "dependencies": [1.0]}
    dig = {"id": 1, "title": "Dig", "priority": "critical"}
    entries = task_master({"master": {"tasks": [sow, weed]}, "pond": {"tasks": [dig]}})
    assert [(e.key, e.list_name, e.done, e.after, e.priority) for e in entries] == [
        ("master/1", None, True, [], None),
        ("master/2", None, False, ["master/1"], None),
        ("pond/1", "pond", False, [], "high"),
    ]
    assert [e.extra for e in entries] == [
        {"testStrategy": "Look for shoots", "old id": "1"},
        {"status": "deferred", "old id": "2"},
        {"priority": "critical", "old id": "1"},
    ]
    assert entries[2].identity == "taskmaster pond/1 Dig"


def test_a_task_master_subtask_follows_its_parent_and_waits_for_a_sibling_first():
    subtasks = [
        {"id": 1, "title": "Measure", "dependencies": [1], "parentTaskId": 4},
        {"id": 2, "title": "Saw", "dependencies": [1, 3, "5.1"], "priority": "high"},
    ]
    fence = {"id": 4, "title": "Fence", "priority": "low", "status": "cancelled"}
    _, measure, saw = task_master({"tasks": [fence | {"subtasks": subtasks}]})
    assert (measure.parent, measure.priority, measure.archived) == ("master/4", "low", True)
    assert (measure.after, measure.extra) == (["master/1"], {"old id": "4.1"})
    assert (saw.priority, saw.after) == ("high", ["master/4.1", "master/3", "master/5.1"])


def test_an_empty_task_master_file_is_refused():
    with pytest.raises(Refusal, match="no tasks"):
        read_file("tasks.json", b"{}", "taskmaster")


def test_beads_links_statuses_and_comments():
    links = [("g-1", "parent-child"), ("g-2", "blocks"), ("g-3", "discovered-from")]
    links += [("g-2", "related"), ("g-9", "parent-child")]
    prune = {
        "id": "g-4",
        "title": "Prune",
        "status": "in_progress",
        "labels": ["trees"],
        "created_at": "2026-11-03T08:00:00Z",
        "content_hash": "f00",
        "notes": "Use the long saw",
        "comments": [{"text": "Pear first", "author": "gardener"}],
        "dependencies": [{"depends_on_id": key, "type": kind} for key, kind in links],
    }
    closed = {"id": "g-2", "title": "Sharpen", "status": "closed", "closed_at": "2026-11-04"}
    epic = {"id": "g-1", "title": "Orchard"}
    deleted = {"id": "g-3", "title": "Fell", "status": "tombstone"}
    command = read_file(
        "issues.jsonl", json_lines(prune, closed, deleted, {"_type": "memory"}, epic)
    )
    first, second, third, _ = command.entries
    assert (first.parent, first.after, first.tags) == ("g-1", ["g-2"], ["trees"])
    assert first.identity == "beads g-4 2026-11-03"
    assert (first.found_in, first.source_id) == ("g-3", "g-4")
    assert first.extra == {
        "related": " g-2",
        "parent-child": " g-9",
        "status": "in_progress",
        "old id": "g-4",
    }
    assert [(note.text, note.author) for note in first.notes] == [
        ("Use the long saw", None),
        ("Pear first", "gardener"),
    ]
    assert (second.done, second.done_at) == (True, "2026-11-04")
    assert (third.done, third.archived) == (False, True)
    assert command.remarks["Left out, as it is not an issue"] == ["line 4"]


@pytest.mark.parametrize(
    ("level", "priority", "recorded"),
    [(0, "high", "0"), (1, "high", None), (2, "medium", None), (3, "low", None), (4, "low", "4")],
)
def test_beads_priorities(level, priority, recorded):
    issue = {"id": "g-1", "title": "Mulch", "status": "open", "priority": level}
    (entry,) = read_file("issues.jsonl", json_lines(issue)).entries
    assert (entry.priority, entry.extra.get("priority")) == (priority, recorded)


def write_task(path, fields, body=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\ntitle: {path.stem}\n{fields}\n---\n{body}", "utf-8")


@pytest.mark.parametrize("given", ["", "backlog", "backlog/tasks"])
def test_a_backlog_md_folder_is_read_in_the_order_of_its_board(tmp_path, given):
    root = tmp_path / "backlog"
    write_task(root / "tasks/Rake.md", "id: task-10\nstatus: In Progress\ndependencies: [TASK-02]")
    write_task(root / "tasks/Mow.md", "id: task-2\nstatus: Done")
    write_task(root / "tasks/Edge.md", "id: task-11\nordinal: 5\nparent_task_id: task-10")
    write_task(root / "completed/Seed.md", "id: task-3")
    write_task(root / "drafts/Pave.md", "id: draft-4")
    write_task(root / "archive/tasks/Scythe.md", "id: task-2")
    (root / "tasks/README.md").write_text("About these files", "utf-8")
    (root / "config.yml").touch()
    entries = read_folder(tmp_path / given).entries
    assert [(e.text, e.key, e.done, e.archived) for e in entries] == [
        ("Edge", "11", False, False),
        ("Mow", "2", True, False),
        ("Scythe", "", False, True),
        ("Seed", "3", True, False),
        ("Pave", "draft-4", False, False),
        ("Rake", "10", False, False),
    ]
    assert (entries[0].parent, entries[5].after) == ("10", ["2"])
    assert [entry.extra["status"] for entry in entries[4:]] == ["Draft", "In Progress"]


def test_a_backlog_md_task_loses_its_markers_and_may_mention_someone(tmp_path):
    fields = "id: task-1.10\nstatus: Won't do\nassignee: @crew\nlabels: shed, roof"
    body = "## Description\n<!-- SECTION:NOTES:BEGIN -->\n- [x] Felt\n<!-- SECTION:NOTES:END -->\n"
    write_task(path := tmp_path / "Patch.md", fields, body)
    (entry,) = read_file(path.name, path.read_bytes()).entries
    assert (entry.identity, entry.archived) == ("backlog.md 1.10 ", True)
    assert (entry.tags, entry.assignee) == (["shed", "roof"], "@crew")
    assert entry.description == "- [x] Felt\n"


def test_a_folder_with_no_tasks_or_a_broken_one_is_refused(tmp_path):
    with pytest.raises(Refusal, match=r"no Backlog\.md tasks"):
        read_folder(tmp_path)
    write_task(tmp_path / "tasks/Patch.md", "id: &same task-1\nmilestone: *same")
    with pytest.raises(Refusal, match=r"tasks/Patch\.md: .*alias"):
        read_folder(tmp_path)


def test_todo_txt_lines():
    text = (
        "# Autumn\n"
        "(B) 2026-10-01 Lift +bulbs @plot due:2026-10-09 rec:1y id:7\n"
        "x 2026-10-03 2026-10-02 Dry them pri:A p:7\n"
        "(F) Read https://example.com/bulbs\n"
    )
    command = read_file("todo.txt", text.encode())
    assert [(e.text, e.priority, e.done, e.created_at, e.done_at) for e in command.entries] == [
        ("Lift +bulbs @plot", "medium", False, "2026-10-01", None),
        ("Dry them", "high", True, "2026-10-02", "2026-10-03"),
        ("Read https://example.com/bulbs", "low", False, None, None),
    ]
    lift, dry, _ = command.entries
    assert (lift.tags, lift.due, lift.extra["rec"]) == (["bulbs", "plot"], "2026-10-09", "1y")
    assert dry.parent == lift.key == "7"
    assert dry.identity == "todo.txt 2026-10-02 Dry them"
    assert command.remarks == {"Left out, as it is a comment": ["line 1"]}


@pytest.mark.parametrize("depends", ["b-2,c-3", ["b-2", "c-3"]])
def test_taskwarrior_tasks(depends):
    water = {
        "uuid": "a-1",
        "description": "Water",
        "status": "waiting",
        "wait": "20270531T060000Z",
        "priority": "M",
        "project": "beds",
        "tags": ["hose"],
        "due": "20270601T060000Z",
        "urgency": 3.5,
        "recur": "daily",
        "depends": depends,
        "annotations": [{"description": "At dawn", "entry": "20270101T060000Z"}],
    }
    completed = {"uuid": "b-2", "description": "Plant", "status": "completed"}
    deleted = {"uuid": "c-3", "description": "Spray", "status": "deleted"}
    entries = read_file("export.json", json.dumps([water, completed, deleted]).encode()).entries
    assert [(e.identity, e.done, e.archived) for e in entries] == [
        ("a-1", False, False),
        ("b-2", True, False),
        ("c-3", False, True),
    ]
    first = entries[0]
    assert (first.priority, first.tags, first.after) == ("medium", ["hose", "beds"], ["b-2", "c-3"])
    assert (first.due, first.notes[0].text) == ("20270601T060000Z", "At dawn")
    assert (first.start, first.extra) == ("20270531T060000Z", {"recur": "daily", "old id": "a-1"})


def test_todoist_rows():
    text = (
        "TYPE,CONTENT,PRIORITY,INDENT,DATE,DATE_LANG,TIMEZONE\n"
        "meta,view_style=board\n"
        "section,Orchard\n"
        "task,Pick @ladder,1,1,2027-09-01 08:00,en,Asia/Tokyo\n"
        "task,Sort,4,2.0,every autumn,en,None\n"
        "note,Bruised ones go to juice\n"
        "task,Press,3,1\n"
        "section,Cellar\n"
        "note,Under no task\n"
    )
    command = read_file("garden.csv", text.encode())
    assert [(e.identity, e.group, e.priority, e.parent, e.due) for e in command.entries] == [
        ("Orchard / Pick @ladder", "Orchard", "high", None, "2027-09-01T08:00:00+09:00"),
        ("Orchard / Pick @ladder / Sort", "Orchard", None, "line 4", "every autumn"),
        ("Orchard / Press", "Orchard", "low", None, None),
    ]
    pick, sort, _ = command.entries
    assert (pick.tags, pick.extra) == (["ladder"], {})
    assert [note.text for note in sort.notes] == ["Bruised ones go to juice"]
    assert list(command.remarks.values()) == [['"Under no task" (line 9)']]


def test_csv_keeps_the_cells_of_unnamed_repeated_and_unknown_columns():
    text = "Spring jobs\n\nText;;Text;Notes;Priority;Done\nHoe;a;b;c;urgent;yes\n;;;;;\n"
    (entry,) = read_file("jobs.csv", text.encode()).entries
    assert (entry.text, entry.where, entry.priority, entry.done) == ("Hoe", "line 4", "high", True)
    assert entry.description == "c"
    assert entry.extra == {"column 2": "a", "text 3": "b", "priority": "urgent"}
