"""Drafting tasks from a conversation, by a model or by rules.

A door gets a conversation with `read_path` or `read_bytes`, perhaps one that
`recent_conversations` found, and hands it to `draft_tasks`. What goes wrong is a `Refusal`.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from hashlib import sha256
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct, json

from duebook.clients.files import write_atomically
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited
from duebook.drafting.answers import Answer, Gathered, read_answer
from duebook.drafting.conversation import Conversation, DraftItem
from duebook.drafting.legibility import is_legible
from duebook.drafting.prompt import Question, question, split, transcript
from duebook.drafting.reading import UNDECODABLE
from duebook.drafting.rules import draft_by_rules

NOTHING_FOUND = "Nothing to do was found in this conversation."

Progress = Callable[[int, int], None]
"""Called with a part's number and the count of parts, again and again. It may raise to give up."""


class Model(Protocol):
    label: str
    part_bytes: int

    def ask(self, question: Question, waiting: Callable[[], None]) -> str:
        """The text of the reply. `waiting` is called now and then."""
        ...


class Unfinished(Struct):
    """The refusal that stopped a draft after its first `done` parts."""

    done: int
    parts: int
    code: Code
    message: str
    details: dict[str, Any]


class Draft(Struct):
    tasks: list[DraftItem] = []
    decisions: list[DraftItem] = []
    model: str | None = None
    """The client, or the model and its host. None for the rules."""
    warning: str | None = None
    needs_model: bool = False
    """The rules could read no more of the text than its to-do lists."""
    unfinished: Unfinished | None = None

    def plan(self) -> dict[str, Any]:
        """The arguments that file the items whose quotes were found."""
        return plan_of([item for item in (*self.tasks, *self.decisions) if item.found])


def plan_of(items: Sequence[DraftItem]) -> dict[str, Any]:
    """The `tasks` and `decisions` of `backlog_add`. Waits for tasks that are left out go too."""
    tasks = [item for item in items if not item.is_decision]
    places = {task.number: f"#{place}" for place, task in enumerate(tasks, 1)}
    return {
        "tasks": [
            {
                "text": task.text,
                "group": task.group,
                "description": task.description,
                "due": task.due or None,
                "after": [places[number] for number in task.after if number in places],
            }
            for task in tasks
        ],
        "decisions": [item.text for item in items if item.is_decision],
    }


def draft_tasks(
    conversation: Conversation,
    model: Model | None = None,
    progress: Progress = lambda part, parts: None,
    *,
    zone: tzinfo | None = None,
    home: Path | None = None,
) -> Draft:
    """Draft with `model`, or else locally by rules.

    When a later part fails, the answers so far are kept in `home` for the next try.
    """
    damaged = join_limited([str(line) for line in conversation.damaged_lines], 10)
    draft = Draft(warning=f"Damaged lines were skipped: {damaged}." if damaged else None)
    if not conversation.turns:
        return Draft(warning=draft.warning or "The conversation is empty.")
    if model:
        draft.model = model.label
        items, draft.unfinished = _ask_in_parts(conversation, model, progress, zone, home)
    else:
        draft.needs_model = not is_legible(conversation)
        items = draft_by_rules(conversation, lists_only=draft.needs_model)
    draft.tasks = [item for item in items if not item.is_decision]
    draft.decisions = [item for item in items if item.is_decision]
    places = {task.number: place for place, task in enumerate(draft.tasks, 1)}
    for place, item in enumerate((*draft.tasks, *draft.decisions), 1):
        item.number, item.after = place, [places[each] for each in item.after if each in places]
    return draft


def _ask_in_parts(
    conversation: Conversation,
    model: Model,
    progress: Progress,
    zone: tzinfo | None,
    home: Path | None,
) -> tuple[list[DraftItem], Unfinished | None]:
    text = transcript(conversation)
    parts, gathered = list(split(text, model.part_bytes)), Gathered(text)
    day = (conversation.ended or datetime.now(zone)).astimezone(zone).date()
    kept = home / "drafted-parts.json" if home and len(parts) > 1 else None
    earlier_try = _kept_answers(kept)
    answers: dict[str, Answer] = {}
    for number, part in enumerate(parts, 1):
        asked = question(part, gathered.items(), day)
        key = sha256(json.encode([model.label, number, asked])).hexdigest()
        try:
            answers[key] = earlier_try.get(key) or _ask(model, asked, progress, number, len(parts))
        except Refusal as refusal:
            if number == 1:
                raise
            if kept:
                with suppress(Refusal):  # a full disk must not cost the draft
                    write_atomically(kept, json.encode(answers).decode())
            failure = (refusal.code, str(refusal), refusal.details)
            return gathered.items(), Unfinished(number - 1, len(parts), *failure)
        gathered.add(answers[key])
    if kept and earlier_try.keys() & answers.keys():
        kept.unlink(missing_ok=True)
    return gathered.items(), None


def _ask(model: Model, asked: Question, progress: Progress, part: int, parts: int) -> Answer:
    progress(part, parts)
    if answer := read_answer(model.ask(asked, lambda: progress(part, parts))):
        return answer
    raise Refusal(
        Code.MODEL_FAILED,
        f"{model.label} gave a reply that is not a plan. Try again, or another model.",
    )


def _kept_answers(path: Path | None) -> dict[str, Answer]:
    with suppress(OSError, *UNDECODABLE):
        return json.decode(path.read_bytes(), type=dict[str, Answer]) if path else {}
    return {}
