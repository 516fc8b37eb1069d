"""A write whose slow part is done first, in a read that holds up no other writer."""

from duebook.book.core.command import T, Write
from duebook.book.core.transaction import Transaction


class PlannedWrite(Write[T]):
    def plan(self, tx: Transaction) -> None:
        """Work out, and keep on the command, what `apply` will need. It may refuse.

        Others may write before `apply` runs, so that must check whatever depends on the book.
        """
