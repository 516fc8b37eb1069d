"""After any writes by the owner, no door tells a project's token a word from outside it."""

import random
import re
from collections import defaultdict
from contextlib import suppress
from itertools import count, islice

from duebook import Refusal
from duebook.book.agenda.reminders import Ring
from duebook.book.auth.apps import AllowApp
from duebook.book.auth.tokens import AddToken
from duebook.book.history.log import ListRevisions
from duebook.book.tasks.changes.project_changes import MergeProjects, RenameProject
from duebook.book.transfer.backup import GetWholeBook
from duebook.common.caller import Grant
from duebook.mnemosyne.endpoint import METHODS
from duebook.web.app import COMMANDS
from tests.support.app import App
from tests.support.seeds import MORE, seeded_on
from tests.support.server import Server
from tests.web.test_teams import TODO, answer

SHOP = 1
"""The id of the token's project."""
TABLES = ("projects", "lists", "tasks", "notes", "checklists", "items", "sessions", "decisions")
RINGS_AT_ONCE = {"alarm_minutes_before": 3 * 24 * 60}


def words_in(value):
    return set(re.findall(r"zq\d+x", str(value)))


class Ledger:
    """Knows from the stored rows, and not from the history, where each word has been."""

    def __init__(self, owner):
        self.owner = owner
        self.words, self.places = defaultdict(set), defaultdict(set)
        self.tasks_of = defaultdict(set)
        self.last_place, self.last_seen = {}, {}
        self.by_token = set()
        self.allowed = set()

    def update(self):
        """Allowed: what the project has now, and the past of what has never been outside it."""
        rows = self.owner.call(GetWholeBook).rows
        self.rows = {table: {row.id: row for row in rows[table]} for table in TABLES}
        inside = {each for each in self.rows["projects"] if self.root(each) == self.root(SHOP)}
        self.allowed = set(self.by_token)
        for subject, place, record in self.records():
            self.words[subject] |= words_in(record)
            self.last_place[subject] = place
            # A task that a merge carries there and back untouched has gained no word there.
            if self.last_seen.get((record.table, record.id)) != record:
                self.last_seen[record.table, record.id] = record
                self.places[subject].add(place)
            if place in inside and not self.left_with_its_task(subject, inside):
                self.allowed |= words_in(record) | self.session_words(record)
        for subject, words in self.words.items():
            parts = [subject, *self.tasks_of[subject]]
            if all({self.last_place[each], *self.places[each]} <= inside for each in parts):
                self.allowed |= words

    def root(self, project_id):
        merged_into = self.rows["projects"][project_id].merged_into
        return self.root(merged_into) if merged_into else project_id

    def place_of_task(self, task_id):
        return self.rows["lists"][self.rows["tasks"][task_id].list_id].project_id

    def records(self):
        """Each record, after what it belongs to and that one's project."""
        rows = self.rows
        for each in rows["projects"].values():
            yield ("project", each.id), each.id, each
        for each in rows["lists"].values():
            yield ("list", each.id), each.project_id, each
        for each in rows["decisions"].values():
            yield ("decision", each.id), each.project_id, each
        for each in rows["tasks"].values():
            yield ("task", each.id), self.place_of_task(each.id), each
        for each in rows["notes"].values():
            yield ("task", each.task_id), self.place_of_task(each.task_id), each
        for each in rows["checklists"].values():
            if each.task_id:
                self.tasks_of["checklist", each.id].add(("task", each.task_id))
            yield ("checklist", each.id), each.project_id, each
        for each in rows["items"].values():
            checklist = rows["checklists"][each.checklist_id]
            yield ("checklist", checklist.id), checklist.project_id, each

    def left_with_its_task(self, subject, inside):
        if subject[0] != "checklist":
            return False
        checklist = self.rows["checklists"][subject[1]]
        session = self.rows["sessions"].get(checklist.session_id)
        if checklist.task_id not in self.rows["tasks"] or (session and session.who == "team"):
            return False
        return self.place_of_task(checklist.task_id) not in inside

    def session_words(self, record):
        session_id = getattr(record, "holder", None) or getattr(record, "session_id", None)
        return words_in(self.rows["sessions"].get(session_id))


