"""Lists as callers see them."""

from msgspec import Struct

from duebook.book.core.transaction import Transaction


class ListInfo(Struct):
    key: str
    """Names this list for any caller, whatever it is renamed to."""
    name: str
    address: str
    """The shortest name that tells it from the other lists."""
    heading: str
    """Its name in a listing, with its project where that is not the caller's."""
    project: str | None
    color: str
    builtin: str | None
    steps_in_order: bool
    review: bool
    open: int
    done: int
    archived: int
    finished: bool
    worth_naming: bool

    def counts_in_words(self) -> str:
        """`3 open, 2 done, steps in order`."""
        parts = [f"{self.open} open"]
        if self.done:
            parts.append(f"{self.done} done")
        if self.steps_in_order:
            parts.append("steps in order")
        if self.review:
            parts.append("reviewed")
        return ", ".join(parts)


def describe_lists(tx: Transaction) -> list[ListInfo]:
    visible = tx.visible
    return [
        ListInfo(
            key=each.public_id,
            name=visible.label(each),
            address=(address := visible.address(each)),
            heading=visible.heading(each, address),
            project=visible.project_name(each.project_id),
            color=each.color,
            builtin=each.builtin,
            steps_in_order=each.steps_in_order,
            review=each.review,
            open=each.open_count,
            done=each.done_count,
            archived=each.archived_count,
            finished=visible.is_finished(each),
            worth_naming=visible.is_worth_naming(each),
        )
        for each in visible.lists.values()
    ]
