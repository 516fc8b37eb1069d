"""Reading the tasks that a caller names in `after` and `parent`."""

from collections.abc import Container

from duebook.book.core.command import check_size
from duebook.book.core.transaction import Transaction
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, quote


def read_after(
    tx: Transaction, given: list[str], places: dict[int, int], awaited: Container[int] = ()
) -> list[int]:
    """The ids that `after` names. `places` has the id of each task in the same call.

    A task that is `awaited` already may be named even by a caller who does not see it.
    """
    check_size(given, "tasks to wait for")
    ids: list[int] = []
    for name in given:
        place = _place_in_call(name)
        if name.strip().isdecimal() and len(places) > 1:
            raise Refusal(
                Code.BAD_ARGUMENT,
                f'after {quote(name)} reads two ways. Write "#{name}" for that task of this call, '
                f'or "t{name}" for the stored one.',
            )
        if awaited and (number := tx.visible.number_of(name)) and number in awaited:
            ids.append(number)
        elif place is None:
            ids.append(_task_in_view(tx, name))
        elif place in places:
            ids.append(places[place])
        else:
            raise Refusal(
                Code.TASK_NOT_FOUND,
                f'{quote(name)} is no task of this call. "#1" is the first task being filed; '
                'for a stored task give its id, such as "t12".',
            )
    return list(dict.fromkeys(ids))


def _place_in_call(name: str) -> int | None:
    """2 for `#2`."""
    before, _, digits = name.strip().partition("#")
    is_place = not before and digits.isascii() and digits.isdecimal() and len(digits) < 10
    return int(digits) if is_place else None


def _task_in_view(tx: Transaction, name: str) -> int:
    """The usual advice, to name the other task's project, would only lose sight of this one."""
    try:
        return tx.visible.require_task(name).id
    except Refusal as refusal:
        if not (project := refusal.details.get("project")):
            raise
        raise Refusal(
            refusal.code,
            f"{one_line(name)} belongs to the project {quote(project)}, and a task cannot be "
            "linked to one of another project. Leave the link out, and name that task in the "
            "description.",
            **refusal.details,
        ) from None


def read_parent(tx: Transaction, given: str, places: dict[int, int]) -> int:
    return read_after(tx, [given], places)[0]
