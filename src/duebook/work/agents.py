"""What a run needs of an agent, be it any command or one of the clients."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

from duebook.clients.entries import Launch
from duebook.clients.headless import HEADLESS, Event, json_events
from duebook.common.errors import Code, Refusal
from duebook.common.processes import run_program
from duebook.common.text import join_limited, quote
from duebook.git.worktrees import Worktree
from duebook.work.choices import Choices
from duebook.work.programs import Ending

PROBE_SECONDS = 60
TRY_LATER = 75
"""The exit status by which a command says that it is over a usage limit, as in sysexits.h."""
SAYS_LIMIT = re.compile(r"(hit|reached) your \w* ?limit|usage limit (reached|exceeded)", re.I)

Start = tuple[list[str] | str, dict[str, str]]
"""A command, and the variables that it needs."""


@dataclass
class Heard:
    """What one run of an agent has said so far."""

    ended_at: float | None = None
    """When it had finished, or could go no further."""
    words: str = ""
    denials: list[str] = field(default_factory=list[str])
    dollars: float = 0
    tokens: int = 0
    resets_at: float | None = None
    is_held_back: bool = False
    """It is waiting out a usage limit by itself."""
    events: deque[str] = field(default_factory=lambda: deque(maxlen=5))
    others: deque[str] = field(default_factory=lambda: deque(maxlen=40))
    """The last lines that are events, and the last that are not."""
    calls: dict[str, str] = field(default_factory=dict[str, str])

    def end(self) -> None:
        self.ended_at = time.monotonic()


class Agent:
    """Any program, through the shell."""

    title = "duebook work"
    has_tools = False

    def __init__(self, choices: Choices) -> None:
        self.choices = choices

    def permissions(self) -> str:
        return f"{self.choices.command}\nIt has all your rights: nothing confines it."

    def rules(self) -> str:
        """What its brief says of its permissions."""
        return ""

    def check_ready(self) -> None:
        """Refuse, without asking a model anything, a client that is missing or signed out."""
        name = re.match(r"\s*([\w/][\w./-]*)(\s+[^\s(]|\s*$)", self.choices.command)
        # A relative path is the worktree's, and may be made by the set-up command.
        if os.name != "posix" or not name or name[1].find("/") > 0:
            return
        if run_program(f"command -v {name[1]}", seconds=PROBE_SECONDS).returncode:
            message = f"The command's program, {name[1]}, was not found. Check its name."
            raise Refusal(Code.CLIENT_MISSING, message)

    def start(self, server: Launch, tree: Worktree, scratch: Path) -> Start:
        return self.choices.command, {}

    def hear(self, line: str, heard: Heard) -> None:
        """Take in a line of its output."""

    def summary(self, ending: Ending, heard: Heard) -> str:
        return ending.tail.rpartition("\n")[2]

    def failure(self, ending: Ending, heard: Heard) -> Refusal | None:
        if ending.status == TRY_LATER or SAYS_LIMIT.search(self.summary(ending, heard)):
            return Refusal(Code.CLIENT_OVER_LIMIT, "The command is over its usage limit.")
        if ending.status != 0:
            return Refusal(Code.CLIENT_FAILED, f"The command {ending.cause}.")
        return None


class Client(Agent):
    key = ""
    has_tools = True
    RULES = "Commands run in a sandbox, with no network."
    SANDBOX: ClassVar[dict[str, str]] = {}
    """The programs that its sandbox needs on Linux, and their packages."""

    def __init__(self, choices: Choices) -> None:
        super().__init__(choices)
        self.client = HEADLESS[self.key]
        self.title, self.program = self.client.title, self.client.program()
        self.model = choices.models.get(self.key, "")

    def _command(self, *arguments: str) -> list[str]:
        return [self.program, *arguments, *([f"--model={self.model}"] if self.model else [])]

    def _probe(self, *arguments: str, **env: str) -> subprocess.CompletedProcess[bytes]:
        with TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            try:
                variables = {**os.environ, "PWD": empty, **env}
                command = [self.program, *arguments]
                return run_program(command, seconds=PROBE_SECONDS, cwd=empty, env=variables)
            except subprocess.TimeoutExpired:
                raise self.client.silent(PROBE_SECONDS, "Check that it works by itself.") from None
            except OSError as error:
                raise self.client.failed(str(error)) from None

    def _refuse_if_unready(self, *arguments: str, **env: str) -> None:
        """Given nothing to do, a client looks at its login and its sandbox, and asks no model."""
        ran = self._probe(*arguments, **env)
        found = self._refusal(ran.returncode, "", ran.stderr.decode(errors="replace"))
        if found and found.code in (Code.CLIENT_SIGNED_OUT, Code.CLIENT_MISSING):
            raise found

    def _refusal(self, status: int, stdout: str, stderr: str) -> Refusal | None:
        if status and "sandbox required but unavailable" in stderr:
            return self._no_sandbox()
        return self.client.failure(status, stdout, stderr)

    def _has_sandbox(self) -> bool:
        return sys.platform != "linux" or all(map(shutil.which, self.SANDBOX))

    def _no_sandbox(self) -> Refusal:
        needs = " and ".join(self.SANDBOX.values())
        message = f"{self.title} is run only in its sandbox, which on Linux needs {needs}."
        return Refusal(Code.CLIENT_MISSING, f"{message} Install that, or choose another client.")

    def rules(self) -> str:
        commands = join_limited([quote(each) for each in self.choices.allowed_commands()])
        return self.RULES.format(commands=commands)

    def permissions(self) -> str:
        return f"{self.title} edits only the worktree. {self.rules()}"

    def hear(self, line: str, heard: Heard) -> None:
        event = next(json_events(line), None)
        (heard.events if event else heard.others).append(line)
        if event:
            with suppress(LookupError, TypeError, AttributeError, ValueError):  # of another form
                self._read(event, heard)

    def _read(self, event: Event, heard: Heard) -> None:
        raise NotImplementedError

    def summary(self, ending: Ending, heard: Heard) -> str:
        return heard.words

    def failure(self, ending: Ending, heard: Heard) -> Refusal | None:
        """A client that had finished, and only lingered, has not failed."""
        if heard.is_held_back:
            return Refusal(Code.CLIENT_OVER_LIMIT, f"{self.title} is over its usage limit.")
        found = self._refusal(ending.status or 0, "\n".join(heard.events), "\n".join(heard.others))
        if found is None and heard.ended_at is None:
            return Refusal(
                Code.CLIENT_FAILED, f"{self.title} {ending.cause}, and had not finished."
            )
        return found
