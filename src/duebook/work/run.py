"""A run: starting a worker for each task that is ready, until none is."""

import signal
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from duebook.book.tasks.info import TaskInfo
from duebook.book.tasks.queries.work_plan import WorkPlan
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line
from duebook.git.clone import HEADS
from duebook.git.worktrees import Worktree
from duebook.work.display import Display
from duebook.work.plan import Plan
from duebook.work.worker import Worker

TICK_SECONDS = 0.5


class Run:
    def __init__(self, plan: Plan, limit: int) -> None:
        self.plan, self.limit = plan, limit
        self.started = 0
        self.has_failed = self.is_halted = self._is_over = False
        self._display = Display()
        self._active: list[Worker] = []
        self._set_aside: set[str] = set()
        """The uids of the tasks that this run has finished with."""
        self._wakes: SimpleQueue[Worker | None] = SimpleQueue()
        """Has each worker that has ended. Unlike an event, it is safe in a signal's handler."""

    def run(self) -> None:
        plan = self.plan
        with self._stopping_on_signals():
            self._launch = plan.launch()
            plan.check_start()
            if plan.is_stopping:
                return
            plan.choices.save(plan.clone.folder)
            plan.clone.clear_locks(HEADS + plan.branch)
            plan.clone.move(plan.branch, plan.start.commit, was=plan.start.tip)
            watcher = threading.Thread(target=self._watch_book, daemon=True)
            watcher.start()
            try:
                self._dispatch()
            finally:
                was_stopping, plan.is_stopping = plan.is_stopping, True
                while self._active:
                    self._wait()
                plan.is_stopping, self._is_over = was_stopping, True
                self._display.show([])

    @contextmanager
    def _stopping_on_signals(self) -> Generator[None]:
        def stop(*_: object) -> None:
            self.plan.is_stopping = True
            self._wakes.put(None)

        names = [
            name for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
        ]
        earlier = {signal.Signals[name]: signal.getsignal(signal.Signals[name]) for name in names}
        for number, handler in earlier.items():
            if (number.name, handler) != ("SIGHUP", signal.SIG_IGN):  # as under nohup
                signal.signal(number, stop)
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def _watch_book(self) -> None:
        while not self._is_over:
            with suppress(Refusal):
                for has_changed in self.plan.book.watch(TICK_SECONDS):
                    if self._is_over:
                        return
                    if has_changed:
                        self.plan.changes += 1
                        self._wakes.put(None)
            time.sleep(TICK_SECONDS)  # the database is away

    def _dispatch(self) -> None:
        while not self.plan.is_stopping:
            if self._has_room() and not self.is_halted:
                try:
                    self._start_workers(self.plan.read())
                except Refusal as refusal:
                    if not (self._active and refusal.code == Code.STORAGE):
                        raise
            if not self._active:
                return
            self._wait()

    def _has_room(self) -> bool:
        return sum(not worker.is_handed_in for worker in self._active) < self.plan.choices.agents

    def _wait(self) -> None:
        self._display.show(self._active)
        with suppress(Empty):
            worker = self._wakes.get(timeout=TICK_SECONDS)
            while True:
                if worker:
                    self._active.remove(worker)
                    self.has_failed |= worker.has_failed
                    self.is_halted |= bool(worker.halt or (worker.has_failed and worker.task.done))
                    if not worker.hold.may_come_back:
                        self._set_aside.add(worker.task.uid)
                worker = self._wakes.get_nowait()

    def _start_workers(self, found: WorkPlan) -> None:
        plan = self.plan
        busy = {worker.task.uid for worker in self._active}
        # What waited for approved work is ready in the book before that work is on the branch.
        is_merging = any(worker.task.done for worker in self._active) or (
            found.review and any(task.uid in busy for task in found.closed)
        )
        for task in found.closed:
            if task.uid not in busy and not self._tidy(task):
                if not is_merging:
                    self._start(task)
                return
        for task in [] if is_merging else found.tasks:
            if not self._has_room() or self.started >= self.limit:
                return
            agent = plan.agent_for(task)
            is_open_to_us = not (task.uid in busy | self._set_aside or task.id in found.unshown)
            is_paused = agent and self._active and time.time() < plan.paused_until.get(agent, 0)
            if task.state == "ready" and agent and is_open_to_us and not is_paused:
                if plan.is_held_up(found, task):
                    continue
                self.started += 1
                self._start(task)

    def _tidy(self, task: TaskInfo) -> bool:
        """Have done with a closed task's branch, unless it is approved and still to be merged."""
        plan, tree = self.plan, Worktree(self.plan.clone, task.uid)
        if plan.clone.has(HEADS + tree.branch):
            if plan.is_approved(task) and not tree.is_merged(plan.branch):
                return False
            tree.mark_finished(False)
            if not tree.remove_if_merged(plan.branch):
                self._display.say(f"{task.id} is closed. Its worktree is kept: {tree.folder}")
        plan.with_branches.discard(task.uid)
        return True

    def _start(self, task: TaskInfo) -> None:
        def say(text: str) -> None:
            self._display.say(f"{task.id} {text}")
            self._wakes.put(None)

        def work() -> None:
            try:
                worker.run()
            except Exception as error:
                worker.has_failed, worker.hold.may_come_back, self.is_halted = True, False, True
                say(f"stopped: duebook failed: {one_line(repr(error))}")
            finally:
                self._wakes.put(worker)

        worker = Worker(self.plan, task, self._launch, say)
        self.plan.with_branches.add(task.uid)
        self._active.append(worker)
        threading.Thread(target=work).start()
