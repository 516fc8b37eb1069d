"""The rules of tasks and lists, written again over plain Python lists."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

NAMES = ["In progress", "Personal", "Other", "A", "B"]
REVIEWED = "Personal"


@dataclass(eq=False)
class Task:
    number: int
    text: str
    group: str | None = None
    priority: str | None = None
    start: str | None = None
    due: str | None = None
    recurrence: str | None = None
    assignee: str | None = None
    done: bool = False
    archived: bool = False
    archived_with_parent: bool = False
    in_review: bool = False
    question: str | None = None
    notes: list = field(default_factory=list)
    parent: "Task | None" = None
    subtasks: list = field(default_factory=list)
    series: tuple = ()
    """The number of its series' first task, and the date that it was filed for."""
    next: "Task | None" = None
    copy_of: tuple = ()
    as_filed: list | None = None
    """For the next task of a repeat, the rows of its family when it was filed."""

    @property
    def id(self):
        return f"t{self.number}"

    @property
    def is_open(self):
        return not self.done and not self.archived

    @property
    def head(self):
        return self.parent or self

    def words(self):
        return [(t.id, t.text, t.done, t.archived, t.notes[:]) for t in (self, *self.subtasks)]


def shifted(day, days):
    if day in (None, "9999-12-31"):
        return day
    return (date.fromisoformat(day) + timedelta(days)).isoformat()


