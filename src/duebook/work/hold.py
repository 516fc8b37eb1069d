"""A worker's hold on its task, and noticing when the task is no longer its own."""

import os
import time
from contextlib import suppress

from duebook.book.core.command import Outcome
from duebook.book.core.processes import process_name
from duebook.book.tasks.changes.completion import Complete, Reopen
from duebook.book.tasks.changes.operations import AddNote, Claim, Release
from duebook.book.tasks.changes.questions import Ask
from duebook.book.tasks.changes.update import UpdateTasks
from duebook.book.tasks.info import TaskInfo
from duebook.common.caller import Claimant
from duebook.common.errors import Refusal
from duebook.git.clone import HEADS
from duebook.git.worktrees import Worktree
from duebook.work.agents import Agent
from duebook.work.plan import Plan

GRACE_SECONDS = 10
"""For an agent to exit once it has finished, asked or split its task."""
SIGN_OF_LIFE_SECONDS = 30

Op = Claim | Release | AddNote | Ask | Complete | Reopen


class Interrupted(Exception):
    """The run is stopping, or the task is no longer this worker's."""


class Hold:
    def __init__(self, plan: Plan, task: TaskInfo) -> None:
        self.plan, self.task = plan, task
        self.agent = plan.agent_for(task) or Agent(plan.choices)
        self.tree = Worktree(plan.clone, task.uid)
        folder = str(self.tree.folder)
        self.claimant = Claimant(
            self.agent.title, plan.name + task.id, process_name(os.getpid()), folder
        )
        self.project = plan.person.project or task.project or folder
        self.caller = plan.person
        self.phase = "starting"
        self.may_come_back = True
        """False once it was released or taken back: this run leaves it alone."""
        self.lost: tuple[str, float] | None = None
        """Why the task is no longer this worker's, and when its agent has to be gone."""
        self._looked = (-1, 0.0)

    def open(self) -> None:
        """The claimant is known by its worktree, so that comes first."""
        self.tree.open(HEADS + self.plan.branch)
        self.caller = self.claimant.caller(self.task.id, self.project)

    def apply(self, *ops: Op) -> Outcome:
        """Gives the outcome of the last."""
        return self.plan.book.run(UpdateTasks(list(ops)), self.caller).outcomes[-1]

    def _look(self) -> bool:
        """Read the task again, and note whether it is lost. Gives whether its list is reviewed."""
        self._looked = (self.plan.changes, time.monotonic())
        found = self.plan.read(self.caller, only=self.task.uid)
        now, grace = next(iter(found.tasks + found.closed), None), 0
        if self.task.done:
            cause = "" if now and now.done else "was reopened"
        elif now is None or now.state in ("done", "archived"):
            cause = "was closed or moved by someone else"
        elif now.id in found.unshown:
            cause = "was changed after it was shown"
        elif self.plan.agent_for(now) is not self.agent:
            cause = "was assigned to someone else"
        elif now.claim_session == self.claimant.session:
            cause = ""
        elif now.question or now.returned:
            cause, grace = "has a question for you", GRACE_SECONDS
        elif now.subtask_ids != self.task.subtask_ids:
            cause, grace = "was split", GRACE_SECONDS
        elif now.claimed_on:
            cause = f"was taken by {now.holder_in_words()}"
        else:
            cause = "was released or taken back"
        if cause and not self.lost:
            self.lost, self.may_come_back = (cause, time.monotonic() + grace), bool(grace)
        elif now and not self.lost:
            self.task = now
        return found.review

    def goes_on(self) -> bool:
        changes, at = self._looked
        if changes != self.plan.changes or time.monotonic() > at + SIGN_OF_LIFE_SECONDS:
            with suppress(Refusal):  # an agent can work on while the database is away
                self._look()
        return not (self.plan.is_stopping or (self.lost and time.monotonic() >= self.lost[1]))

    def require_task(self) -> bool:
        """Go no further with a task that is lost. Gives whether its list is reviewed."""
        is_reviewed = self._look()
        if self.lost or self.plan.is_stopping:
            raise Interrupted(self.lost[0] if self.lost else "was stopped, and its work is kept")
        return is_reviewed
