"""Files that other people's tools wrote, against facts that were counted without duebook."""

import json
import re
from collections import Counter
from datetime import UTC, datetime

import pytest

from duebook.formats import registry


@pytest.fixture
def each(samples, laptop, monkeypatch):
    """For each sample of a folder: its facts, its entries, the summary and the stored tasks."""
    # The facts count links as they are written. Those of deeper levels have their own test.
    monkeypatch.setattr("duebook.book.transfer.imported_links.HANDED_DOWN_LIMIT", 0)

    def imported(folder):
        expected = json.loads((samples / folder / "expected.json").read_text("utf-8"))["files"]
        assert expected
        for number, (name, facts) in enumerate(expected.items()):
            path = samples / folder / name
            command = (
                registry.read_folder(path)
                if path.is_dir()
                else registry.read_file(path.name, path.read_bytes())
            )
            book = laptop.open(project=f"project {number}")
            result = book.run(command, book.caller)
            tasks = book.tasks(include_done=True) + book.tasks(archived=True)
            tasks.sort(key=lambda task: int(task.id[1:]))
            assert result.tasks == len(tasks)
            again = book.run(command, book.caller)
            assert (again.tasks, again.known, again.revision) == (0, len(tasks), None)
            yield facts, command.entries, result, tasks

    return imported


def ends(texts):
    texts = list(texts)
    return (texts[0], texts[-1]) if texts else (None, None)


def titles(facts):
    return tuple(title and title.strip() for title in (facts["first_title"], facts["last_title"]))


def field(task, label):
    found = re.findall(rf"(?m)^{label}: (.*)$", task.description)
    return found[-1] if found else None


def links(tasks):
    return sum(len(task.after) for task in tasks)


def left_out(result):
    return sum(len(names) for why, names in result.remarks.items() if why.startswith("Dependency"))


def test_markdown(each):
    for facts, entries, _, tasks in each("markdown"):
        headings = [entry for entry in entries if re.match(r"Task \d+:", entry.text)]
        boxes = [entry for entry in entries if entry not in headings]
        assert len(tasks) == facts["checkbox_items"] + len(headings)
        assert sum(task.done for task in tasks) == facts["done"]
        assert sum(field(t, "Marked") == "[~]" for t in tasks) == facts["marks"].get("~", 0)
        assert ends(entry.text for entry in boxes) == titles(facts)
        assert sum(bool(re.match(r"T\d", t.text)) for t in tasks) == facts["with_T_number"]
        assert sum("[P]" in task.text for task in tasks) == facts["with_P_marker"]
        by_number = sum(bool(re.match(r"\d+\.\d", e.text) and e.parent) for e in entries)
        subtasks = len(boxes) if headings else facts["nested_under_a_checkbox"] or by_number
        assert sum(bool(entry.parent) for entry in entries) == subtasks
        assert all(task.group for task in tasks)


def test_task_master(each):
    for facts, _, result, tasks in each("taskmaster"):
        assert not result.remarks
        assert len(tasks) == facts["tasks"] + facts["subtasks"]
        for tag, counts in facts["tags"].items():
            name = "In progress" if tag in ("master", "(none)") else tag
            own = {field(task, "Old id"): task for task in tasks if task.list_name == name}
            top = [task for key, task in own.items() if "." not in key]
            subtasks = {key: task for key, task in own.items() if "." in key}
            for group, key in ((top, "task_status"), (subtasks.values(), "subtask_status")):
                states = ("done" if t.done else field(t, "Status") or "pending" for t in group)
                assert Counter(states) == counts[key]
            assert Counter(task.priority for task in top) == counts["priority"]
            assert ends(task.text for task in top) == titles(counts)
            assert links(top) == counts["task_dependency_edges"]
            assert links(subtasks.values()) == counts["subtask_dependency_edges"]
            for key, task in subtasks.items():
                parent = own[key.partition(".")[0]]
                assert task.parent == parent.id
                assert task.group == parent.group
                assert tasks.index(task) > tasks.index(parent)


def test_beads(each):
    for facts, entries, result, tasks in each("beads"):
        assert len({field(task, "Old id") for task in tasks}) == facts["distinct_ids"]
        states = ("closed" if t.done else field(t, "Status") or "open" for t in tasks)
        assert Counter(states) == facts["status"]
        assert Counter(field(task, "Issue type") for task in tasks) == facts["issue_type"]
        scale = {"high": "1", "medium": "2", "low": "3"}
        assert (
            Counter(field(t, "Priority") or scale[t.priority] for t in tasks) == facts["priority"]
        )
        edges = Counter(facts["edges_by_type"])
        assert sum(len(entry.after) for entry in entries) == edges["blocks"]
        assert sum(bool(entry.parent) for entry in entries) == edges["parent-child"]
        heads = [entry for entry in entries if not entry.parent]
        both = sum(e.parent == p.key and e.key in p.after for e in entries for p in heads)
        assert links(tasks) + left_out(result) + both == edges["blocks"]
        assert sum(bool(task.parent) for task in tasks) == edges["parent-child"]
        assert sum(bool(entry.found_in) for entry in entries) == edges["discovered-from"]
        assert sum(n.author != "owner" for t in tasks for n in t.notes) == facts["comments"]
        assert sum(bool(task.tags) for task in tasks) == facts["with_labels"]
        assert ends(entry.text.strip() for entry in entries) == titles(facts)


