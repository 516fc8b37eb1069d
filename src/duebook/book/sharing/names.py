"""The names of this book's person and machine in one shared project."""

from duebook.book.core.transaction import Transaction
from duebook.book.transfer.names import PERSON_LENGTH, Identity, Naming
from duebook.common.caller import OWNER
from duebook.common.text import one_line, shorten

__all__ = ["Identity", "Names"]


class Names(Naming):
    """The branch keeps a name that the person has since changed, so the book remembers them all."""

    def __init__(self, tx: Transaction, project_id: int | None, identity: Identity) -> None:
        rows = tx.db.rows("SELECT name FROM own_names WHERE project_id = ?", project_id or 0)
        former = [name for (name,) in rows]
        agents = "SELECT DISTINCT client FROM sessions WHERE who = ? AND lease IS NOT NULL"
        super().__init__(identity.name, [client for (client,) in tx.db.rows(agents, OWNER)], former)
        self.machine = shorten(one_line(identity.machine), PERSON_LENGTH)
        if tx.writes and self.name not in former:
            tx.db.run("INSERT INTO own_names VALUES (?, ?)", project_id or 0, self.name)
