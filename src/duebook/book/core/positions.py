"""Sort keys for tasks: hexadecimal fractions, so that there is always room between two.

A subtask's position is its parent's, a dot, and its own key among its siblings. The dot sorts
before every digit, so no other task can come between the members of a family.
"""

WHOLE = 8
"""The digits of a key at either end of a list. A key between two may have a multiple of them."""
SHORT_STRIDE = 16**3
MIDDLE = 16**WHOLE // 2
END = "g"
"""Sorts after every key."""


def under(parent_position: str, key: str) -> str:
    return f"{parent_position}.{key}"


def family_key(position: str) -> str:
    """The position itself, or for a subtask its parent's."""
    return position.partition(".")[0]


def subtask_key(position: str) -> str:
    """A subtask's key among its siblings. Empty for any other task."""
    return position.partition(".")[2]


def past_family(position: str) -> str:
    """Sorts after a task and all of its family, and before the next task."""
    return f"{family_key(position)}/"


def between(low: str | None, high: str | None, task_id: int) -> str:
    """A key after `low` and before `high`. None is the list's own start or end."""
    width = WHOLE
    if low is None:
        number = MIDDLE if high is None else int(high[:WHOLE], 16) - 1
    elif high is None:
        number = int(low[:WHOLE], 16) + 1
    else:
        while _digits(high, width) - _digits(low, width) < 2:
            width += WHOLE
        number = _number_between(low, high, width)
    # The id keeps a key unique even when an undo brings back one that had been vacated.
    # The last digit is never 0, so that different keys are different fractions.
    return f"{number:0{width}x}{task_id:x}1"


def _number_between(low: str, high: str, width: int) -> int:
    """Halving the gap each time would lengthen keys steadily where many tasks go to one place.

    The longer neighbour was itself put into this gap, so more are likely to follow it: the new key
    stays close to that one, and leaves them the room.
    """
    start, end = _digits(low, width), _digits(high, width)
    half = (end - start) // 2
    if len(low) // WHOLE > len(high) // WHOLE:
        return start + min(half, SHORT_STRIDE)
    if len(high) // WHOLE > len(low) // WHOLE:
        return end - min(half, SHORT_STRIDE)
    return start + half


def _digits(key: str, width: int) -> int:
    return int(key[:width].ljust(width, "0"), 16)
