"""Several books that share one project, each synced in this process."""

import json
from collections import defaultdict
from contextlib import ExitStack

from duebook.book.core.command import Command, Result
from duebook.book.core.records import Note, Task
from duebook.book.sharing.files import key_of
from duebook.book.sharing.names import Identity
from duebook.book.sharing.seen import SeenFiles
from duebook.book.sharing.shares import GetShare, StartShare, share_of
from duebook.book.tasks.decisions import decisions_of
from duebook.git.branch import Branch, Files
from duebook.git.remote import Remote
from duebook.sync.exchange import sync_once
from tests.support.machine import Machine


class MemoryRemote:
    """A branch as `Branch` gives it, without a process for each step. For thousands of rounds."""

    def __init__(self):
        self.tip = None
        self.commits = {}

    def fetch(self):
        return self.tip

    def line_of(self, commit):
        while commit:
            yield commit
            commit = self.commits[commit][0]

    def descends(self, commit, ancestor):
        return ancestor in self.line_of(commit)

    def files(self, commit, *, since=None, most_bytes):
        new, old = self.commits[commit][1], self.commits[since][1] if since else {}
        changed = {path: data for path, data in new.items() if old.get(path) != data}
        return Files(changed, [path for path in old if path not in new], [])

    def read(self, commit, paths, *, most_bytes):
        tree = self.commits[commit][1]
        return {path: tree[path] for path in paths if path in tree}

    def write(self, parent, files, message):
        tree = (self.commits[parent][1] if parent else {}) | files
        commit = f"{len(self.commits):040x}"
        self.commits[commit] = (parent, {path: it for path, it in tree.items() if it is not None})
        return commit

    def push(self, commit):
        if is_next := self.commits[commit][0] == self.tip:
            self.tip = commit
        return is_next


def keys_of(tx, tasks):
    """By id, what the branch calls tasks. That is their uid, unless they are copies."""
    seen = SeenFiles(tx, share_of(tx, tx.visible.project_id)).of(Task, [each.id for each in tasks])
    return {it.id: key_of(seen[it.id].path) if it.id in seen else it.uid for it in tasks}


class Contents(Result):
    lists: dict
    decisions: list


class GetContents(Command[Contents]):
    """All of the project that must be the same in every book, with each list in its order."""

    def apply(self, tx):
        own = [
            each for each in tx.visible.lists.values() if each.project_id == tx.visible.project_id
        ]
        tasks = tx.among(Task, [each.id for each in own], "list_id")
        uids = keys_of(tx, tasks)
        notes, by_list = defaultdict(list), defaultdict(list)
        for note in tx.among(Note, uids, "task_id"):
            notes[note.task_id].append((note.at, note.uid, note.kind, note.text))
        plain = (
            "text group description priority tags due start recurrence series url pinned done "
            "archived archive_reason summary in_review returned position"
        )
        for task in sorted(tasks, key=lambda task: task.position):
            by_list[task.list_id].append(
                {name: getattr(task, name) for name in plain.split()}
                | {
                    "uid": uids[task.id],
                    "after": [uids[each] for each in task.after if each in uids],
                    "parent": uids.get(task.parent),
                    "question": task.question.get("text"),
                    "notes": sorted(notes[task.id]),
                }
            )
        lists = {
            each.builtin or each.name: (each.steps_in_order, each.review, by_list[each.id])
            for each in own
        }
        decisions = decisions_of(tx, tx.visible.project_id)
        return Contents(lists, sorted(each.text for each in decisions))


class Clone:
    """One person's book, and their way to the branch."""

    def __init__(self, machine, name, branch, project="shop"):
        self.machine, self.branch = machine, branch
        self.identity = Identity(name, f"{name}-laptop")
        self.book = machine.open(project=project)
        self.book.call(StartShare, remote="origin", address="the remote")

    @property
    def shared(self):
        return self.book.call(GetShare).shared

    def sync(self, *, branch=None, book=None, **options):
        book, branch = book or self.book, branch or self.branch
        return sync_once(book, self.shared.share, branch, self.identity, **options)

    def contents(self):
        found = self.book.call(GetContents)
        return found.lists, found.decisions

    def all_tasks(self):
        return [task for _, _, tasks in self.contents()[0].values() for task in tasks]

    def task(self, text):
        (found,) = (task for task in self.all_tasks() if task["text"] == text)
        return found

    def texts(self):
        return [task["text"] for task in self.all_tasks()]

    def notes(self, text):
        return [note[-1] for note in self.task(text)["notes"]]

    def do(self, op, subject=None, /, **arguments):
        """One operation, which must succeed, on the task with this text."""
        task = {"task": self.task(subject)["uid"]} if subject else {}
        result = self.book.update([{"op": op, **task, **arguments}])
        assert result.applied == 1, result.outcomes
        return result


class SharedProject(ExitStack):
    """Clones of one remote: a real repository, or one in memory."""

    def __init__(self, folder, *, real_git, first_address=None):
        super().__init__()
        self._folder, self._address = folder, first_address
        self.remote = folder / "remote.git" if real_git else None
        self._memory = MemoryRemote()
        self.clones = []

    def clone(self, name, **options):
        folder = self._folder / name
        folder.mkdir()
        address, self._address = self._address or str(folder / "duebook.db"), None
        machine = self.enter_context(Machine(folder, address))
        if self.remote and not self.remote.exists():
            machine.git(self._folder, "init", "--bare", self.remote)
        self.clones.append(Clone(machine, name, self.branch(name), **options))
        return self.clones[-1]

    def branch(self, name="editor"):
        if not self.remote:
            return self._memory
        return Branch(Remote(str(self.remote), None), self._folder / f"{name}-copy", author=name)

    def files(self):
        branch = self.branch()
        return branch.files(branch.fetch(), most_bytes=10**9).found

    def path_of(self, text):
        files = self.files().items()
        (path,) = (
            it for it, data in files if it.startswith("tasks/") and f'"{text}"'.encode() in data
        )
        return path

    def commit(self, files):
        """As someone who edits the branch by hand. What is not bytes is written as JSON."""
        branch = self.branch()
        files = {
            path: it if it is None or isinstance(it, bytes) else json.dumps(it).encode()
            for path, it in files.items()
        }
        assert branch.push(branch.write(branch.fetch(), files, "By hand"))

    def edit(self, path, **fields):
        self.commit({path: json.loads(self.files()[path]) | fields})

    def set_tip(self, commit):
        """Rewind the branch or, with None, delete it."""
        if not self.remote:
            self._memory.tip = commit
            return
        change = (
            ["refs/heads/duebook/sync", commit] if commit else ["-d", "refs/heads/duebook/sync"]
        )
        self.clones[0].machine.git(self.remote, "update-ref", *change)

    def settle(self, rounds=3):
        """Sync until all are equal, and show that one more round writes nothing on either side."""
        for _ in range(rounds):
            for clone in self.clones:
                clone.sync(confirmed=True)
        tip = self.branch().fetch()
        for clone in self.clones:
            result = clone.sync()
            assert (result.commit, result.revision, result.sent) == (tip, None, 0)
            assert not clone.shared.has_unsent
        first, *others = (clone.contents() for clone in self.clones)
        for other in others:
            assert other == first
