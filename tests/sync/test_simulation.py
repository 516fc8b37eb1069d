"""Five books, random work, and syncs that are killed, refused, overtaken or left unanswered."""

import os
import random
import re
from contextlib import suppress
from datetime import date, timedelta

from duebook.book.core.command import Command, Result
from duebook.book.integrity import CheckBook
from duebook.book.sharing.rounds import Merge
from duebook.common.errors import Code, Refusal
from tests.support.seeds import MORE, seeded
from tests.support.shared_books import SharedProject

WORD = re.compile(r"\bw\d+\b|\b20[3-9]\d-\d\d-\d\d")
"""Each is written once, so that its loss shows. A due date from 2030 on counts as one."""
LISTS = ["In progress", "Plan", "Bugs", "Later"]
TURNS = 2500 if MORE else 600
STEPS = ["", "Design", "Build", "Ship"]


class Killed(BaseException):
    pass


class Stored(Result):
    words: set
    tasks: dict


class GetStored(Command[Stored]):
    """Each word of the project with its task's uid on the branch, and the tasks' ids."""

    def apply(self, tx):
        here = "list_id IN (SELECT id FROM lists WHERE project_id = ?)"
        columns = ["text", "coalesce(due, '')", "description", "tags", "summary", "question"]
        fields = " || ' ' || ".join(columns)
        reason = "CASE WHEN archived THEN archive_reason ELSE '' END"
        queries = [
            f"SELECT id, {fields} || {reason} FROM tasks WHERE {here} ORDER BY id",
            f"SELECT t.id, notes.text FROM notes JOIN tasks AS t ON t.id = task_id WHERE {here}",
            "SELECT 0, text FROM decisions WHERE project_id = ?",
        ]
        tasks, *others = (tx.db.rows(query, tx.visible.project_id) for query in queries)
        linked = "SELECT record_id, substr(key, 11, 32) FROM links WHERE key LIKE 'tasks/%'"
        uids = dict(tx.db.rows("SELECT id, uid FROM tasks") + tx.db.rows(linked))
        rows = [row for each in (tasks, *others) for row in each]
        words = {(word, uids.get(number)) for number, text in rows for word in WORD.findall(text)}
        return Stored(words, {f"t{number}": uids[number] for number, _ in tasks})


class Faulty:
    """Stands for the book and for the branch, and lets things happen between any two steps."""

    def __init__(self, simulation, clone):
        self._simulation, self._clone = simulation, clone

    def __getattr__(self, name):
        return getattr(self._clone.branch, name)

    def run(self, command, caller):
        self._simulation.interrupt(self._clone)
        result = self._clone.book.run(command, caller)
        if isinstance(result, Merge):
            self._simulation.told += result.received.conflicts
        return result

    def push(self, commit):
        simulation = self._simulation
        simulation.interrupt(self._clone)
        fate = simulation.random.random()
        if fate < 0.1:
            raise Refusal(Code.GIT_FAILED, "Refused.")
        if fate < 0.25:
            others = [each for each in simulation.shared.clones if each is not self._clone]
            simulation.sync(simulation.random.choice(others), with_faults=False)
        is_pushed = self._clone.branch.push(commit)
        if fate > 0.9:
            raise Refusal(Code.GIT_FAILED, "The reply was lost.")
        return is_pushed


