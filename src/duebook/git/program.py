"""The one function that starts git."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Timer
from typing import NamedTuple

from duebook.common.processes import Identity, end_processes

OUTPUT_LIMIT = 4 * 2**20
ERRORS_LIMIT = 2**14
"""Both in bytes."""
# Inside a git hook, these would lead to another repository.
OF_ONE_REPOSITORY = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
}
# With no terminal to ask on, git, ssh and Git Credential Manager would open a window instead.
NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}


class GitError(Exception):
    """Git could not answer, as when it lacks a commit."""


class GitMissingError(GitError):
    pass


class GitTooSlowError(GitError):
    pass


class Ran(NamedTuple):
    status: int
    output: bytes
    errors: str
    was_cut: bool
    """The output passed its limit, so git was ended."""

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace").strip()


def run_git(
    *arguments: str,
    seconds: float,
    folder: str | Path | None = None,
    stdin: bytes = b"",
    variables: Mapping[str, str] | None = None,
    most_bytes: int = OUTPUT_LIMIT,
    may_prompt: bool = False,
) -> Ran:
    """Run git in `folder`, whatever its exit status. After `seconds`, it is ended."""
    if seconds <= 0:
        raise GitTooSlowError
    inherited = {name: value for name, value in os.environ.items() if name not in OF_ONE_REPOSITORY}
    identity, is_late = Identity(), Event()
    inherited |= {identity.mark: "1", **({} if may_prompt else NO_PROMPTS)}
    # Files, because an ssh that outlives git to share its connection would hold a pipe open.
    with TemporaryFile() as given, TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                ["git", *(["-C", str(folder)] if folder else []), *arguments],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**inherited, **(variables or {})},
                start_new_session=not may_prompt,  # which takes the terminal away from ssh
            )
        except OSError as error:
            raise GitMissingError from error
        timer = Timer(seconds, lambda: (is_late.set(), end_processes(identity, process.pid)))
        timer.start()
        with process:
            try:
                output = process.stdout.read(most_bytes + 1) if process.stdout else b""
                if was_cut := len(output) > most_bytes:
                    process.kill()
                process.wait()
            except BaseException:
                end_processes(identity, process.pid)
                raise
            finally:
                timer.cancel()
                if is_late.is_set():
                    timer.join()  # git may be gone before its ssh is
        if is_late.is_set() and process.returncode:
            raise GitTooSlowError
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - ERRORS_LIMIT))
        said = errors.read().decode(errors="replace")
    return Ran(process.returncode, output[:most_bytes], said, was_cut)
