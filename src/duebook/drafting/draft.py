"""Drafting tasks from a conversation, by a model or by rules.

A door gets a conversation with `read_path` or `read_bytes`, perhaps one that
`recent_conversations` found, and hands it to `draft_tasks`. What goes wrong is a `Refusal`.
"""

from collections.abc import Callable

from msgspec import Struct

from duebook.common.text import join_limited
from duebook.drafting.conversation import Conversation, DraftedTask
from duebook.drafting.rules import draft_by_rules
from duebook.settings import Settings

NOTHING_FOUND = "Nothing to do was found in this conversation."


class Draft(Struct):
    tasks: list[DraftedTask]
    model: str | None
    """The model that drafted it and its host, or None for the rules."""
    warning: str | None


def draft_tasks(
    conversation: Conversation,
    settings: Settings | None = None,
    progress: Callable[[int, int], None] = lambda part, parts: None,
) -> Draft:
    """Draft tasks with the model that `settings` name, or else locally by rules.

    `progress(part, parts)` is called before each request to the model; it may raise to give up.
    """
    damaged = join_limited([str(line) for line in conversation.damaged_lines], 10)
    warning = f"Damaged lines were skipped: {damaged}." if damaged else None
    if not conversation.turns:
        return Draft([], None, warning or "The conversation is empty.")
    if settings is None or not settings.get("model_url"):
        return Draft(draft_by_rules(conversation), None, warning)
    from duebook.drafting.model import Model  # the HTTP client is slow to import

    model = Model(settings)
    return Draft(model.draft(conversation, progress), model.label, warning)
