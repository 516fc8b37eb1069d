"""What comes with a claim, in the command line's words."""

from duebook.book.tasks.work.context import Context
from duebook.book.tasks.work.context_words import context_lines


def claim_context(context: Context | None) -> list[str]:
    return context_lines(context, "`duebook decisions`", "`duebook show`")
