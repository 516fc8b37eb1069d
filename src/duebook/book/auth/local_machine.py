"""Access to what only the owner may use: this machine's conversations, and the model."""

from pathlib import Path

from duebook.book.auth.access import require
from duebook.book.core.command import Command, Result
from duebook.book.core.transaction import Transaction
from duebook.common.caller import TODO_WRITE, Caller
from duebook.common.errors import Code, Refusal
from duebook.common.repository import host_name


class Checkout(Result):
    folder: Path | None
    """None if the project is not checked out on this machine."""


class GetCheckout(Command[Checkout]):
    """Where to look for a project's conversations. Outside any project, the working folder."""

    def apply(self, tx: Transaction) -> Checkout:
        if tx.visible.project is None:
            return Checkout(Path.cwd())
        host, _, folder = (tx.visible.project.folder or "").partition(":")
        return Checkout(Path(folder) if folder and host == host_name() else None)


def may_draft_with_model(caller: Caller) -> bool:
    """Whether the caller may use the model. One who may not add tasks at all is refused."""
    require(caller, TODO_WRITE)
    return caller.grant is None


def require_owner_to_draft(caller: Caller) -> None:
    """A client runs on this machine, and like the model it spends the owner's account."""
    if not may_draft_with_model(caller):
        raise Refusal(Code.SCOPE_DENIED, "Only the owner may draft with a model. Use the rules.")
