"""Stopping before a merge copies a loss on one side to the other."""

from duebook.common.errors import Code, Refusal

MOST_UNASKED = 10


def refuse_mass_removal(removed: int, known: int, which: str = "that the book has from it") -> None:
    """`known` is how many of the source's records the book had."""
    if removed > MOST_UNASKED and removed * 3 > known:
        raise Refusal(
            Code.REMOVES_MANY,
            f"It would remove {removed:,} of the {known:,} records {which}.",
            count=removed,
        )
