"""Answering a repeated `request_id` with the first answer, and writing nothing."""

from collections.abc import Callable
from typing import Any, cast, get_type_hints

from msgspec import convert, json, structs, to_builtins

from duebook.book.core.command import Command, Notice, T
from duebook.book.core.records import Revision
from duebook.book.core.tables import to_json
from duebook.book.core.transaction import Transaction

KEPT_MILLISECONDS = 30 * 24 * 3600 * 1000


def arguments_digest(command: Command[Any]) -> str:
    """Of a command that has a `request_id`. It can be slow, so take it before the write lock.

    Empty fields are left out, so that one which a release adds changes no digest.
    """
    if not command.retry_id():
        return ""
    # What JSON cannot hold, such as an import's callback, is no part of the request.
    return _digest(_without_empty(to_builtins(command, enc_hook=lambda _: None)))


def apply_once(
    command: Command[T], digest: str, tx: Transaction, apply: Callable[[Command[T], Transaction], T]
) -> T:
    request_id = command.retry_id()
    if not request_id:
        return apply(command, tx)
    tx.db.run("DELETE FROM requests WHERE at < ?", tx.now - KEPT_MILLISECONDS)
    key = _key(command, tx, request_id)
    rows = tx.db.rows("SELECT digest, answer FROM requests WHERE key = ?", key)
    if not rows:
        result = apply(command, tx)
        answer = to_json(result.without_words())
        tx.db.run("INSERT INTO requests VALUES (?, ?, ?, ?)", key, digest, answer, tx.now)
        return result
    ((first_digest, answer),) = rows
    tx.repeats_request = True
    first = command.answer_again(tx, _read_answer(get_type_hints(command.apply)["return"], answer))
    first.request_id_reused = first_digest not in ("", digest)
    revision = tx.get(Revision, first.revision)
    if revision and revision.undone_by:
        first.undone_by = revision.undone_by
        first.notices = [Notice("UNDONE_SINCE")]
        first.notice = (
            "An earlier call with this request_id was filed and then undone, in revision "
            f"{revision.undone_by}, so what it filed is not in the book. "
            "To file it again, use a new request_id."
        )
    return first


def _read_answer(kind: type[T], answer: str) -> T:
    """A field at a time, since those that are kept empty may be of types that cannot be decoded."""
    kept = json.decode(answer)
    fields = (field for field in structs.fields(kind) if field.encode_name in kept)
    values = ((field, kept[field.encode_name]) for field in fields)
    return kind(**{field.name: value and convert(value, field.type) for field, value in values})


def _key(command: Command[Any], tx: Transaction, request_id: str) -> str:
    parts: list[object] = [tx.caller.who, tx.visible.project_id, type(command).__name__, request_id]
    if grant := tx.caller.grant:  # a later token of the same name may see less
        rights = ("scopes", "project_id", "personal")
        parts.append({name: getattr(grant, name) for name in rights})
    return _digest(parts)


def _without_empty(value: Any) -> Any:
    if isinstance(value, dict):
        fields = cast(dict[str, Any], value).items()
        return {name: _without_empty(field) for name, field in fields if field}
    if isinstance(value, list):
        return [_without_empty(item) for item in cast(list[Any], value)]
    return value


def _digest(value: object) -> str:
    from hashlib import sha256  # slow to import, and few calls need it

    return sha256(json.encode(value, order="sorted")).hexdigest()[:32]
