"""The merge under random edits on both sides: of a plan file, and between two books."""

import json
import random
from itertools import count

from duebook.book.integrity import CheckBook
from tests.support.books import export, take
from tests.support.machine import Machine
from tests.support.seeds import seeded

WORDS = ["parser", "lexer", "cache", "login", "basket", "invoice", "search", "upload", "report"]
STEPS = ["Plan", "Build", "Ship"]


def stored(book):
    """All that an undo must give back, the links with their bases included."""
    rows = json.loads(export(book))
    # A project stays once it is made, and so does its built-in list.
    used = (each for each in rows["lists"] if each["name"] or each.get("open_count"))
    lists = [{**each, "touched_at": 0} for each in used]
    return rows["tasks"], rows["notes"], rows["links"], rows["decisions"], lists


def all_tasks(book):
    return book.tasks(include_done=True) + book.tasks(archived=True)


def merge_checked(book, name, text, **options):
    """Import, and check the dry run, the undo and a second run."""
    before = stored(book)
    tried = take(book, name, text, dry_run=True, **options)
    result = take(book, name, text, **options)
    counts = [(each.tasks, each.conflicts, each.notes) for each in (tried, result)]
    assert counts[0] == counts[1]
    if result.revision:
        book.undo(result.revision)
        assert stored(book) == before
        result = take(book, name, text, **options)
    after = stored(book)
    again = take(book, name, text, **options)
    assert (again.revision, again.tasks, again.updated, again.conflicts) == (None, 0, 0, 0)
    assert stored(book) == after
    report = book.run(CheckBook(), book.caller)
    assert (report.faults, report.loops) == ([], [])
    return result


class Plan:
    """A Markdown file, as someone edits it. Each item's title keeps a number that names it."""

    def __init__(self, pick, with_ids):
        self.pick, self.with_ids, self.numbers = pick, with_ids, count(1)
        self.items = []
        for _ in range(8):
            self.add()

    def add(self):
        number = next(self.numbers)
        item = {"number": number, "word": self.pick.choice(WORDS), "done": False, "body": ""}
        item |= {"step": self.pick.choice(STEPS), "after": None, "extra": ""}
        self.items.insert(self.pick.randint(0, len(self.items)), item)

    def title(self, item):
        title = f"Write the {item['word']} part {item['number']}{item['extra']}"
        waits = f" (depends on T{item['after']:03})" if item["after"] else ""
        return f"T{item['number']:03} {title}{waits}" if self.with_ids else title

    def edit(self):
        pick, item = self.pick, self.pick.choice(self.items)
        match pick.choice(["tick", "word", "body", "step", "order", "link", "add", "drop"]):
            case "tick":
                item["done"] = not item["done"]
            case "word" if self.with_ids or item.get("was_open"):
                # With no id, only added or dropped words are surely a rewording.
                added = pick.choice([" again", " for good"])
                item["extra"] = "" if item["extra"] and not self.with_ids else added
                item["was_open"] = self.with_ids
                item["reworded"] = True
            case "body":
                item["body"] = f"Detail {pick.random()}"
            case "step" if self.with_ids or not item.get("reworded"):
                item["step"], item["was_open"] = pick.choice(STEPS), False
            case "order":
                self.items.remove(item)
                self.items.insert(pick.randint(0, len(self.items)), item)
            case "link" if self.with_ids:
                item["after"] = pick.choice(self.items)["number"]
            case "add":
                self.add()
            case "drop" if len(self.items) > 5:
                self.items.remove(item)

    def text(self):
        lines = []
        for step in STEPS:
            lines.append(f"## {step}")
            for item in (each for each in self.items if each["step"] == step):
                lines.append(f"- [{'x' if item['done'] else ' '}] {self.title(item)}")
                lines += [f"  {item['body']}"] if item["body"] else []
        return "\n".join([*lines, "- [ ] The end", ""])

    def values(self):
        """By number, as the file is imported."""
        for item in self.items:
            item["was_open"], item["reworded"] = not item["done"], False
        return {
            item["number"]: {
                "text": self.title(item),
                "done": item["done"],
                "group": item["step"],
                "description": item["body"],
            }
            for item in self.items
        }


def edit_here(book, pick, fresh):
    tasks = all_tasks(book)
    task, other = pick.choice(tasks), pick.choice(tasks)
    op = pick.choice(
        [
            {"op": "edit", "text": f"Renamed {next(fresh)}"},
            {"op": "edit", "description": f"Described {next(fresh)}"},
            {"op": "edit", "priority": pick.choice(["high", "low", None])},
            {"op": "edit", "tags": pick.sample(["a", "b", "c"], pick.randint(0, 2))},
            {"op": "edit", "after": pick.choice([[other.id], []])},
            {"op": "complete", "done": not task.done},
            {"op": "move", "group": pick.choice(STEPS)},
            {"op": "move", "before": other.id},
            {"op": "note", "text": f"Noted {next(fresh)}"},
        ]
    )
    book.update([{**op, "task": task.id}])


