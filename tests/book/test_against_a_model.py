"""Random batches, checked against plain Python lists, then all undone."""

import random
from dataclasses import dataclass, field

import pytest

from duebook import Refusal
from duebook.book.transfer.backup import GetWholeBook

NAMES = ["In progress", "Personal", "Other", "A", "B"]
WORDS = ["alpha", "bravo", "charlie", "登录页"]


@dataclass(eq=False)
class Task:
    id: str
    text: str
    group: str | None
    priority: str | None = None
    done: bool = False
    archived: bool = False
    notes: list = field(default_factory=list)


class Model:
    def __init__(self):
        self.lists = {name: [] for name in NAMES[:3]}
        self.count = 0

    def find(self, task_id):
        places = ((name, task) for name, tasks in self.lists.items() for task in tasks)
        return next(((name, task) for name, task in places if task.id == task_id), (None, None))

    def add(self, name, tasks):
        for task in tasks:
            self.count += 1
            self.lists.setdefault(name, []).append(Task(f"t{self.count}", **task))

    def remove_list(self, name):
        if name in NAMES[3:] and all(task.archived for task in self.lists.get(name, [])):
            self.lists["In progress"] += self.lists.pop(name, [])

    def apply(self, op, task, **fields):
        name, task = self.find(task)
        if task is None:
            return
        if op in ("edit", "complete"):
            vars(task).update(fields)
        elif op == "note":
            task.notes.append(fields["text"])
        elif op == "move":
            self.move(name, task, fields)
        elif fields.get("permanent"):
            self.lists[name].remove(task)
        else:
            task.archived = op == "remove"

    def move(self, source, task, fields):
        target, ahead_of = (
            self.find(fields["before"]) if "before" in fields else (fields["list"], None)
        )
        if target not in self.lists or ahead_of is task:
            return
        was_at = self.lists[source].index(task)
        self.lists[source].remove(task)
        tasks = self.lists[target]
        place = len(tasks)
        if ahead_of:
            place, task.group = tasks.index(ahead_of), ahead_of.group
        elif task.group:
            same_step = [n for n, t in enumerate(tasks) if t.group == task.group and not t.archived]
            place = same_step[-1] + 1 if same_step else place
            if target == source and not task.archived and (not same_step or place <= was_at):
                place = was_at  # it is the last of its step already
        tasks.insert(place, task)

    def follow_order(self, order, may_move):
        """Where tasks go to keep their steps whole is tested apart. No other task may move."""
        for tasks in self.lists.values():
            staying = [task for task in tasks if task.id not in may_move]
            tasks.sort(key=lambda task: order[task.id])
            assert [task for task in tasks if task.id not in may_move] == staying

    def rows(self, keep):
        return [
            (name, t.id, t.text, t.group, t.priority, t.done, t.notes)
            for name, tasks in self.lists.items()
            for t in tasks
            if keep(t)
        ]


def rows(book, **options):
    return [
        (t.list_name, t.id, t.text, t.group, t.priority, t.done, [note.text for note in t.notes])
        for t in book.tasks(**options)
    ]


def stored_order(book):
    tasks = book.call(GetWholeBook).rows["tasks"]
    return {task.public_id: task.position for task in tasks}


def regrouped(book, result):
    changes = book.log(limit=1, changes=1000)[0].changes if result.revision else []
    return [change.id for change in changes if change.action == "regrouped"]


def random_op(pick, count, may_erase):
    task, other = (f"t{pick(range(1, count + 2))}" for _ in range(2))
    return {"task": task} | pick(
        [
            {"op": "edit", "text": pick(WORDS)},
            {"op": "edit", "priority": pick(["high", "low", None]), "group": pick(["x", None])},
            {"op": "complete", "done": pick([True, True, False])},
            {"op": "move", "list": pick(NAMES)},
            {"op": "move", "before": other},
            {"op": "remove", "permanent": may_erase and pick([True, False])},
            {"op": "restore"},
            {"op": "note", "text": pick(WORDS)},
        ]
    )


def check(book, model, word, offset):
    assert rows(book, include_done=True) == model.rows(lambda t: not t.archived)
    assert rows(book, archived=True) == model.rows(lambda t: t.archived)
    is_open = model.rows(lambda t: not t.archived and not t.done)
    assert rows(book, offset=offset, limit=4) == is_open[offset : offset + 4]
    assert rows(book, search=word) == [row for row in is_open if word in (row[2], *row[6])]
    assert [(each.name, each.open + each.done + each.archived) for each in book.lists()] == [
        (name, len(tasks)) for name, tasks in model.lists.items()
    ]


@pytest.mark.parametrize("seed", range(6))
def test_random_batches_match_the_model_and_undo_gives_back_each_earlier_state(book, seed):
    pick, model, may_erase = random.Random(seed).choice, Model(), seed >= 4
    states = {}
    for _ in range(60):
        before = (book.tasks(include_done=True), book.tasks(archived=True), book.lists())
        kind, name = pick(["add", "add", "update", "update", "update", "list"]), pick(NAMES)
        if kind == "add":
            tasks = [
                {"text": pick(WORDS), "group": pick(["x", "y", None])} for _ in range(pick([1, 3]))
            ]
            model.add(name, tasks)
            result = book.add(tasks, list=name, create_list=True)
            model.follow_order(stored_order(book), result.ids if result.joined else [])
        elif kind == "list":
            emptying = [{"op": "remove", "task": task.id} for task in model.lists.get(name, [])]
            if emptying and pick([True, False]):
                for op in emptying:
                    model.apply(**op)
                states[book.update(emptying).revision] = before
                before = (book.tasks(include_done=True), book.tasks(archived=True), book.lists())
            archive = [task.id for task in model.lists.get(name, [])]
            model.remove_list(name)
            result = book.update_lists([{"op": "list.remove", "list": name}])
            model.follow_order(stored_order(book), archive if result.applied else [])
        else:
            ops = [random_op(pick, model.count, may_erase) for _ in range(pick([1, 6]))]
            for op in ops:
                model.apply(**op)
            result = book.update(ops)
            model.follow_order(stored_order(book), regrouped(book, result))
        states[result.revision] = before
        check(book, model, pick(WORDS), pick(range(8)))
    for revision in sorted(filter(None, states), reverse=True):
        try:
            book.undo(revision)
        except Refusal as refusal:
            # Only a revision that erased, or whose changes cancel out, has nothing to reverse.
            assert refusal.code == "NO_CHANGE"
        if not may_erase:
            now = (book.tasks(include_done=True), book.tasks(archived=True), book.lists())
            assert now == states[revision]
    check(book, Model(), "alpha", 0)
