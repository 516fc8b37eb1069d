"""Starting one task's agents, within its minutes and their client's usage limit."""

import time
from collections.abc import Callable
from pathlib import Path

from msgspec import json, structs

from duebook.book.tasks.news.pending import GetNews
from duebook.book.tasks.work.context import GetContext
from duebook.clients.entries import Launch
from duebook.common.errors import Code, Refusal
from duebook.work.agents import Heard
from duebook.work.brief import brief
from duebook.work.hold import GRACE_SECONDS, Hold
from duebook.work.programs import POLL_SECONDS, Ending

FIRST_PAUSE, LONGEST_PAUSE, ALL_PAUSES = 60, 1800, 12 * 3600
"""In seconds, for a usage limit."""


class Launcher:
    def __init__(self, hold: Hold, launch: Launch, log: Path, say: Callable[[str], None]) -> None:
        self._hold, self._plan, self._agent = hold, hold.plan, hold.agent
        self._launch, self._log, self._say = launch, log, say
        self._heard: list[Heard] = []
        self._seconds_left, self._paused = hold.plan.choices.minutes * 60, 0.0

    @property
    def spend(self) -> str:
        dollars = sum(heard.dollars for heard in self._heard)
        tokens = sum(heard.tokens for heard in self._heard)
        return f"${dollars:.2f}" if dollars else f"{tokens:,} tokens" if tokens else ""

    def run(self, problem: str) -> tuple[Ending, Heard, Refusal | None]:
        """Waits out a usage limit, which costs neither a try nor the task's time."""
        while True:
            self._wait_out_pause()
            began = time.monotonic()
            ending, heard = self._start_agent(problem)
            self._hold.tree.recover()
            self._hold.require_task()
            failure = self._agent.failure(ending, heard)
            if failure and failure.code in (Code.CLIENT_SIGNED_OUT, Code.CLIENT_MISSING):
                raise failure
            if not (failure and failure.code == Code.CLIENT_OVER_LIMIT):
                self._seconds_left -= time.monotonic() - began
                return ending, heard, failure
            pause = min(max(FIRST_PAUSE, self._paused), LONGEST_PAUSE)
            if heard.resets_at and heard.resets_at > time.time():
                pause = heard.resets_at - time.time() + 1
            self._paused += pause
            if self._paused > ALL_PAUSES:
                raise failure
            self._plan.paused_until[self._agent] = until = time.time() + pause
            self._say(f"is paused by a usage limit, until {time.ctime(until)[11:16]}")

    def _wait_out_pause(self) -> None:
        while time.time() < self._plan.paused_until.get(self._agent, 0) and self._hold.goes_on():
            self._hold.phase = "paused by a usage limit"
            time.sleep(POLL_SECONDS)

    def _start_agent(self, problem: str) -> tuple[Ending, Heard]:
        book, hold, heard = self._plan.book, self._hold, Heard()
        book.run(GetNews(), hold.caller, with_news=True)  # the brief has all of it
        hold.require_task()
        context = book.run(GetContext(hold.task.id), hold.caller).context
        env = self._launch.env | {
            "DUEBOOK_TASK": hold.task.id,
            "DUEBOOK_CLAIM": json.encode(hold.claimant).decode(),
            "DUEBOOK_PROJECT": hold.project,
        }
        server, scratch = structs.replace(self._launch, env=env), self._plan.programs.folder
        command, variables = self._agent.start(server, hold.tree, scratch / hold.task.id)
        hold.phase = "working"
        self._heard.append(heard)

        def goes_on() -> bool:
            lingers = heard.ended_at and time.monotonic() > heard.ended_at + GRACE_SECONDS
            return hold.goes_on() and not lingers

        ending = self._plan.programs.run(
            command,
            hold.tree.folder,
            self._log,
            heading=f"{self._agent.title}, on {hold.task.id}",
            seconds=self._seconds_left,
            goes_on=goes_on,
            env=env | variables,
            stdin=brief(hold.task, context, self._agent, problem),
            on_line=lambda line: self._agent.hear(line, heard),
        )
        return ending, heard
