"""People with a book and a clone each, and the bare repositories between them."""

import os
import subprocess
import sys
from contextlib import ExitStack
from unittest.mock import patch

from tests.support.git_servers import git_daemon, git_http
from tests.support.machine import DUEBOOK, Machine

LOGIN = "user:s3cret"
BRANCH = "duebook/sync"


def git(folder, env, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    ran = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Bare:
    def __init__(self, folder, env):
        self.folder, self.env = folder, env

    def git(self, *arguments):
        return git(self.folder, self.env, *arguments)

    def tip(self):
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{BRANCH}")

    def history(self):
        """Every word that the branch has ever held."""
        return self.git("log", "--patch", "--format=fuller", BRANCH) if self.tip() else ""

    def hook(self, name, script):
        write_script(self.folder / "hooks" / name, script)


def write_script(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


class Member:
    def __init__(self, machine, folder):
        self.machine = machine
        self.move_to(folder)

    def move_to(self, folder):
        self.folder = folder
        self.book = self.machine.open(cwd=folder, real_time=True)

    def git(self, *arguments):
        return git(self.folder, self.machine.env, *arguments)

    def sync(self, remote=None, **options):
        with patch.dict(os.environ, self.machine.env, clear=True):
            return self.book.sync(remote, **options)

    def run(self, *arguments, **options):
        return self.machine.run(*arguments, cwd=self.folder, **options)

    def run_job(self):
        """What a server starts for the book's first project."""
        command = [sys.executable, "-m", "duebook.background", "sync 1"]
        subprocess.run(command, cwd=self.machine.home, env=self.machine.env, check=True)

    def run_in_terminal(self, *arguments, typed):
        ours, theirs = os.openpty()
        with os.fdopen(ours, "wb", buffering=0) as keyboard, os.fdopen(theirs, "rb") as terminal:
            keyboard.write(typed.encode())
            return subprocess.run(
                [DUEBOOK, *arguments],
                cwd=self.folder,
                env=self.machine.env,
                stdin=terminal,
                capture_output=True,
                text=True,
                check=False,
            )

    def texts(self, **options):
        return sorted(task.text for task in self.book.tasks(**options))

    def task(self, text):
        (found,) = (each for each in self.book.tasks(include_done=True) if each.text == text)
        return found

    def do(self, op, task_text, **fields):
        ops = [{"op": op, "task": self.task(task_text).id, **fields}]
        (outcome,) = self.book.update(ops).outcomes
        assert outcome.ok, outcome.message


class Team(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.served = folder / "served"
        self.served.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.served)}
        self.origin = self.bare("shop")
        seed = folder / "seed"
        git(folder, self.env, "init", "--initial-branch=main", seed)
        for number in "12":
            (seed / "code.txt").write_text(number)
            git(seed, self.env, "add", "code.txt")
            git(seed, self.env, "commit", "-m", number)
        git(seed, self.env, "push", self.origin.folder, "main")

    def bare(self, name, *options):
        folder = self.served / f"{name}.git"
        git(self.served, self.env, "init", "--bare", "--initial-branch=main", *options, folder)
        return Bare(folder, self.env)

    def serve(self, way):
        """The address of the folder that has the bare repositories."""
        if way == "daemon":
            return self.enter_context(git_daemon(self.served, self.env))
        if way == "http":
            url = self.enter_context(git_http(self.served, self.env, LOGIN))
            return url.replace("://", f"://{LOGIN}@")
        return str(self.served) if way == "path" else self.served.as_uri()

    def member(self, name, *options, url=None, address=None):
        """Someone with a fresh clone."""
        (folder := self.folder / name).mkdir()
        machine = self.enter_context(Machine(folder, address or str(folder / "duebook.db")))
        machine.env |= {"DUEBOOK_NAME": name.title(), "DUEBOOK_MACHINE": f"{name}-laptop"}
        git(folder, machine.env, "clone", *options, url or self.origin.folder, "shop")
        return Member(machine, folder / "shop")
