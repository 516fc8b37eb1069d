"""Drafting by a model behind an OpenAI-compatible endpoint."""

import re
import time
from collections.abc import Callable
from typing import Any

import httpx2
from msgspec import Struct, json

from duebook.common.errors import Code, Refusal
from duebook.common.loopback import is_loopback
from duebook.common.text import one_line, quote
from duebook.drafting.prompt import Question
from duebook.drafting.reading import UNDECODABLE
from duebook.settings import Settings

REPLY_LIMIT = 4 * 10**6
PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 529)
PAUSES = (1, 3, 8)
"""Seconds before each new try, where the server names none."""
LONGEST_PAUSE = 30


class Message(Struct):
    content: str | None = None


class Choice(Struct):
    message: Message
    finish_reason: str | None = None


class Completion(Struct):
    choices: list[Choice]


class Endpoint:
    def __init__(self, settings: Settings, seconds: int, part_bytes: int) -> None:
        self.name, self.seconds, self.part_bytes = settings.get("model"), seconds, part_bytes
        self.key = (settings.get("model_key") or "").strip()
        if not re.fullmatch(r"[!-~]*", self.key):
            raise Refusal(Code.BAD_SETTING, "DUEBOOK_MODEL_KEY has a space or a stray character.")
        self.url = _completions_url(settings.get("model_url") or "")
        self.label = f"{one_line(self.name or 'the model')} at {self.url.netloc.decode()}"

    def ask(self, question: Question, waiting: Callable[[], None]) -> str:
        messages = [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.text},
        ]
        required = {"messages": messages, **({"model": self.name} if self.name else {})}
        # No `max_tokens`: a thinking model may spend any number before it answers.
        schema = {"name": "plan", "strict": True, "schema": question.schema}
        response_format = {"type": "json_schema", "json_schema": schema}
        options = {"temperature": 0, "response_format": response_format}
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        # A proxy must not be handed a conversation that was meant to stay on this machine.
        is_remote = not is_loopback(self.url.host)
        with httpx2.Client(headers=headers, timeout=self.seconds, trust_env=is_remote) as client:
            response, body = self._post_patiently(client, required | options, waiting)
            if response.status_code in (400, 422):  # not every server takes every option
                response, body = self._post_patiently(client, required, waiting)
        if not response.is_success:
            raise self._refused(response.status_code, body)
        try:
            choice = json.decode(body, type=Completion).choices[0]
        except (*UNDECODABLE, IndexError):
            return ""
        if choice.finish_reason == "length":
            raise self._failed("cut its reply off. Lower DUEBOOK_MODEL_PART")
        return choice.message.content or ""

    def _post_patiently(
        self, client: httpx2.Client, request: Any, waiting: Callable[[], None]
    ) -> tuple[httpx2.Response, bytes]:
        for usual_pause in PAUSES:
            response, body = self._post(client, request)
            asked = response.headers.get("retry-after", "")
            pause = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else usual_pause
            if response.status_code not in PASSING_STATUSES or pause > LONGEST_PAUSE:
                return response, body
            time.sleep(pause)
            waiting()
        return self._post(client, request)

    def _post(self, client: httpx2.Client, request: Any) -> tuple[httpx2.Response, bytes]:
        deadline, body = time.monotonic() + self.seconds, bytearray()
        too_slow = f"did not answer in {self.seconds} s. Raise DUEBOOK_MODEL_TIMEOUT"
        try:
            with client.stream("POST", self.url, json=request) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > REPLY_LIMIT:
                        raise self._failed("sent more than 4 MB. Check DUEBOOK_MODEL_URL")
                    if time.monotonic() > deadline:
                        raise self._failed(too_slow)
        except httpx2.TimeoutException:
            raise self._failed(too_slow) from None
        except httpx2.ConnectError as error:
            advice = "Start it, or check DUEBOOK_MODEL_URL"
            raise self._failed(f"could not be reached: {quote(error)}. {advice}") from None
        except httpx2.HTTPError as error:
            raise self._failed(f"cut its reply off: {quote(error)}. Try again") from None
        return response, bytes(body)

    def _refused(self, status: int, body: bytes) -> Refusal:
        if status in (401, 403):
            return self._failed(f"refused the key ({status}). Check DUEBOOK_MODEL_KEY")
        if status == 429:
            return self._failed("is over its rate limit or quota (429). Try again later")
        words = body.decode(errors="replace")
        words = quote(words.replace(self.key, "…") if self.key else words, 200)
        advice = "Try again later" if status >= 500 else "Check DUEBOOK_MODEL and its URL"
        return self._failed(f"answered {status}: {words}. {advice}")

    def _failed(self, problem: str) -> Refusal:
        return Refusal(Code.MODEL_FAILED, f"{self.label} {problem}.")


def _completions_url(given: str) -> httpx2.URL:
    """The endpoint, from a server's address, its base URL, or the endpoint itself."""
    try:
        url = httpx2.URL(given.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise Refusal(
            Code.BAD_SETTING,
            "DUEBOOK_MODEL_URL is an address such as http://localhost:11434/v1.",
        )
    base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return url.copy_with(path=f"{base}/chat/completions")
