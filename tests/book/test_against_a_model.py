"""Random batches, checked against plain Python lists, then all undone."""

import random

from duebook import Refusal
from duebook.book.integrity import CheckBook
from duebook.book.tasks.changes.update import SaveTasks
from duebook.book.transfer.backup import GetWholeBook
from tests.book.task_model import NAMES, REVIEWED, Model, shifted
from tests.support.seeds import seeded_on

WORDS = ["alpha", "bravo", "charlie", "登录页"]
AS_SHOWN = (
    *("id", "text", "priority", "done", "start", "due", "recurrence"),
    *("list_name", "group", "parent", "assignee", "state"),
)


def rows(book, **options):
    return [
        {
            **{name: getattr(task, name) for name in AS_SHOWN},
            "notes": [note.text for note in task.notes if not note.kind],
            "subtasks": task.subtasks and (task.subtasks.done, task.subtasks.total),
        }
        for task in book.tasks(**options)
    ]


def snapshot(book):
    return book.tasks(include_done=True), book.tasks(archived=True), book.lists()


def stored_order(book):
    tasks = book.call(GetWholeBook).rows["tasks"]
    return {task.public_id: task.position for task in tasks}


def regrouped(book, result):
    changes = book.log(limit=1, changes=1000)[0].changes if result.revision else []
    return [change.id for change in changes if change.action == "regrouped"]


class Run:
    """Makes each write on the book and on the model, and remembers the book before it."""

    def __init__(self, machine, seed, may_erase):
        self.machine, self.book, self.agent = machine, machine.open(), machine.open("a")
        self.pick, self.may_erase = random.Random(seed).choice, may_erase
        self.model = Model()
        self.before = {}
        self.book.update_lists([{"op": "list.edit", "list": REVIEWED, "review": True}])

    def write(self, call, *arguments, **options):
        before = (self.machine.clock.now, snapshot(self.book))
        result = call(*arguments, **options)
        self.before[result.revision] = before
        return result

    def task(self, prefer=lambda task: False):
        """Mostly one to which an operation makes a difference."""
        apt = [task.id for _, task in self.model.all() if prefer(task)]
        any_task = f"t{self.pick(range(1, self.model.count + 2))}"
        return self.pick(apt) if apt and self.pick([True, True, False]) else any_task

    def operation(self):
        pick, task = self.pick, self.task
        day = shifted(self.model.today, pick([-2, 0, 1, 3]))
        in_family = task(lambda each: each.parent or each.subtasks)
        return {"task": pick([task(), in_family])} | pick(
            [
                {"op": "edit", "text": pick(WORDS)},
                {"op": "edit", "priority": pick(["high", "low", None]), "group": pick(["x", None])},
                {"op": "edit", "parent": pick([task(), task(), None])},
                {"op": "edit", "parent": task(lambda each: each.subtasks)},
                {"op": "edit", "start": pick([day, day, None, "9999-12-31"])},
                {"op": "edit", "assignee": pick(["me", "Agent a", "Codex", None])},
                {"op": "edit", "due": day, "start": None, "recurrence": "daily"},
                {"op": "complete"},
                {"op": "complete", "task": task(lambda each: each.recurrence and each.is_open)},
                {"op": "reopen", "task": task(lambda each: each.done)},
                {"op": "reopen", "task": task(lambda each: each.done and each.next)},
                {"op": "move", "list": pick(NAMES)},
                {"op": "move", "before": task()},
                {"op": "remove", "permanent": self.may_erase and pick([True, False])},
                {"op": "restore", "task": task(lambda each: each.archived)},
                {"op": "note", "text": pick(WORDS)},
                {"op": "ask", "text": "Which?"},
                {"op": "answer", "task": task(lambda each: each.question), "text": "This"},
                {"task": task(lambda each: each.in_review)}
                | pick([{"op": "approve"}, {"op": "reject", "text": "No"}]),
            ]
        )

    def update(self, ops=None):
        ops = ops or [self.operation() for _ in range(self.pick([1, 6]))]
        result = self.write(self.book.call, SaveTasks, ops=ops)
        for op, outcome in zip(ops, result.outcomes, strict=True):
            self.model.apply(reply=outcome.message, **op)
        self.model.follow_order(stored_order(self.book), regrouped(self.book, result))

    def hand_in(self):
        task = self.task(lambda each: self.model.list_of(each) == REVIEWED)
        ops = [{"op": "complete", "task": task}]
        if self.write(self.agent.update, ops).outcomes[0].code == "CONFLICT":
            self.write(self.agent.update, ops)  # the first reply brought it news of the task
        self.model.apply("complete_as_agent", task)

    def add(self):
        pick, name = self.pick, self.pick(NAMES)
        tasks = [
            {"text": pick(WORDS), "group": pick(["x", "y", None])} for _ in range(pick([1, 3]))
        ]
        if len(tasks) > 1 and pick([True, False]):
            tasks[1]["parent"] = f"t{self.model.count + 1}"
        self.model.add(name, tasks)
        given = [task | {"parent": "#1"} if "parent" in task else task for task in tasks]
        result = self.write(self.book.add, given, list=name, create_list=True)
        self.model.follow_order(stored_order(self.book), result.ids if result.joined else [])

    def add_subtask(self):
        parent = self.model.find(self.task())
        if parent and not parent.archived and not parent.head.next:
            tasks = [{"text": self.pick(WORDS), "group": "y", "parent": parent.id}]
            self.model.add(None, tasks)
            self.write(self.book.add, tasks)

    def remove_list(self):
        name = self.pick(NAMES)
        heads = [task.id for task in self.model.lists.get(name, [])]
        if heads and self.pick([True, False]):
            self.update([{"op": "remove", "task": task} for task in heads])
        self.model.remove_list(name)
        result = self.write(self.book.update_lists, [{"op": "list.remove", "list": name}])
        self.model.follow_order(stored_order(self.book), heads if result.applied else [])

    def wait_a_day(self):
        self.machine.clock.advance(days=1)
        self.model.today = shifted(self.model.today, 1)


