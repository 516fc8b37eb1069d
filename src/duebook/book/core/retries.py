"""Answering a repeated `request_id` with the first answer, and writing nothing."""

from collections.abc import Callable
from typing import Any, get_type_hints

from msgspec import json

from duebook.book.core.command import Command, Result, T
from duebook.book.core.records import Revision
from duebook.book.core.tables import to_json
from duebook.book.core.transaction import Transaction


def apply_once(
    command: Command[T], tx: Transaction, apply: Callable[[Command[T], Transaction], T]
) -> T:
    request_id = command.retry_id()
    if not request_id:
        return apply(command, tx)
    key = _digest([tx.caller.who, tx.visible.project_id, type(command).__name__, request_id])
    rows = tx.db.rows("SELECT digest, answer FROM requests WHERE key = ?", key)
    if not rows:
        result = apply(command, tx)
        tx.db.run("INSERT INTO requests VALUES (?, ?, ?)", key, _digest(command), to_json(result))
        return result
    ((first_digest, answer),) = rows
    kind: type[Result] = get_type_hints(command.apply)["return"]
    first: Any = json.decode(answer, type=kind)
    first.request_id_reused = _digest(command) != first_digest
    revision = tx.get(Revision, first.revision)
    if revision and revision.undone_by:
        first.undone_by = revision.undone_by
        first.notice = (
            "An earlier call with this request_id was filed and then undone, in revision "
            f"{revision.undone_by}, so what it filed is not in the book. "
            "To file it again, use a new request_id."
        )
    return first


def _digest(value: object) -> str:
    from hashlib import sha256  # slow to import, and few calls need it

    return sha256(json.encode(value)).hexdigest()[:32]
