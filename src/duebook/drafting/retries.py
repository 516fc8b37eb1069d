"""What lets another try at a long conversation go on from where the last one stopped."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import Struct, field, json

from duebook.book.tasks.queries.filed_lately import FiledLately, FindFiledLately
from duebook.clients.files import write_atomically
from duebook.common.errors import Refusal
from duebook.drafting.answers import Answer
from duebook.drafting.conversation import Conversation, DraftItem
from duebook.drafting.reading import UNDECODABLE

KEPT_SECONDS = 14 * 24 * 3600
"""Longer than a weekly usage limit lasts."""


class Attempt(Struct):
    began: float = field(default_factory=time.time)
    answers: dict[str, Answer] = {}
    """By the digest of the text that was asked about, whoever answered and on whatever day."""


class Retries:
    """The answers so far for one conversation, which are kept in `home`."""

    def __init__(
        self, conversation: Conversation, home: Path, run: Callable[[FindFiledLately], FiledLately]
    ) -> None:
        self._path, self._run = home / "drafted-parts.json", run
        self._key = _digest([turn.text[:1000] for turn in conversation.turns[:5]])  # it may grow
        earlier = self._attempts().get(self._key)
        self._is_retry, self._attempt = earlier is not None, earlier or Attempt()

    def answer_to(self, text: str) -> Answer | None:
        return self._attempt.answers.get(_digest(text))

    def keep(self, text: str, answer: Answer) -> None:
        self._attempt.answers[_digest(text)] = answer
        self._write(self._attempts() | {self._key: self._attempt})

    def mark_filed(self, items: Sequence[DraftItem]) -> None:
        """Give the items that were filed from an earlier try their ids."""
        if self._is_retry and items:
            seconds = time.time() - self._attempt.began
            filed = self._run(FindFiledLately([item.text for item in items], seconds))
            for item in items:
                ids = filed.decisions if item.is_decision else filed.tasks
                item.filed = ids.get(item.text, "")

    def forget(self) -> None:
        """Erase this conversation's answers, and any that are too old."""
        self._write({key: each for key, each in self._attempts().items() if key != self._key})

    def _attempts(self) -> dict[str, Attempt]:
        with suppress(OSError, *UNDECODABLE):
            kept = json.decode(self._path.read_bytes(), type=dict[str, Attempt])
            oldest = time.time() - KEPT_SECONDS
            return {key: each for key, each in kept.items() if each.began > oldest}
        return {}

    def _write(self, attempts: dict[str, Attempt]) -> None:
        with suppress(OSError, Refusal):  # a full disk must not cost the draft
            if attempts:
                write_atomically(self._path, json.encode(attempts).decode())
            else:
                self._path.unlink(missing_ok=True)


def _digest(value: Any) -> str:
    return sha256(json.encode(value)).hexdigest()