class Simulation:
    def __init__(self, shared, seed, rewinds):
        self.shared, self.random, self.rewinds = shared, random.Random(seed), rewinds
        self.written, self.replaced, self.erased = {}, set(), set()
        self.told, self.tips, self.count = [], [], 0
        self.with_faults = True
        self.agents = {each: each.machine.open("one", project="shop") for each in shared.clones}

    def word(self):
        self.count += 1
        return f"w{self.count}"

    def run(self, steps):
        for _ in range(steps):
            clone, chance = self.random.choice(self.shared.clones), self.random.random()
            if chance < 0.004 and self.rewinds:
                self.shared.set_tip(self.random.choice([None, *self.tips[-6:]]))
            elif chance < 0.15:
                self.sync(clone, with_faults=True)
            else:
                self.work(clone)

    def interrupt(self, clone):
        if self.with_faults and (chance := self.random.random()) < 0.15:
            if chance < 0.05:
                raise Killed
            self.work(clone)

    def sync(self, clone, with_faults):
        before, self.with_faults = self.with_faults, with_faults
        faulty = Faulty(self, clone)
        try:
            result = clone.sync(book=faulty, branch=faulty if with_faults else None, confirmed=True)
            assert result.skipped == []
            self.tips.append(result.commit)
        except Killed:
            pass
        except Refusal as refusal:
            assert refusal.code == Code.GIT_FAILED, refusal
        self.with_faults = before

    def work(self, clone):
        """Words that go in a book's own write were replaced by someone who had them in view."""
        clone.machine.clock.advance(minutes=self.random.randrange(1, 200))
        before = clone.book.call(GetStored)
        with suppress(Refusal):
            self.act(clone, before.tasks)
        after = clone.book.call(GetStored)
        self.replaced |= {word for word, _ in before.words - after.words}
        self.written = dict(sorted(after.words - before.words, key=str)) | self.written

    def act(self, clone, tasks):
        book, pick, word = clone.book, self.random.choice, self.word()
        recent = list(tasks)[-25:]  # few, so that books often change the same task
        task, other = (pick(recent) if recent else "none" for _ in range(2))
        new = {"text": word, "group": pick(STEPS)}
        repeating = new | {"due": "2027-01-05", "recurrence": "daily"}
        edits = [
            {"text": word},
            {"description": word},
            {"tags": [word, pick("abc")]},
            {"priority": pick(["high", "low", None])},
            {"after": [other]},
            {"after": []},
            {"parent": other},
            {"parent": None},
            {"group": pick(STEPS)},
            {"due": str(date(2030, 1, 1) + timedelta(days=5 * self.count))},
            {"start": f"2027-02-{pick(range(10, 20))}"},
        ]
        ops = [
            *({"op": "edit", **fields} for fields in edits),
            *[{"op": "note", "text": word}] * 2,
            {"op": "complete", "text": word},
            {"op": "reopen"},
            {"op": "remove", "text": word},
            {"op": "restore"},
            {"op": "ask", "text": word},
            {"op": "answer", "text": word},
            {"op": "approve"},
            {"op": "reject", "text": word},
            {"op": "move", "list": pick(LISTS)},
            {"op": "move", "before": other},
        ]
        list_ops = [
            {"op": "list.create", "name": pick(LISTS)},
            {"op": "list.edit", "list": pick(LISTS[1:]), "name": pick(LISTS)},
            {"op": "list.edit", "list": pick(LISTS), "steps_in_order": pick([True, False])},
            {"op": "list.edit", "list": pick(LISTS), "review": pick([True, True, False])},
            {"op": "list.remove", "list": pick(LISTS), "archive_tasks": True},
        ]
        decision = pick([each.id for each in book.decisions()] or ["d0"])
        decision_ops = [
            {"op": "remember", "text": word},
            {"op": "forget", "text": decision},
            {"op": "decision.edit", "id": decision, "text": word},
        ]
        chance = self.random.random()
        if chance < 0.1:
            plan = pick([[new], [repeating], [new, {"text": self.word(), "parent": "#1"}]])
            book.add(plan, list=pick(LISTS), create_list=True)
        elif chance < 0.115:
            book.update([{"op": "remove", "task": task, "permanent": True}])
            self.erased |= {*tasks.values()} - {*book.call(GetStored).tasks.values()}
        elif chance < 0.125:
            book.update([{"op": "move", "task": task, "list": "Personal"}])
        elif chance < 0.16:
            book.undo(pick([None, *(each.revision for each in book.log(limit=2))]))
        elif chance < 0.2:
            book.update_lists([pick(list_ops)])
        elif chance < 0.24:
            book.update([pick(decision_ops)])
        elif chance < 0.36:
            turn = [{"op": "claim"}, {"op": "complete", "text": word}, {"op": "ask", "text": word}]
            self.agents[clone].update([pick(turn) | {"task": task}])
        else:
            book.update([pick(ops) | {"task": task}])

    def check(self):
        for clone in self.shared.clones * 2:
            self.sync(clone, with_faults=False)
        self.shared.settle()
        kept = dict(self.shared.clones[0].book.call(GetStored).words)
        accounted = {*kept, *self.replaced, *WORD.findall(" ".join(self.told))}
        lost = {word for word, uid in self.written.items() if uid not in self.erased} - accounted
        assert lost == set()
        for clone in self.shared.clones:
            assert clone.book.call(CheckBook).faults == []
            assert clone.book.call(CheckBook).loops == []
        newcomer = self.shared.clone("Newcomer")
        assert newcomer.sync().sent == 0
        assert newcomer.contents() == self.shared.clones[0].contents()
        return len(self.written), len(kept), len(self.told)


def simulate(folder, monkeypatch, seed, steps, *, rewinds=False, **options):
    monkeypatch.setattr(os, "urandom", random.Random(-seed).randbytes)  # uids, for the same run
    with SharedProject(folder, **options) as shared:
        for name in ("Ada", "Ben", "Cleo", "Dev", "Eva"):
            shared.clone(name)
        simulation = Simulation(shared, seed, rewinds)
        simulation.run(steps)
        return simulation.check()


@seeded(1)
def test_five_books_end_equal_and_lose_nothing(tmp_path, monkeypatch, seed):
    written, kept, told = simulate(tmp_path, monkeypatch, seed, TURNS, real_git=False)
    assert written > TURNS * 0.24
    assert kept > TURNS * 0.12
    assert told > TURNS * 0.02


@seeded(2)
def test_they_do_though_the_branch_is_rewound_and_deleted(tmp_path, monkeypatch, seed):
    simulate(tmp_path, monkeypatch, seed, TURNS, rewinds=True, real_git=False)


def test_they_do_through_real_git_with_one_on_postgres(tmp_path, monkeypatch, postgres_book):
    simulate(tmp_path, monkeypatch, 3, 60, real_git=True, first_address=postgres_book)
