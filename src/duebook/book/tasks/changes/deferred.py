"""Collecting what many operations write, since one large save is far cheaper than many small."""

from collections.abc import Sequence

from duebook.book.core.records import Note, Pair, Record, Task
from duebook.book.core.transaction import Transaction


class Deferred(Transaction):
    """A transaction's other face, which keeps tasks and notes back until `flush`.

    Until then a read gives the old rows, so each task may be changed only once. It is given no
    task whose change may reach others, such as one that has subtasks.
    """

    __slots__ = ("_pending", "_real", "kept_back")

    def __init__(self, tx: Transaction) -> None:
        self.__dict__ = tx.__dict__
        self._real = tx
        self._pending: dict[tuple[str, type[Record]], list[Pair]] = {}
        self.kept_back: list[Record] = []
        """Each record as it is to be, in the order of the saves."""

    def save(self, action: str, pairs: Sequence[Pair]) -> None:
        for old, new in pairs:
            if isinstance(new, Task | Note):
                self._pending.setdefault((action, type(new)), []).append((old, new))
                self.kept_back.append(new)
            else:
                self._real.save(action, [(old, new)])

    def flush(self) -> list[Pair]:
        """Gives the changes to tasks."""
        of_tasks: list[Pair] = []
        for (action, kind), pairs in self._pending.items():
            self._real.save(action, pairs)
            if kind is Task:
                of_tasks += pairs
        self._pending.clear()
        return of_tasks