class Owner:
    """The owner and the owner's agents, who never write the same word twice."""

    def __init__(self, machine, chance):
        self.chance, self.numbers = chance, count()
        self.book = machine.open(real_time=True)
        for _ in range(3):
            machine.open(project=self.word(), real_time=True).add(self.new_tasks())
        self.agents = [
            machine.open(self.word(), client="Agent", lease=lease, real_time=True)
            for lease in (3600, 3600, 0.001)
        ]
        self.ledger = Ledger(self.book)
        self.ledger.update()

    def word(self):
        return f"zq{next(self.numbers)}x"

    def pick(self, table):
        return self.chance.choice(list(self.ledger.rows[table].values()))

    def project(self):
        names = [self.ledger.rows["projects"][SHOP].name, self.pick("projects").name, "none"]
        return self.chance.choice(names)

    def fields(self):
        word = self.word
        return {"text": word(), "group": word(), "tags": [word()], "description": word()}

    def new_tasks(self):
        return [self.fields(), {**self.fields(), **RINGS_AT_ONCE, "due": "tomorrow 9:30"}]

    def act(self):
        actions = [self.add, self.change_list, self.change_project, self.add_event, self.plan]
        actions += 2 * [self.move, self.undo, self.claim, self.write_checklist, self.edit]
        with suppress(Refusal):
            self.chance.choice(actions)()
        self.ledger.update()

    def add(self):
        name = self.chance.choice([self.word(), self.pick("lists").public_id])
        options = {"decisions": [self.word()], "project": self.project()}
        self.book.add(self.new_tasks(), list=name, create_list=True, **options)

    def add_event(self):
        self.book.add_events([{"title": self.word(), "start": "tomorrow 9:30", **RINGS_AT_ONCE}])
        self.book.call(Ring, after_gap=False)

    def update(self, caller, *choices):
        ops = [{**self.chance.choice(choices), "task": self.pick("tasks").public_id} for _ in "ab"]
        caller.update(ops[: self.chance.randint(1, 2)])

    def edit(self):
        edits = [{"op": "edit", name: value} for name, value in self.fields().items()]
        edits += [{"op": "note", "text": self.word()}, {"op": "complete"}, {"op": "remove"}]
        edits += [{"op": "edit", "after": [self.pick("tasks").public_id]}]
        self.update(self.chance.choice([self.book, *self.agents]), *edits)

    def move(self):
        move = {"op": "move", "list": self.pick("lists").public_id}
        before = {"op": "move", "before": self.pick("tasks").public_id}
        self.update(self.book, move, {**move, "group": self.word()}, before)

    def claim(self):
        agent = self.chance.choice(self.agents)
        self.update(agent, {"op": "claim"}, {"op": "release"})
        self.ledger.update()
        agent.next(claim=True, project=self.project())

    def plan(self):
        """As agents do: a checklist first, then a task to go with it."""
        self.book.add(self.new_tasks(), project=self.ledger.rows["projects"][SHOP].name)
        agent, session = self.chance.choice(self.agents), self.word()
        agent.todo_write(
            [{**TODO, "content": self.word()}], session=session, project=self.project()
        )
        self.ledger.update()
        agent.next(claim=True, session=session, project=self.project())

    def write_checklist(self):
        agent, number = self.chance.choice(self.agents), self.chance.choice("12")
        item = {**TODO, "id": number, "content": self.word()}
        todos, merge = self.chance.choice(
            [([item], False), ([item], True), ([{"id": number, "status": "completed"}], True)]
        )
        agent.todo_write(todos, merge=merge, project=self.project())

    def change_list(self):
        op = self.chance.choice([{"op": "list.edit", "name": self.word()}, {"op": "list.remove"}])
        self.book.update_lists([{**op, "list": self.pick("lists").public_id}])

    def change_project(self):
        name, other = self.pick("projects").name, self.pick("projects").name
        if name == other:
            self.book.call(RenameProject, name=name, new_name=self.word())
            return
        widen = ['the token "team"', 'the app "notes"']
        merged = self.book.call(MergeProjects, name=name, into=other, widen=widen)
        self.ledger.update()
        self.chance.choice([self.move, self.edit, self.add, self.write_checklist])()
        self.ledger.update()
        self.book.undo(merged.revision)

    def undo(self):
        self.book.undo(self.chance.choice(self.book.log(limit=8)).revision)