@seeded(0, 1, 2, 3)
def test_no_edit_of_a_plan_or_of_its_tasks_vanishes_unnamed(laptop, seed):
    pick, book, fresh = random.Random(seed), laptop.open(), count()
    book.update_lists([{"op": "list.edit", "list": "wip", "steps_in_order": seed % 3 == 0}])
    plan, ids, base = Plan(pick, with_ids=seed % 2), {}, {}
    for _ in range(6):
        ours = {task.id: task for task in all_tasks(book)}
        theirs = plan.values()
        result = merge_checked(book, "/plans/plan.md", plan.text())
        now = {task.id: task for task in all_tasks(book)}
        assert ours.keys() <= now.keys()
        assert result.tasks == len(theirs.keys() - ids.keys()) + (not ours)
        new = {task.text: task.id for task in now.values() if task.id not in ours}
        ids |= {n: new[values["text"]] for n, values in theirs.items() if n not in ids}
        named = {(d.outcome, d.id, name) for d in result.differences for name in d.fields}
        for number, task_id in ids.items():
            if task_id not in ours:
                continue
            here, merged = ours[task_id], now[task_id]
            assert (merged.priority, merged.tags) == (here.priority, here.tags)
            assert merged.notes[: len(here.notes)] == here.notes
            for name, there in theirs.get(number, base[number]).items():
                was, mine, got = base[number][name], getattr(here, name), getattr(merged, name)
                if there in (was, mine):
                    assert got == mine
                elif mine == was:
                    assert got == there
                    assert ("updated", task_id, name) in named
                else:
                    assert got == mine
                    assert ("conflict", task_id, name) in named
                    assert any(there in note.text for note in merged.notes)
        base |= theirs
        for _ in range(pick.randint(0, 12)):
            plan.edit()
        for _ in range(pick.randint(0, 12)):
            edit_here(book, pick, fresh)


def edit_project(book, pick, fresh):
    tasks, lists = all_tasks(book), [each.name for each in book.lists() if each.project]
    task, other = pick.choice(tasks), pick.choice(tasks)
    match pick.choice(["edit"] * 5 + ["add", "family", "state", "list", "move", "undo"]):
        case "edit":
            edit_here(book, pick, fresh)
        case "add":
            book.add({"text": f"Added {next(fresh)}", "group": pick.choice(STEPS)})
        case "family":
            book.update([{"op": "edit", "task": task.id, "parent": pick.choice([other.id, None])}])
        case "state":
            op = pick.choice(
                [
                    {"op": "remove"},
                    {"op": "restore"},
                    {"op": "ask", "text": f"Which {next(fresh)}?"},
                    {"op": "answer", "text": f"That {next(fresh)}"},
                    {"op": "edit", "start": pick.choice(["2027-03-01", None])},
                    {"op": "edit", "due": pick.choice(["2027-02-01", None])},
                ]
            )
            book.update([{**op, "task": task.id}])
        case "list":
            change = pick.choice([{"name": f"List {next(fresh)}"}, {"review": pick.random() < 0.5}])
            book.update_lists([{"op": "list.edit", "list": lists[-1], **change}])
        case "move":
            book.update([{"op": "move", "task": task.id, "list": pick.choice(lists)}])
        case "undo":
            if revision := book.update([{"op": "complete", "task": task.id}]).revision:
                book.undo(revision)


def receive(book, text):
    """Whatever changes, and whatever stays other than the file has it, must be named."""
    before = {task.uid: task for task in all_tasks(book)}
    result = merge_checked(book, "duebook.json", text)
    theirs = {task["uid"]: task for task in json.loads(text)["tasks"]}
    named = {(each.id, name) for each in result.differences for name in each.fields}
    for task in all_tasks(book):
        for name in ("text", "description", "done", "priority"):
            value = getattr(task, name) or None
            if task.uid in before and value != (getattr(before[task.uid], name) or None):
                assert (task.id, name) in named
            if task.uid in theirs and value != theirs[task.uid].get(name):
                assert (task.id, name) in named


def written_words(book):
    return {
        words
        for task in all_tasks(book)
        for words in (task.text, task.description, *(note.text for note in task.notes))
    }


@seeded(0, 1, 2, 3)
def test_books_that_pass_a_project_around_end_up_equal(laptop, tmp_path_factory, seed):
    pick, fresh, machines = random.Random(seed), count(), [laptop]
    for _ in range(1 + seed % 2):
        folder = tmp_path_factory.mktemp("other")
        machines.append(laptop.enter_context(Machine(folder, str(folder / "book.db"))))
    books = [machine.open(project="shop") for machine in machines]
    books[0].add([{"text": f"Task {n}", "group": STEPS[n // 2]} for n in range(6)])
    books[0].add(["Seven", "Eight"], list="Sprint", create_list=True)
    files = [export(books[0], project="shop")]

    for book in books[1:]:
        receive(book, files[0])
    for _ in range(14):
        for machine in machines:
            machine.clock.advance(seconds=1)
        book = pick.choice(books)
        for _ in range(pick.randint(0, 6)):
            edit_project(book, pick, fresh)
            machines[books.index(book)].clock.advance(milliseconds=pick.randint(1, 99))
        files.append(export(book, project="shop"))
        if pick.random() < 0.6:
            receive(pick.choice(books), pick.choice(files[-3:]))

    latest = [
        {task.uid: (task.text, task.description) for task in all_tasks(book)} for book in books
    ]
    for _ in range(3):
        for giver, taker in zip(books, [*books[1:], books[0]], strict=True):
            receive(taker, export(giver, project="shop"))
    assert len({export(book, project="shop") for book in books}) == 1
    for text in files:
        assert take(books[0], "duebook.json", text).revision is None

    # Words that a book had last are still there, unless someone saw them and wrote over them.
    kept = "\n".join(written_words(books[0]))
    changes = [change for book in books for change in json.loads(export(book))["changes"]]
    replaced = "".join(change["old"] for change in changes if change["action"] == "edited")
    for words in (each for tasks in latest for pair in tasks.values() for each in pair):
        assert words in kept or json.dumps(words) in replaced
