"""Sort keys for tasks: hexadecimal fractions, so that there is always room between two."""

WHOLE = 8
MIDDLE = 16**WHOLE // 2
END = "g"
"""Sorts after every key."""


def between(low: str | None, high: str | None, task_id: int) -> str:
    """A key after `low` and before `high`. None is the list's own start or end."""
    width = WHOLE
    if low is None:
        number = MIDDLE if high is None else int(high[:WHOLE], 16) - 1
    elif high is None:
        number = int(low[:WHOLE], 16) + 1
    else:
        while _digits(high, width) - _digits(low, width) < 2:
            width += 1
        number = (_digits(low, width) + _digits(high, width)) // 2
    # The id keeps a key unique even when an undo brings back one that had been vacated.
    # The last digit is never 0, so that different keys are different fractions.
    return f"{number:0{width}x}{task_id:x}1"


def _digits(key: str, width: int) -> int:
    return int(key[:width].ljust(width, "0"), 16)
