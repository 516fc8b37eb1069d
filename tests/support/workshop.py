"""A repository with a plan, on which `duebook work` runs agents that are shell scripts."""

import subprocess
from pathlib import Path

import psutil

from tests.support.machine import DUEBOOK

LIST, PLAN = "Sprint 12", "duebook/plan/Sprint-12"
PRELUDE = """
echo $DUEBOOK_TASK >> "$NOTES/starts"
TRY=$(grep -cx $DUEBOOK_TASK "$NOTES/starts")
cat > "$NOTES/brief-$DUEBOOK_TASK-$TRY"
await() { until [ -e "$NOTES/$1" ]; do sleep 0.05; done; }
signal() { touch "$NOTES/$1"; }
"""
WRITES = "echo $DUEBOOK_TASK > $DUEBOOK_TASK.txt"


class Workshop:
    def __init__(self, machine):
        self.machine = machine
        self.folder = machine.repository("shop")
        self.commit("shared.txt", "first\n")
        self.notes, self.bin = machine.folder / "notes", machine.folder / "bin"
        self.notes.mkdir()
        self.bin.mkdir()
        (self.bin / "duebook").symlink_to(DUEBOOK)
        self.env = {"NOTES": str(self.notes), "PATH": f"{self.bin}:{machine.env['PATH']}"}
        self.book = machine.open(cwd=self.folder, real_time=True)

    def commit(self, name, text):
        (self.folder / name).write_text(text)
        self.machine.git(self.folder, "add", name)
        self.machine.git(self.folder, "commit", "-m", name)

    def git(self, *arguments):
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.check_output(command, cwd=self.folder, env=self.machine.env, text=True)

    def files(self, branch=PLAN):
        return set(self.git("ls-tree", "-r", "--name-only", branch).split()) - {"shared.txt"}

    def file(self, *tasks, list=LIST, **options):
        return self.book.add([*tasks], list=list, create_list=True, **options).ids

    def change(self, op, task="t1", **fields):
        self.book.update([{"op": op, "task": task, **fields}])

    def task(self, task="t1"):
        return self.book.tasks(ids=[task])[0]

    def states(self):
        return [task.state for task in self.book.tasks(include_done=True)]

    def branch(self, task="t1"):
        return f"duebook/task/{self.task(task).uid}"

    def worktrees(self):
        listed = self.git("worktree", "list", "--porcelain").splitlines()
        return [Path(line[9:]) for line in listed if line.startswith("worktree ")][1:]

    def starts(self):
        path = self.notes / "starts"
        return path.read_text().split() if path.exists() else []

    def brief(self, task="t1", attempt=1):
        return (self.notes / f"brief-{task}-{attempt}").read_text()

    def has(self, name):
        return (self.notes / name).exists()

    def signal(self, name):
        (self.notes / name).touch()

    def client(self, name, script):
        """A stand-in for a client, which is signed in. It is found before any real one."""
        path = self.bin / name
        path.write_text(
            f'#!/bin/sh\n[ "$DUEBOOK_TASK" ] || exit ${{SIGNED_OUT:-0}}\n{PRELUDE}{script}'
        )
        path.chmod(0o755)

    def _arguments(self, script, options):
        agent = ["--command", PRELUDE + script] if script else []
        return ["work", "--yes", *agent, *options]

    def work(self, script=WRITES, *options, status=0, env=None):
        arguments, env = self._arguments(script, options), self.env | (env or {})
        return self.machine.run(*arguments, cwd=self.folder, env=env, status=status)

    def start(self, script=WRITES, *options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        arguments = self._arguments(script, options)
        process = self.machine.spawn(DUEBOOK, *arguments, cwd=self.folder, env=self.env, **pipes)
        self.machine.callback(_end, process)
        return process

    def running(self, name):
        """Which of the processes that wrote their ids in that note are still there."""
        pids = [int(pid) for pid in (self.notes / name).read_text().split()]
        found = [psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]
        return [each.pid for each in found if each.status() != psutil.STATUS_ZOMBIE]


def _end(process):
    process.terminate()
    process.wait()


def finish(process, status=0):
    output = process.communicate()[0]
    assert process.returncode == status, output
    assert "Traceback" not in output
    return output
