"""What the book knows of a calendar's server. It has no history, since undo cannot change that."""

from typing import Any

from duebook.book.core.records import Record

UNSURE = "?"
"""In place of an ETag: the item has to be fetched before anything else is done with it."""
DELETING = {"deleting": True}


class CalendarProgress(Record, frozen=True):
    """Its id is the calendar's."""

    table = "calendar_progress"

    token: str = ""
    """Names the version of the calendar that was last taken in."""
    sent_up_to: int = 0
    """Up to this revision, no change made here is still to be sent."""


class CalendarItem(Record, frozen=True):
    """An event or series on the server. It outlives its removal, so that undo restores it whole."""

    table = "calendar_items"

    calendar_id: int
    name: str
    uid: str = ""
    event_id: int = 0
    etag: str = ""
    """Empty if the server has nothing under this name."""
    is_live: bool = False
    """The server has the event, and has not cancelled it."""
    problem: str = ""
    """Why it could not be read, or only in part."""
    sending: dict[str, Any] = {}
    """The values of a write whose outcome is not known, or `DELETING`."""
    base: dict[str, Any] = {}
    text: str = ""
    """As the server has it, with all that `base` lacks. Empty if it must not be written."""
