"""The agenda's repeat editor and words, for a task."""

from typing import Any

from duebook.book.agenda.repeat_choices import GetRepeatChoices, RepeatChoices
from duebook.book.core.command import Command, needs
from duebook.book.core.transaction import Transaction
from duebook.common.caller import TODO_READ


class GetTaskRepeatChoices(Command[RepeatChoices]):
    """As `GetRepeatChoices` with no event, so that it needs no access to the agenda."""

    access = needs(TODO_READ)

    start: str | None = None
    """The date that the task's repeats are counted from."""
    recurrence: str | None = None
    repeat: dict[str, Any] | None = None
    language: str = "en"

    def apply(self, tx: Transaction) -> RepeatChoices:
        return GetRepeatChoices(
            start=self.start, recurrence=self.recurrence, repeat=self.repeat, language=self.language
        ).apply(tx)
