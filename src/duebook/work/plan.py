"""One list and its branch for the length of a run, and what the run's workers share."""

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from duebook.book.book import Book
from duebook.book.tasks.filters import assignee_keys
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.lists import GetLists
from duebook.book.tasks.queries.search import ListTasks
from duebook.book.tasks.queries.work_plan import Awaited, GetWorkPlan, WorkPlan
from duebook.clients.entries import Launch, launch_of
from duebook.clients.headless import HEADLESS
from duebook.common.caller import Caller
from duebook.common.errors import Code, Refusal
from duebook.common.files import write_private
from duebook.common.processes import Identity
from duebook.common.repository import Repository
from duebook.common.text import join_limited, plural, quote, word_key
from duebook.git.clone import HEADS, TASKS, Clone, plan_branch
from duebook.git.worktrees import Worktree
from duebook.settings import Settings
from duebook.work.agents import Agent
from duebook.work.choices import Choices
from duebook.work.clients import AGENTS
from duebook.work.programs import Programs

HANDED_IN = "It waits for approval, at commit "
"""In the note that goes with work into review."""
TRAILER = "Duebook-Task: "
"""Before the task's uid, in the message of each of its commits."""


class Start(NamedTuple):
    commit: str
    in_words: str
    tip: str
    """Of the plan's branch, if there is one."""