class Holder:
    """Asks every door for all that it can, with a token and as an app, and checks each reply."""

    def __init__(self, machine, owner):
        self.owner, self.ledger = owner, owner.ledger
        shop = self.ledger.rows["projects"][SHOP].name
        self.token = owner.book.call(AddToken, name="team", only=shop).token
        owner.book.call(AllowApp, id="notes", scopes=["todo:read", "todo:write"], only=shop)
        self.server = Server(machine)
        self.agent = self.server.agent(self.token)
        self.app = App(self.server).register()
        grant = Grant(["todo:read", "todo:write"], SHOP)
        self.direct = machine.open(who="team", grant=grant, real_time=True)
        self.heard = set()

    def word(self):
        word = self.owner.word()
        self.ledger.by_token.add(word)
        self.ledger.allowed.add(word)
        return word

    def hear(self, reply, *asked):
        """Checked against the book as it was before the call, which may have written."""
        leaked = words_in(reply) - self.ledger.allowed
        assert not leaked, (asked, reply)
        self.heard |= words_in(reply)

    def read_the_log(self):
        self.hear(answer(self.direct, ListRevisions, limit=999, changes=999))

    def post(self, name, **arguments):
        response = self.server.post(name, self.token, **arguments)
        assert response.status_code < 500, response.text
        self.hear(response.text, name, arguments)
        return response

    def tool(self, name, **arguments):
        self.hear(self.agent.raw(name, arguments).content, name, arguments)

    def read(self):
        tasks = [task.public_id for task in self.ledger.rows["tasks"].values()]
        for name in COMMANDS.keys() - {"undo"}:
            self.post(name)
        for name in ("import", "conversations", "draft", "drafters", "report"):
            self.post(name)
        self.post("log", limit=999, changes=999)
        self.post("tasks", include_done=True, search="zq")
        self.post("tasks", archived=True)
        self.post("tasks", project="nowhere")
        self.post("tasks", search=" ".join(tasks[:80]))
        self.post("tasks", search="#zq")
        for task in tasks:
            self.post("details", task=task)
            self.post("evidence", task=task, diff=True)
            self.post("log", task=task)
        for each in self.ledger.rows["lists"].values():
            self.post("steps", list=each.public_id)
            self.post("columns", list=each.public_id)
            self.post("picture", list=each.public_id)
            self.post("labels", list=each.public_id)
            self.post("add", tasks=["Once"], list=each.public_id, request_id=each.public_id)
        self.ledger.update()
        for tool in self.agent.tools():
            self.tool(tool.name)
        self.tool("backlog_list", ids=tasks)
        self.tool("backlog_list", ids=["decisions"])
        self.tool("backlog_list", since="1h")
        self.tool("backlog_list", list="nowhere")
        for method in METHODS:
            self.hear(self.app.request(method.removeprefix("sdk."), includeDone=True), method)
        self.hear(list(islice(self.server.live(self.token), 4)))

    def write(self):
        pick, session = self.owner.pick, self.word()
        self.tool("backlog_next", claim=True, session=session)
        self.tool("todo_read", session=session)
        self.tool("todo_write", todos=[{**TODO, "content": self.word()}], session=session)
        self.tool("backlog_add", tasks=["Once"], request_id="same")
        self.ledger.update()
        for _ in range(4):
            task, other = pick("tasks").public_id, pick("tasks").public_id
            ops = [{"op": "edit", "task": task, "after": [other]}, {"op": "claim", "task": other}]
            ops.append({"op": "move", "task": task, "list": pick("lists").public_id})
            self.tool("backlog_update", ops=ops, session=session)
            self.post("update", ops=ops, request_id=task)
            self.post("update-many", tasks=[task, other], ops=[{"op": "restore"}], request_id=task)
            self.hear(self.app.request("todo.apply", ops=[{"op": "complete", "task": task}]))
            self.post("change-lists", ops=[{"op": "list.remove", "list": pick("lists").public_id}])
            self.ledger.update()

    def undo(self):
        """Nor may undoing the owner's changes bring back a hidden word. A claim may come back."""
        for revision in self.owner.book.log(limit=30):
            if revision.who == "owner" and self.undo_with_later(revision.revision):
                before = self.ledger.allowed
                self.ledger.update()
                assert self.ledger.allowed - before <= words_in(self.ledger.rows["sessions"])

    def undo_with_later(self, revision):
        response = self.post("undo", revision=revision)
        if later := response.json().get("details", {}).get("later"):
            numbers = [each["revision"] for each in later]
            response = self.post("undo", revision=revision, with_later=numbers)
        return response.is_success


@seeded_on(sqlite=[0], postgres=[1])
def test_no_door_tells_a_token_a_word_from_outside_its_project(machine, seed):
    owner = Owner(machine, random.Random(seed))
    holder = Holder(machine, owner)
    for _ in range(2 if MORE or "://" not in machine.address else 1):
        for _ in range(40):
            owner.act()
            holder.read_the_log()
        holder.read()
        holder.write()
        holder.undo()
    all_words = set().union(*owner.ledger.words.values())
    assert len(holder.heard - owner.ledger.by_token) > 10
    assert len(all_words - holder.heard) > 10