def check(book, model, word, offset):
    assert rows(book, include_done=True) == model.rows(lambda task: not task.archived)
    assert rows(book, archived=True) == model.rows(lambda task: task.archived)
    is_open = model.rows(lambda task: task.is_open)
    assert rows(book, offset=offset, limit=4) == is_open[offset : offset + 4]
    found = [row for row in is_open if word in (row["text"], *row["notes"])]
    assert rows(book, search=word) == found
    assert [(each.name, each.open + each.done + each.archived) for each in book.lists()] == [
        (name, sum(1 + len(head.subtasks) for head in heads)) for name, heads in model.lists.items()
    ]
    assert book.call(CheckBook).faults == []


def check_next(run):
    """Each caller is given one of its own ready tasks, if it has any."""
    ready = run.model.rows(lambda task: run.model.state(task) == "ready")
    for caller, name in ((run.book, "me"), (run.agent, "Agent a")):
        own = [row["id"] for row in ready if row["assignee"] in (None, name)]
        offered = caller.next()
        assert offered.id in own if offered else not own


@seeded_on(sqlite=[1, 2, 4], postgres=[0])
def test_random_batches_match_the_model_and_undo_gives_back_each_earlier_state(machine, seed):
    run = Run(machine, seed, may_erase=seed % 6 >= 4)
    book, states = run.book, set()
    writes = [*[run.add] * 3, *[run.update] * 9, *[run.hand_in] * 2]
    writes += [run.add_subtask, run.remove_list, run.wait_a_day]
    for _ in range(90):
        run.pick(writes)()
        check(book, run.model, run.pick(WORDS), run.pick(range(8)))
        check_next(run)
        states.update(row["state"] for row in run.model.rows(lambda task: True))
    assert len(states) >= 6 and "repeated" in run.model.seen
    for revision in sorted(filter(None, run.before), reverse=True):
        try:
            book.undo(revision)
        except Refusal as refusal:
            # Only a revision that erased, or whose changes cancel out, has nothing to reverse.
            assert refusal.code == "NO_CHANGE", refusal
        if not run.may_erase:
            machine.clock.now, expected = run.before[revision]
            assert snapshot(book) == expected
    check(book, Model(), "alpha", 0)
