"""Reading a model's answers, and holding them to what the conversation says."""

import re
from contextlib import suppress
from datetime import datetime

from msgspec import Struct, json, structs

from duebook.common.dates import from_iso
from duebook.common.text import LONG_TEXT_LIMIT, one_line, paragraphs, search_key, shorten
from duebook.drafting.conversation import DraftItem
from duebook.drafting.reading import UNDECODABLE

ITEM_LIMIT = 1000
"""In one answer."""


class Proposed(Struct):
    """Where no schema binds it, a model leaves fields out or gives null."""

    text: str
    number: int | None = None
    quote: str | None = None
    description: str | None = None
    group: str | None = None
    due: str | None = None
    due_quote: str | None = None
    after: list[int] | None = None
    after_quote: str | None = None


class Answer(Struct):
    tasks: list[Proposed]
    decisions: list[Proposed] | None = None
    obsolete: list[int] | None = None


def read_answer(reply: str) -> Answer | None:
    """Models wrap their JSON in reasoning, code fences and polite remarks."""
    reply = reply if reply.startswith("{") else reply.rpartition("</think>")[2]
    with suppress(*UNDECODABLE):
        inner = reply[reply.find("{") : reply.rfind("}") + 1]
        answer = json.decode(inner, type=Answer, strict=False)
        if len(answer.tasks) + len(answer.decisions or ()) <= ITEM_LIMIT:
            return answer
    return None


def letters_and_digits(text: str) -> str:
    """Keep only letters and digits, since models change spacing, quotation marks and Markdown."""
    return re.sub(r"[\W_]+", "", search_key(text))


class Gathered:
    """The items of the answers so far. Numbers are never used twice, so waits outlive removals."""

    def __init__(self, transcript: str) -> None:
        self._said = letters_and_digits(transcript)
        self._items: dict[tuple[str, str, str], DraftItem] = {}
        self._count = 0

    def items(self) -> list[DraftItem]:
        return list(self._items.values())

    def add(self, answer: Answer) -> None:
        """The answer's numbers count on from `items()`, as its question listed them."""
        earlier = dict(enumerate(self._items.items(), 1))
        tasks = {place: item.number for place, (_, item) in earlier.items() if not item.is_decision}
        for place in earlier.keys() & set(answer.obsolete or ()):
            del self._items[earlier[place][0]]
        for place, proposed in enumerate(answer.tasks, len(earlier) + 1):
            if task := self._keep(self._task(proposed, tasks)):
                tasks[place if proposed.number is None else proposed.number] = task.number
        for proposed in answer.decisions or ():
            self._keep(structs.replace(self._item(proposed), kind="decision"))

    def _item(self, proposed: Proposed) -> DraftItem:
        quote = one_line(proposed.quote or "")
        return DraftItem(one_line(proposed.text), quote, found=self._is_said(quote))

    def _task(self, proposed: Proposed, tasks: dict[int, int]) -> DraftItem:
        """A date or a wait with no quote of its own rests on the task's. Unfounded, it is dropped.

        A task waits only for earlier ones, so there can be no loop.
        """
        task = self._item(proposed)
        task.group = one_line(proposed.group or "")
        details = shorten(proposed.description or "", LONG_TEXT_LIMIT // 8)
        task.description = paragraphs(details, "description")
        due = _due(proposed.due or "")
        if due and self._is_said(quote := one_line(proposed.due_quote or task.quote)):
            task.due, task.due_quote = due, quote
        after = sorted({tasks[number] for number in proposed.after or () if number in tasks})
        if after and self._is_said(quote := one_line(proposed.after_quote or task.quote)):
            task.after, task.after_quote = after, quote
        return task

    def _keep(self, item: DraftItem) -> DraftItem | None:
        """What is said again stays as it was, unless its first quote was not found."""
        words = " ".join(search_key(item.text).split()).rstrip(".。")
        if not words:
            return None
        key = (item.kind, letters_and_digits(item.group), words)
        known = self._items.get(key)
        if not (known and known.found):
            self._count += 1
            item.number = self._count
            self._items[key] = item
        return self._items[key]

    def _is_said(self, quote: str) -> bool:
        """A quote may leave words out, if it shows where."""
        pieces = [letters_and_digits(each) for each in re.split(r"\.{3}|…", quote, maxsplit=5)]
        return any(pieces) and all(piece in self._said for piece in pieces)


def _due(text: str) -> str:
    try:
        moment = from_iso(text.strip().replace(" ", "T"))
    except ValueError:
        return ""
    return moment.isoformat("T", "minutes") if isinstance(moment, datetime) else str(moment)