def test_backlog_md(each):
    for facts, _, result, tasks in each("backlog-md"):
        assert len(tasks) == facts["task_files"]
        assert not result.remarks
        stored = {(field(task, "Old id"), task.text): task for task in tasks}
        old_ids = {task.id: field(task, "Old id").lower() for task in tasks}
        for item in facts["tasks"]:
            task = stored[item["id"], item["title"]]
            assert task.done == (item["status"] == "Done")
            assert task.archived == item["folder"].startswith("archive")
            assert old_ids.get(task.parent) == (item["parent"] and item["parent"].lower())
            waits = {name.lower() for name in item["dependencies"]}
            assert {old_ids[other] for other in task.after} == waits
            criteria = task.description.partition("## Acceptance Criteria")[2].split("\n## ")[0]
            marks = re.findall(r"(?m)^- \[([ x])\]", criteria)
            assert (len(marks), marks.count("x")) == (item["criteria"], item["criteria_checked"])


def test_todo_txt(each):
    for facts, entries, _, tasks in each("todotxt"):
        assert len(tasks) == facts["items"]
        assert sum(task.done for task in tasks) == facts["done"]
        assert sum(bool(entry.done_at) for entry in entries) == facts["done_with_completion_date"]
        letters = {"high": "A", "medium": "B", "low": "C"}
        found = Counter(letters[t.priority] for t in tasks if t.priority and not t.done)
        assert found == facts["open_priority"]
        tags = {tag for task in tasks for tag in task.tags} - {"hidden"}
        assert tags == {*facts["projects"], *facts["contexts"]}
        assert [task.due for task in tasks if task.due] == facts["due_dates"]
        assert sum(bool(entry.recurrence) for entry in entries) == facts["with_rec"]
        for task, line in ((tasks[0], facts["first_line"]), (tasks[-1], facts["last_line"])):
            assert task.text in line


def test_taskwarrior(each):
    for facts, _, result, tasks in each("taskwarrior"):
        states = ("completed" if t.done else field(t, "Status") or "pending" for t in tasks)
        # A template is one task with its open turn, whose date and lack of priority it shares.
        joined = facts["status"].get("recurring", 0)
        assert Counter(states) + Counter(recurring=joined) == facts["status"]
        assert sum(task.archived for task in tasks) == facts["status"].get("deleted", 0)
        letters = Counter(t.priority[0].upper() if t.priority else "None" for t in tasks)
        assert letters + Counter({"None": joined}) == facts["priority"]
        for project, count in facts["projects"].items():
            assert sum(project in task.tags for task in tasks) >= count
        assert sum(len(task.notes) for task in tasks) == facts["annotations"]
        due = [datetime.fromisoformat(task.due).astimezone(UTC) for task in tasks if task.due]
        assert {f"{moment:%Y%m%dT%H%M%SZ}" for moment in due} == set(facts["due"])
        assert len(due) + joined == len(facts["due"])
        repeating = sum(bool(task.recurrence or field(task, "Recur")) for task in tasks)
        assert repeating + joined == facts["recurring"]
        assert left_out(result) == facts["edges_to_missing_task"]
        assert links(tasks) + left_out(result) == facts["dependency_edges"]
        assert ends(task.text for task in tasks) == titles(facts)


def test_todoist(each):
    for facts, entries, _, tasks in each("todoist"):
        assert len(tasks) == facts["tasks"]
        assert [*dict.fromkeys(e.group for e in entries if e.group)] == facts["sections"]
        assert sum(bool(task.parent) for task in tasks) == facts["indent"].get("2", 0)
        scale = {"1": "high", "2": "medium", "3": "low"}
        expected = {
            scale[n]: count for n, count in facts["priority_as_written"].items() if n in scale
        }
        assert Counter(task.priority for task in tasks if task.priority) == expected
        given = (entry.recurrence or entry.due for entry in entries)
        dates = [date for date in given if date]
        assert len(dates) == facts["with_date"]
        assert [due.replace("-0", "-") for due in dates[:3]] == facts["first_dates"]
        assert ends(entry.text for entry in entries) == titles(facts)
