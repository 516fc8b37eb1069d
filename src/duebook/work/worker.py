"""One task, from its claim to its merge. Each step can be taken again after a kill."""

import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from duebook.book.tasks.changes import completion
from duebook.book.tasks.changes.completion import Complete, Reopen
from duebook.book.tasks.changes.operations import AddNote, Claim, Release
from duebook.book.tasks.changes.questions import Ask
from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.news.pending import GetNews
from duebook.book.tasks.news.wording import word_news
from duebook.clients.entries import Launch
from duebook.common.errors import Code, Refusal
from duebook.common.folders import without_folders
from duebook.common.text import join_limited, quote, shorten
from duebook.git.clone import HEADS
from duebook.work.choices import LOG_NOTE, TRIES
from duebook.work.hold import Hold, Interrupted
from duebook.work.launcher import Launcher
from duebook.work.plan import HANDED_IN, TRAILER, Plan
from duebook.work.programs import POLL_SECONDS

SUMMARY_LENGTH = 2000


class Setback(NamedTuple):
    """Why the work is not accepted, as the next agent or the person is told."""

    text: str
    tries: int = 1
    """How many it costs."""


class Worker:
    def __init__(
        self, plan: Plan, task: TaskInfo, launch: Launch, say: Callable[[str], None]
    ) -> None:
        self.plan, self._say = plan, say
        self.hold = Hold(plan, task)
        self.agent, self.tree = self.hold.agent, self.hold.tree
        self.log = plan.logs / f"{task.uid}.log"
        self.launcher = Launcher(self.hold, launch, self.log, say)
        self.began = time.monotonic()
        self.has_failed = False
        self.is_handed_in = False
        """Only the tidying up is left, which the next task need not wait for."""
        self.halt: Refusal | None = None
        """What keeps every other task from being finished too."""
        self._summary, self._retold = "", 0

    @property
    def task(self) -> TaskInfo:
        return self.hold.task

    def run(self) -> None:
        try:
            self.hold.open()
            if self.task.done:
                self._merge_approved()
            else:
                self._work()
        except Interrupted as cause:
            self._put_down(str(cause))
        except (Refusal, OSError) as error:
            self.has_failed, self.hold.may_come_back = True, False
            if isinstance(error, Refusal) and error.code != Code.GIT_FAILED:
                self.halt = error
            self._put_down(f"stopped: {error}")

    def _put_down(self, cause: str) -> None:
        """Keep what there is, and end the claim."""
        with suppress(Refusal, OSError):
            self.tree.recover()
            self._commit_unfinished()
            if self.hold.lost:
                self.tree.mark_finished(False)
        if self.hold.caller.agent:
            with suppress(Refusal):
                self.hold.apply(Release(self.task.id))
        self._say(cause)

    @property
    def _subject(self) -> str:
        return f"{shorten(self.task.text, 100)}\n\n{TRAILER}{self.task.uid}"

    def _shared(self, text: str) -> str:
        """For what is written on the task. Paths in the worktree become relative."""
        folder = str(self.tree.folder)
        return without_folders(text.replace(folder + os.sep, "").replace(folder, "."))

    def _work(self) -> None:
        task, tree = self.task, self.tree
        if task.returned:
            tree.mark_finished(False)
        if not (claim := self.hold.apply(Claim(task.id))).ok:
            self.hold.may_come_back = False
            raise Interrupted(f"was not claimed: {claim.message}")
        self.hold.require_task()
        named = f"{LOG_NOTE}{self.plan.logs.name}/{self.log.name}"
        if all(note.text != named for note in self.task.notes):
            self.hold.apply(AddNote(task.id, named))
        self._say(f"started: {task.text}")
        setback = self._set_up()
        is_finished = not setback and tree.is_finished() and not tree.status().conflicts
        if is_finished:
            tree.commit(self._subject)
        tries = 0
        while not (setback and tries + setback.tries >= TRIES):
            if setback:
                tries += setback.tries
                self._say(f"goes back to its agent: {setback.text.splitlines()[0]}")
            setback = (None if is_finished else self._let_agent_try(setback)) or self._judge()
            if setback is None:
                return
            is_finished = False
            tree.mark_finished(False)
        self._give_up(setback)

    def _give_up(self, setback: Setback) -> None:
        self.hold.require_task()
        self._commit_unfinished()
        advice = (
            f"The work is on {self.tree.branch}. Answer with what to do, to have it tried again."
        )
        question = f"It could not be finished. {self._shared(setback.text)}\n\n{advice}"
        self.hold.apply(Ask(self.task.id, question))
        self.has_failed = True
        self._say(f"failed, and is now a question for you: {setback.text}\nIts log: {self.log}")

    def _set_up(self) -> Setback | None:
        self.hold.phase = "setting up"
        problem = self.plan.set_up(self.tree, self.log, self.hold.goes_on)
        return Setback(problem, TRIES) if problem else None

    def _commit_unfinished(self) -> list[str]:
        """A merge that is not resolved stays open. Gives the files that conflict in it."""
        status = self.tree.status()
        if self.tree.is_set_up and not status.conflicts:
            self.tree.commit(f"Unfinished: {self._subject}", status)
        return status.conflicts

    def _catch_up(self) -> tuple[list[str], str]:
        """Bring in the others' work. Gives the files that conflict, and what to tell the agent."""
        plan = self.plan.branch
        if conflicts := self._commit_unfinished() or self.tree.merge(plan):
            return conflicts, (
                f"Merging {plan} into your work left conflicts in {_files(conflicts)}. Edit each "
                "so that it keeps the intent of both sides, with no conflict markers."
            )
        changed = _files(self.tree.own_changes(plan))
        return [], changed and f"Earlier work on this task is here, in {changed}. Go on from it."

    def _let_agent_try(self, earlier: Setback | None) -> Setback | None:
        """None means that its work is committed, and ready to be checked."""
        tree, plan = self.tree, self.plan.branch
        conflicts, told = ([], "") if tree.is_new else self._catch_up()
        is_first, tree.is_new = tree.is_new, False
        if earlier:
            told = f"The last try was not accepted. {earlier.text}\n\n{told}".strip()
        # An earlier agent may have resolved them, and been stopped.
        was_untouched = conflicts and tree.is_as_merged(conflicts)
        ending, heard, failure = self.launcher.run(told)
        if ending.status is None and not heard.ended_at:
            return Setback(f"The agent {ending.cause}.", TRIES)
        if failure:
            output = "\n".join(heard.others)[-2000:] if self.agent.has_tools else ending.tail
            return Setback(f"{failure}\n{output}".strip())
        self._summary = self.agent.summary(ending, heard)
        is_answered = any(note.kind == "answer" for note in self.task.notes)
        is_untouched = was_untouched and tree.is_as_merged(conflicts) and not is_answered
        marked = [] if is_first else tree.with_markers(plan)
        if unresolved := marked or (is_untouched and conflicts):
            return Setback(f"The conflicts in {_files(unresolved)} are not resolved.")
        status = tree.status()
        if nested := [path for path in status.untracked if path.endswith("/")]:
            return Setback(f"{_files(nested)} cannot be committed: it has a .git of its own.")
        tree.commit(self._subject, status)
        has_changed = self._has_changed()
        if heard.denials:
            denied = f"The agent was denied {join_limited(list(dict.fromkeys(heard.denials)), 5)}."
            if not has_changed:
                return Setback(f"{denied} It changed nothing.", TRIES)
            return Setback(f"{denied} Make sure that the work is whole without that, or ask.")
        if not has_changed:
            said = self._summary and f" It said: {quote(self._summary, 500)}"
            return Setback(f"The agent changed nothing.{said}")
        tree.mark_finished(True)
        return None

    def _has_changed(self) -> bool:
        """Since its start, or since the commit that was rejected. Subtasks' work counts too."""
        handed_in = rejected = None
        for note in self.task.notes:
            if found := re.search(f"{HANDED_IN}([0-9a-f]+)", note.text):
                handed_in, rejected = found[1], None
            elif note.kind == "rejection":
                rejected = handed_in
        if rejected:
            others = [f"^{rejected}", f"^{HEADS}{self.plan.branch}"]
            return bool(self.plan.clone.count("--no-merges", HEADS + self.tree.branch, *others))
        return self.task.needs_last_check() or bool(self.tree.own_changes(self.plan.branch))

    def _check(self) -> Setback | None:
        self.hold.phase = "checking"
        problem = self.plan.check(self.tree, self.log, self.hold.goes_on)
        self.tree.recover()
        self.hold.require_task()
        return Setback(problem) if problem else None

    def _unheard(self) -> Setback | None:
        """Edits and notes cost no try, unless they never stop coming."""
        news = self.plan.book.run(GetNews(), self.hold.caller, with_news=True).news
        if not (unheard := [each for each in news if each.task == self.task.id and not each.minor]):
            return None
        self._retold += 1
        words = f"The task has changed meanwhile.\n{word_news(unheard, 'duebook show')}"
        return Setback(words, tries=int(self._retold > TRIES))

    def _judge(self) -> Setback | None:
        """None means that the task is complete, or in review."""
        if setback := self._check():
            return setback
        is_reviewed = self.hold.require_task()
        if setback := self._unheard() if is_reviewed else self._merge():
            return setback
        check = self.plan.choices.check
        note = self._shared(f"The check `{check}` passed. ") if check else "No check was run. "
        note += (
            f"{HANDED_IN}{self.tree.head()}." if is_reviewed else f"It is on {self.plan.branch}."
        )
        own = "" if self.task.summary == completion.HANDED_IN else self.task.summary
        summary = own or shorten(self._shared(self._summary), SUMMARY_LENGTH)
        ops = (AddNote(self.task.id, note), Complete(self.task.id, text=summary))
        outcome = self.hold.apply(*ops)
        if outcome.code == Code.CONFLICT:  # it was changed during the merge, which stands
            outcome = self.hold.apply(ops[1])
        if not outcome.ok:
            self.hold.may_come_back = False
            raise Interrupted(f"was not completed: {outcome.message}")
        self.is_handed_in = True
        result = "waits for your review" if is_reviewed else "is done, and merged"
        self._say(result + (f" ({self.launcher.spend})" if self.launcher.spend else ""))
        if is_reviewed or not self.tree.remove_if_merged(self.plan.branch):
            self.tree.mark_finished(False)
        return None

    def _merge(self, *, is_checked: bool = True) -> Setback | None:
        """The plan's branch only ever moves forward, to a commit on which the check has passed."""
        plan, tree = self.plan, self.tree
        self.hold.phase = "waiting to merge"
        while not plan.merging.acquire(timeout=POLL_SECONDS):
            if not self.hold.goes_on():
                self.hold.require_task()
        try:
            tip, checked = plan.clone.commit_of(plan.branch), tree.head()
            if conflicts := tree.merge(plan.branch):
                return Setback(f"It conflicts with other work, in {_files(conflicts)}.", tries=0)
            commit = tree.head()
            if (commit != checked or not is_checked) and (setback := self._check()):
                return Setback(f"It fails together with the work on {plan.branch}. {setback.text}")
            self.hold.require_task()
            if not self.task.done and (setback := self._unheard()):
                return setback
            plan.clone.move(plan.branch, commit, was=tip)
            return None
        finally:
            plan.merging.release()

    def _merge_approved(self) -> None:
        tree = self.tree
        setback = self._set_up()
        if conflicts := tree.status().conflicts:
            setback = Setback(f"It conflicts with other work, in {_files(conflicts)}.")
        if not setback:
            tree.commit(self._subject)
            setback = self._merge(is_checked=False)
        tree.mark_finished(False)
        if setback:
            self.hold.require_task()
            note = f"It was approved, and could not be merged. {self._shared(setback.text)}"
            if not (outcome := self.hold.apply(Reopen(self.task.id, note))).ok:
                raise Refusal(Code.CONFLICT, f"{note}\n{outcome.message}")
            self._say(f"was approved, and is open again: {setback.text.splitlines()[0]}")
        else:
            tree.remove_if_merged(self.plan.branch)
            self._say("was approved, and is merged")


def _files(paths: list[str]) -> str:
    return join_limited([quote(path, 200) for path in paths], 20)
