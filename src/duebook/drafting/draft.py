"""Drafting tasks from a conversation, by a model or by rules.

A door gets a conversation with `read_path` or `read_bytes`, perhaps one that
`recent_conversations` found, and hands it to `draft_tasks`. What goes wrong is a `Refusal`.
"""

from collections.abc import Callable, Sequence
from datetime import datetime, tzinfo
from typing import Any, Protocol

from msgspec import Struct

from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited
from duebook.drafting.answers import Answer, Gathered, read_answer
from duebook.drafting.conversation import Conversation, DraftItem
from duebook.drafting.legibility import is_legible
from duebook.drafting.prompt import Question, question, split, transcript
from duebook.drafting.retries import Retries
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

    @property
    def items(self) -> list[DraftItem]:
        return [*self.tasks, *self.decisions]

    @property
    def is_whole(self) -> bool:
        return not (self.needs_model or self.unfinished)

    def plan(self) -> dict[str, Any]:
        """The arguments that file the items whose quotes were found, and that are not filed yet."""
        return self.plan_of([item for item in self.items if item.starts_ticked])

    def plan_of(self, items: Sequence[DraftItem]) -> dict[str, Any]:
        """The `tasks` and `decisions` of `backlog_add`. Waits for tasks left unfiled go too."""
        tasks = [item for item in items if not item.is_decision]
        places = {task.number: task.filed for task in self.tasks if task.filed}
        places |= {task.number: f"#{place}" for place, task in enumerate(tasks, 1)}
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
    retries: Retries | None = None,
) -> Draft:
    """Draft with `model`, or else locally by rules."""
    damaged = join_limited([str(line) for line in conversation.damaged_lines], 10)
    draft = Draft(warning=f"Damaged lines were skipped: {damaged}." if damaged else None)
    if not conversation.turns:
        return Draft(warning=draft.warning or "The conversation is empty.")
    if model:
        draft.model = model.label
        items, draft.unfinished = _ask_in_parts(conversation, model, progress, zone, retries)
    else:
        draft.needs_model = not is_legible(conversation)
        items = draft_by_rules(conversation, lists_only=draft.needs_model)
    draft.tasks = [item for item in items if not item.is_decision]
    draft.decisions = [item for item in items if item.is_decision]
    places = {task.number: place for place, task in enumerate(draft.tasks, 1)}
    for place, item in enumerate(draft.items, 1):
        item.number, item.after = place, [places[each] for each in item.after if each in places]
    if retries:
        retries.mark_filed(items)
        # While a part is in the book, the answers stay: new ones would word its tasks differently.
        if model and draft.is_whole and not any(item.filed for item in items):
            retries.forget()
    return draft


def _ask_in_parts(
    conversation: Conversation,
    model: Model,
    progress: Progress,
    zone: tzinfo | None,
    retries: Retries | None,
) -> tuple[list[DraftItem], Unfinished | None]:
    text = transcript(conversation)
    parts, gathered = list(split(text, model.part_bytes)), Gathered(text)
    day = (conversation.ended or datetime.now(zone)).astimezone(zone).date()
    for number, part in enumerate(parts, 1):
        asked = question(part, gathered.items(), day)
        try:
            kept = retries.answer_to(asked.text) if retries else None
            answer = kept or _ask(model, asked, progress, number, len(parts))
        except Refusal as refusal:
            if number == 1:
                raise
            failure = (refusal.code, str(refusal), refusal.details)
            return gathered.items(), Unfinished(number - 1, len(parts), *failure)
        if retries and not kept and number < len(parts):
            retries.keep(asked.text, answer)
        gathered.add(answer)
    return gathered.items(), None


def _ask(model: Model, asked: Question, progress: Progress, part: int, parts: int) -> Answer:
    progress(part, parts)
    if answer := read_answer(model.ask(asked, lambda: progress(part, parts))):
        return answer
    raise Refusal(
        Code.MODEL_FAILED,
        f"{model.label} gave a reply that is not a plan. Try again, or another model.",
    )
