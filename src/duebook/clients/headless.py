"""The clients that run with nobody at them: finding their programs, and why a run failed."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from msgspec import Struct

from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, quote

Event = dict[str, Any]

# Most clients give only prose, with their service's status code somewhere in it.
SIGNED_OUT = re.compile(
    r"no_credential|\b401\b|unauthori[sz]ed|not logged in|/login|auth method"
    r"|(invalid|missing).{0,12}api.?key|api.?key (is )?(not valid|missing|invalid)",
    re.I,
)
OVER_LIMIT = re.compile(r"\b429\b|(usage|rate).limit|quota|credit balance", re.I)


class Headless(Struct, frozen=True, kw_only=True):
    title: str
    command: str
    package: str
    """Its name on npm."""
    sign_in: str
    """The command that signs it in."""
    service: str
    """Whom it sends text to."""
    statuses: dict[int, Code] = {}
    """The exit statuses that name a cause."""

    def is_installed(self) -> bool:
        return shutil.which(self.command) is not None

    def program(self) -> str:
        """The path of its program."""
        if found := shutil.which(self.command):
            return found
        raise self._refusal(
            Code.CLIENT_MISSING,
            f"is not installed: {self.command} is not on the PATH. "
            f"Install it (npm install -g {self.package}), or choose another client.",
        )

    def failure(self, status: int, stdout: str, stderr: str) -> Refusal | None:
        """Why a run with JSON output failed, or None if it did not.

        Only errors are read: the model's own words may well speak of a 401 or of a quota.
        """
        errors = list(_errors(stdout))
        if status == 0 and not errors:
            return None
        said = " ".join(errors) or _last_error(stderr) or f"exit status {status}"
        code = self.statuses.get(status)
        if code == Code.CLIENT_OVER_LIMIT or (not code and OVER_LIMIT.search(said)):
            return self._refusal(
                Code.CLIENT_OVER_LIMIT,
                f"is over its usage limit: {quote(said, 200)}. "
                "Wait until that is reset, or choose another client.",
            )
        if code == Code.CLIENT_SIGNED_OUT or SIGNED_OUT.search(said):
            return self.signed_out()
        return self.failed(said)

    def failed(self, said: str) -> Refusal:
        return self._refusal(
            Code.CLIENT_FAILED,
            f"failed: {quote(said, 300)}. Check that {self.command} works by itself.",
        )

    def signed_out(self) -> Refusal:
        return self._refusal(Code.CLIENT_SIGNED_OUT, f"is signed out. Sign in with: {self.sign_in}")

    def silent(self, seconds: float, advice: str) -> Refusal:
        return self._refusal(Code.CLIENT_SILENT, f"gave no answer in {seconds:g} s. {advice}")

    def _refusal(self, code: Code, problem: str) -> Refusal:
        return Refusal(code, f"{self.title} {problem}", name=self.title, command=self.sign_in)


HEADLESS = {
    "claude-code": Headless(
        title="Claude Code",
        command="claude",
        package="@anthropic-ai/claude-code",
        sign_in="claude auth login",
        service="Anthropic",
    ),
    "codex": Headless(
        title="Codex",
        command="codex",
        package="@openai/codex",
        sign_in="codex login",
        service="OpenAI",
    ),
    "gemini": Headless(
        title="Gemini CLI",
        command="gemini",
        package="@google/gemini-cli",
        sign_in="gemini",
        service="Google",
        statuses={41: Code.CLIENT_SIGNED_OUT, 173: Code.CLIENT_OVER_LIMIT},
    ),
    "opencode": Headless(
        title="opencode",
        command="opencode",
        package="opencode-ai",
        sign_in="opencode auth login",
        service="",  # the provider of whichever model is chosen
    ),
}


def installed_clients() -> list[str]:
    return [key for key, client in HEADLESS.items() if client.is_installed()]


def json_events(output: str) -> Iterator[Event]:
    """The JSON objects that begin a line of `output`, whether on one line or indented."""
    decode = json.JSONDecoder().raw_decode
    for start in re.finditer(r"^\{", output, re.M):
        with suppress(ValueError, RecursionError):
            yield decode(output, start.start())[0]


def _errors(stdout: str) -> Iterator[str]:
    """What the events that end a run say went wrong."""
    for event in json_events(stdout):
        if event.get("is_error"):  # Claude Code
            said = _words([event.get(key) for key in ("result", "errors", "api_error")])
            yield said or _words(event.get("subtype"))
        elif event.get("error") and event.get("type") in (None, "error", "result", "turn.failed"):
            yield _words(event["error"])


def _last_error(stderr: str) -> str:
    return " ".join(_errors(stderr)) or one_line(stderr[-300:])


def _words(error: Any) -> str:
    """An error's message and status, without the headers and bodies that come with them."""
    if isinstance(error, dict):
        fields = cast("Event", error)
        error = [fields.get(key) for key in ("name", "message", "data", "statusCode", "code")]
    if isinstance(error, list):
        return " ".join(filter(None, map(_words, cast("list[Any]", error))))
    return "" if error is None else one_line(str(error))