class Model:
    """A list holds the tasks that have no parent, and those hold their subtasks."""

    def __init__(self):
        self.lists = {name: [] for name in NAMES[:3]}
        self.count = 0
        self.today = "2027-01-02"
        self.reply = ""
        self.seen = set()
        """Which of the rarer rules have been used."""

    def all(self):
        return [
            (name, task)
            for name, heads in self.lists.items()
            for head in heads
            for task in (head, *head.subtasks)
        ]

    def find(self, task_id):
        return next((task for _, task in self.all() if task.id == task_id), None)

    def list_of(self, task):
        return next(name for name, each in self.all() if each is task)

    def siblings(self, task):
        return task.parent.subtasks if task.parent else self.lists[self.list_of(task)]

    def new(self, **fields):
        self.count += 1
        return Task(self.count, **fields)

    def add(self, name, tasks):
        for fields in tasks:
            task = self.new(text=fields["text"], group=fields["group"])
            if parent := fields.get("parent"):
                self.put_under([task], self.find(parent))
            else:
                self.lists.setdefault(name, []).append(task)

    def remove_list(self, name):
        if name in NAMES[3:] and all(task.archived for task in self.lists.get(name, [])):
            self.lists["In progress"] += self.lists.pop(name, [])

    def apply(self, op, task, reply="", **fields):
        self.reply = reply
        if task := self.find(task):
            getattr(self, op)(task, **fields)

    def note(self, task, text):
        task.notes.append(text)

    def edit(self, task, **fields):
        if "parent" in fields:
            self.indent(task, fields["parent"])
            return
        start, due = fields.get("start", task.start), fields.get("due", task.due)
        if "start" in fields and start and due and due < start < "9999":
            return
        if task.parent and fields.get("group", task.parent.group) != task.parent.group:
            self.indent(task, None)
        vars(task).update(fields)

    def indent(self, task, parent_id):
        parent = self.find(parent_id)
        if parent_id is None and task.parent:
            heads, head = self.siblings(task.parent), task.parent
            self.take_out(task)
            heads.insert(heads.index(head) + 1, task)
        elif parent not in (None, task, task.parent, *task.subtasks) and not parent.archived:
            was_under = task.parent
            self.put_under(self.take_out(task, with_subtasks=True), parent, None, was_under)

    def take_out(self, task, with_subtasks=False):
        tasks = [task, *(task.subtasks if with_subtasks else ())]
        self.siblings(task).remove(task)
        if with_subtasks:
            task.subtasks = []
        for each in tasks:
            each.group, each.archived_with_parent = each.head.group, False
        task.parent = None
        return tasks

    def put_under(self, tasks, parent, ahead_of=None, was_under=None):
        head = parent.head
        place = head.subtasks.index(parent) + 1 if parent.parent else len(head.subtasks)
        place = head.subtasks.index(ahead_of) if ahead_of else place
        head.subtasks[place:place] = tasks
        for task in tasks:
            task.parent = head
        if head.done and head is not was_under and any(task.is_open for task in tasks):
            self.make_open(head)

    def move(self, task, before=None, list=None):
        beside = self.find(before) if before else task
        if beside is None or (list and list not in self.lists):
            return
        source, target = self.list_of(task), list or self.list_of(beside)
        may_join = not (beside.archived or task.subtasks) and target == self.list_of(beside)
        if beside.parent and may_join:
            if not (before and beside is task):
                parent, was_under = beside.parent, task.parent
                self.put_under(self.take_out(task), parent, before and beside, was_under)
            return
        ahead_of = beside.head if before else None
        if ahead_of is task:
            return
        was_at = None if task.parent else self.lists[source].index(task)
        self.take_out(task)
        heads = self.lists[target]
        place = len(heads)
        if ahead_of:
            place, task.group = heads.index(ahead_of), ahead_of.group
        elif task.group:
            same_step = [n for n, t in enumerate(heads) if t.group == task.group and not t.archived]
            place = same_step[-1] + 1 if same_step else place
            stays = target == source and was_at is not None and not task.archived
            if stays and (not same_step or place <= was_at):
                place = was_at  # it is the last of its step already
        heads.insert(place, task)

    def remove(self, task, permanent=False):
        if permanent:
            self.siblings(task).remove(task)
            return
        task.archived = True
        for subtask in task.subtasks:
            if not subtask.archived:
                subtask.archived = subtask.archived_with_parent = True

    def restore(self, task):
        was_on_its_own = task.archived and not task.archived_with_parent
        for each in (task.head, task, *task.head.subtasks):
            if each in (task, task.head) or each.archived_with_parent:
                each.archived = each.archived_with_parent = False
        if was_on_its_own and task.parent and task.parent.done and task.is_open:
            self.make_open(task.parent)

    def ask(self, task, text):
        if task.is_open and not task.in_review:
            task.question = task.question or text

    def answer(self, task, text):
        if task.is_open:
            task.question = None

    def approve(self, task):
        if task.is_open and task.in_review:
            self.complete(task)

    def reject(self, task, text):
        if task.is_open:
            task.in_review = False

    def complete_as_agent(self, task):
        has_review = self.list_of(task) == REVIEWED
        unfinished = any(t.is_open and not (t.in_review and has_review) for t in task.subtasks)
        if task.done or task.in_review or task.question or unfinished:
            return
        if has_review:
            task.in_review = not task.archived
        else:
            self.complete(task)

    def complete(self, task):
        if task.done:
            return
        for each in [task, *(subtask for subtask in task.subtasks if subtask.is_open)]:
            each.done, each.in_review, each.question = True, False, None
        if task.recurrence and not task.archived and not self.successor(task):
            self.repeat(task)

    def successor(self, task):
        return task.next and self.find(task.next.id)

    def repeat(self, task):
        """Every rule here is `daily`."""
        due = shifted(max(task.due, self.today), 1)
        series = (task.series[0] if task.series else task.number, due)
        twins = [t for _, t in self.all() if t.series == series and t.number > task.number]
        if twins:
            task.next = twins[0]
            return
        task.next = self.copy(task, due=due, start=due, series=series, parent=task.parent)
        days = (date.fromisoformat(due) - date.fromisoformat(task.due)).days
        for each in task.subtasks:
            origin = (series, each.number)
            is_filed = any(other.copy_of == origin for _, other in self.all())
            if not (each.archived or is_filed or self.successor(each)):
                dates = {"due": shifted(each.due, days), "start": shifted(each.start, days)}
                task.next.subtasks.append(
                    self.copy(each, parent=task.next, copy_of=origin, **dates)
                )
        task.next.as_filed = task.next.words()
        siblings = self.siblings(task)
        siblings.insert(siblings.index(task) + 1, task.next)
        self.seen.add("repeated")

    def copy(self, task, **changes):
        kept = ("text", "group", "priority", "recurrence", "assignee")
        return replace(self.new(**{name: getattr(task, name) for name in kept}), **changes)

    def reopen(self, task):
        was_done = task.done
        if task.done or task.in_review:
            self.make_open(task)
        if was_done and task.is_open and task.parent and task.parent.done:
            self.make_open(task.parent)

    def make_open(self, task):
        """A change that was changed back also keeps the next task, so the reply has a say."""
        task.done = task.in_review = False
        if (successor := self.successor(task)) and f"{successor.id}, is taken back" in self.reply:
            assert all(row in successor.as_filed for row in successor.words())
            self.siblings(successor).remove(successor)
            self.seen.add("taken back")

    def follow_order(self, order, may_move):
        """Where tasks go to keep their steps whole is tested apart. No other task may move."""
        for heads in self.lists.values():
            staying = [task for task in heads if task.id not in may_move]
            heads.sort(key=lambda task: order[task.id])
            assert [task for task in heads if task.id not in may_move] == staying

    def state(self, task):
        parent = task.parent
        applies = {
            "archived": task.archived,
            "done": task.done,
            "review": task.in_review,
            "question": task.question,
            "later": max(task.start or "", task.head.start or "") > self.today,
            "waiting": any(each.is_open for each in task.subtasks)
            or (parent and (parent.question or parent.in_review)),
        }
        return next((state for state, does in applies.items() if does), "ready")

    def row(self, name, task):
        counted = [each for each in task.subtasks if each.archived_with_parent or not each.archived]
        return {
            **{key: getattr(task, key) for key in ("id", "text", "priority", "done", "notes")},
            **{key: getattr(task, key) for key in ("start", "due", "recurrence")},
            "list_name": name,
            "group": task.head.group,
            "parent": task.parent and task.parent.id,
            "assignee": task.assignee or task.head.assignee,
            "state": self.state(task),
            "subtasks": (sum(each.done for each in counted), len(counted)) if counted else None,
        }

    def rows(self, keep):
        return [self.row(name, task) for name, task in self.all() if keep(task)]
