"""What the steps of a round hand on. A round with nothing new needs these, but not the merge."""

from msgspec import Struct, field

from duebook.book.sharing.claims import Claim
from duebook.book.sharing.files import File
from duebook.book.sharing.seen import Seen


class Fetched(Struct):
    """What has changed on the branch since the share's commit."""

    commit: str | None
    claims: dict[str, Claim]
    files: list[File] = []
    damaged: dict[str, str] = {}
    absent: list[str] = []
    is_whole: bool = False
    """It is all that the branch has."""


class Received(Struct):
    """What came of a merge."""

    changed: set[str] = set()
    """The files that changed something here."""
    removed: int = 0
    erased: int = 0
    archived: list[str] = []
    """The names of those that were still open."""
    conflicts: list[str] = []
    remarks: list[str] = []
    damaged: dict[str, str] = {}
    unsent: set[str] = set()
    """The files of which the book may now have a later version."""


class Outgoing(Struct):
    revision: int
    """It has what was changed up to this one."""
    files: dict[str, bytes] = {}
    seen: list[Seen] = field(default_factory=list[Seen])
    """Of each file, with what is being sent."""
    removed: list[str] = []
    """The ids of the records that the branch is to lose."""
    erased: int = 0
    too_large: list[str] = []
    """The ids of tasks that no other book would read."""
    lacks_records: bool = False
    """A sync was undone, and what it brought has to be read again."""