class Plan:
    def __init__(
        self,
        book: Book,
        settings: Settings,
        person: Caller,
        repository: Repository,
        folder: Path,
        choices: Choices,
        list_name: str | None,
    ) -> None:
        self.book, self.settings, self.person, self.choices = book, settings, person, choices
        self.name = f"work-{os.urandom(4).hex()}-"
        """How the names of its sessions begin."""
        git = Identity()
        self.clone = Clone(repository.git_dir, folder, {git.mark: "1"})
        branches = self.clone.branches()
        self.with_branches = {name.removeprefix(TASKS) for name in branches if TASKS in name}
        """The uids of the tasks that may have one."""
        self.shown = book.run(GetWorkPlan(list_name or self._only_list()), person)
        choices.list_key = self.shown.key
        self._short_uid = self.shown.uid[:8] or self.shown.key.replace(":", "-")
        self.programs = Programs(folder / f"run-{self._short_uid}", git)
        self.logs = folder.parent / f"logs-{self._short_uid}"
        self.branch = self._name_branch(branches)
        self.agents: dict[str, Agent] = {}
        self.approved = self._approved_in(self.shown.key)
        for key in dict.fromkeys(map(self._client_of, self.shown.tasks + self.approved)):
            if key is not None:
                self.agents[key] = AGENTS.get(key, Agent)(choices)
        self.leftovers: list[str] = []
        """The files that the check leaves, as will an agent that runs it."""
        self._has_work_of = cache(self._look_for)
        self.merging = threading.Lock()
        self.paused_until: dict[Agent, float] = {}
        self.changes = 0
        """Grows whenever the book may have changed."""
        self.is_stopping = False

    def _only_list(self) -> str:
        """The last run's while it has work left, or else the project's only one with open tasks."""
        found = self.book.run(GetLists(), self.person)
        lists = [each for each in found.lists if each.project == found.project]
        with_work = [each for each in lists if each.open]
        last = [each for each in lists if each.key == self.choices.list_key]
        unfinished = [each for each in last if each.open or self._approved_in(each.key)]
        if len(candidates := unfinished or with_work or last) == 1:
            return candidates[0].key
        names = join_limited([quote(each.name) for each in with_work]) or "none"
        message = f"Name the plan with --list. This project's lists with open tasks: {names}."
        raise Refusal(Code.LIST_NOT_FOUND, message)

    def _approved_in(self, list_key: str) -> list[TaskInfo]:
        """Those that are still to be merged."""
        found = self.book.run(GetWorkPlan(list_key, closed_among=self.with_branches), self.person)
        return list(filter(self.is_approved, found.closed))

    def _name_branch(self, branches: dict[str, str]) -> str:
        known = {uid: name for uid, name in self.choices.branches.items() if name in branches}
        others = [name for uid, name in known.items() if uid != self._short_uid]
        name = known.get(self._short_uid) or plan_branch(self.shown.name, others)
        self.choices.branches = known | {self._short_uid: name}
        return name

    def read(self, caller: Caller | None = None, *, only: str | None = None) -> WorkPlan:
        among = {only} if only else set(self.with_branches)
        query = GetWorkPlan(self.shown.key, self.shown.as_of, self.name, only, among)
        return self.book.run(query, caller or self.person)

    def _client_of(self, task: TaskInfo) -> str | None:
        """Empty for the command, and None for a task that is someone else's."""
        if not task.assignee:
            return self.choices.client
        for key, client in HEADLESS.items():
            if word_key(task.assignee) in assignee_keys(Caller(client=client.title, agent=True)):
                return key
        return None

    def agent_for(self, task: TaskInfo) -> Agent | None:
        key = self._client_of(task)
        return None if key is None else self.agents.get(key)

    def is_approved(self, task: TaskInfo) -> bool:
        """Done as a run here handed it in. A person's own tick, or a rejection, changes `done_by`.

        If another machine's work was approved, the branch here has a try that nobody accepted.
        """
        notes = "\n".join(note.text for note in task.notes if note.author == task.done_by)
        commits, branch = re.findall(f"{HANDED_IN}([0-9a-f]+)", notes), HEADS + TASKS + task.uid
        return bool(task.done and commits) and self.clone.has_had(branch, commits[-1])

    def lacks(self, found: WorkPlan, task: TaskInfo) -> list[str]:
        """The tasks that it waited for, whose work the plan's branch does not have."""
        awaited = found.done_elsewhere.get(task.id, [])
        return [each.id for each in awaited if not self._has_work_of(each)]

    def is_held_up(self, found: WorkPlan, task: TaskInfo) -> bool:
        """Its agent would build on work that is missing, without the person's leave."""
        return not {*self.lacks(found, task)} <= {*self.choices.without}

    def _look_for(self, awaited: Awaited) -> bool:
        """A rebase or a squash gives the commits new ids, and keeps their trailer."""
        start, trailer = self.start.commit, TRAILER + awaited.uid
        return self.clone.contains(start, awaited.commit) or self.clone.mentions(
            start, trailer, since=awaited.began // 1000
        )

    @cached_property
    def start(self) -> Start:
        clone, tip = self.clone, self.clone.commit_of(self.branch)
        clone.refuse_if_checked_out(self.branch)
        if not (tip and clone.count(tip, f"^{clone.head}")):
            return Start(clone.head, f"from your HEAD ({clone.head[:7]})", tip)
        words = f"where an earlier run left it ({tip[:7]})"
        if behind := clone.count(clone.head, f"^{tip}"):
            words += (
                f". It lacks {plural(behind, 'commit')} of your HEAD: "
                "merge it first to work on top of both"
            )
        return Start(tip, words, tip)

    def launch(self) -> Launch:
        """How agents reach this book. Its password goes in a file, and in no child's variables."""
        password_file = self.programs.folder / "pgpass"
        launch = launch_of(self.settings, password_file, db_given=True)
        if launch.password_line:
            write_private(password_file, launch.password_line.encode())
            self.programs.env.pop("DUEBOOK_DB", None)
        return launch

    def set_up(self, tree: Worktree, log: Path, goes_on: Callable[[], bool]) -> str:
        """Gives what went wrong, if anything."""
        if tree.is_set_up:
            return ""
        if self.choices.setup and (problem := self._run("set-up command", tree, log, goes_on)):
            return problem
        tree.mark_set_up(self.leftovers, has_run=bool(self.choices.setup))
        return ""

    def check(self, tree: Worktree, log: Path, goes_on: Callable[[], bool]) -> str:
        """Gives what went wrong, if anything."""
        if not self.choices.check:
            return ""
        tree.begin_check()
        return self._run("check", tree, log, goes_on)

    def _run(self, what: str, tree: Worktree, log: Path, goes_on: Callable[[], bool]) -> str:
        command = self.choices.check if what == "check" else self.choices.setup
        ending = self.programs.run(
            command,
            tree.folder,
            log,
            heading=what,
            seconds=self.choices.minutes * 60,
            goes_on=goes_on,
        )
        if ending.status == 0:
            return ""
        return f"The {what} `{command}` {ending.cause}.\n{ending.tail}".strip()

    def check_start(self) -> None:
        """A check that fails already could not tell good work from bad."""
        if not (self.choices.check or self.choices.setup):
            return
        commit = self.start.commit
        tree, log = Worktree(self.clone, f"start-{self._short_uid}"), self.logs / "start.log"
        log.unlink(missing_ok=True)
        tree.open(commit, detached=True)
        try:
            problem = self.set_up(tree, log, lambda: not self.is_stopping)
            problem = problem or self.check(tree, log, lambda: not self.is_stopping)
            self.leftovers = tree.status().untracked
        finally:
            tree.discard()
        if problem and not self.is_stopping:
            raise Refusal(
                Code.CHECK_FAILED,
                f"{problem}\nThat is on the starting commit, {commit[:7]}, in a new worktree, "
                "so no task was claimed. Commit a fix, or give --setup to install what is missing.",
            )

    def forget_old_logs(self) -> None:
        """A task that was deleted permanently leaves no words behind."""
        open_uids = {task.uid for task in self.shown.tasks}
        for log in self.logs.glob("*.log"):
            if log.stem not in open_uids:
                try:
                    self.book.run(ListTasks(ids=[log.stem], project="none"), self.person)
                except Refusal as refusal:
                    if refusal.code == Code.TASK_NOT_FOUND:
                        with suppress(OSError):
                            log.unlink()
