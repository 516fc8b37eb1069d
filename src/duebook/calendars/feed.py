"""A subscription: one .ics file, of which only the events that have changed are passed on."""

import re
from collections import defaultdict
from collections.abc import Callable
from hashlib import sha256

from httpx2 import URL
from msgspec import structs

from duebook.book.calendars.exchange_in import Fetched
from duebook.book.calendars.exchange_items import Known
from duebook.book.transfer.identities import digest
from duebook.book.transfer.imported_event import ImportedEvent, group_by_uid
from duebook.calendars.replies import SIZE_LIMIT, check_event_count, failure
from duebook.common.errors import Refusal
from duebook.formats.ical import read_events
from duebook.formats.reading import decode_file
from duebook.network import Connection

MATCHES: tuple[Callable[[str, str], object], ...] = (
    lambda name, etag: (name, etag),
    lambda name, etag: etag,
    lambda name, etag: name,
    lambda name, etag: etag.partition(" ")[0],
)
"""Some feeds make up new UIDs at each fetch, so an event is also known by what it says."""


class Feed:
    def __init__(self, connection: Connection, url: URL) -> None:
        self._connection = connection
        self._url = url

    def changes(self, known: Known) -> tuple[list[Fetched], str]:
        """What differs from `known`, and the token: the file's digest, then its ETag."""
        old_digest, _, etag = known.token.partition(" ")
        headers = {"If-None-Match": etag} if etag else {}
        reply = self._connection.request("GET", self._url, headers=headers, limit=SIZE_LIMIT)
        if etag and reply.status == 304:
            return [], known.token
        if reply.status != 200:
            raise failure(reply)
        new_digest = sha256(re.sub(rb"\nDTSTAMP[:;].*", b"", reply.body)).hexdigest()
        if new_digest == old_digest:
            return [], known.token
        try:
            # Some writers fold a line in the middle of a character.
            body = re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", reply.body)
            groups = group_by_uid(read_events(decode_file(body)[0]))
        except Refusal:
            raise failure(reply) from None
        check_event_count(len(groups))
        etag = reply.headers.get("etag", "")
        return _differences(groups, known.etags), f"{new_digest} {etag if etag.isascii() else ''}"


def _etag(entries: list[ImportedEvent]) -> str:
    """A digest of the title and start, then one of all that the book would keep."""
    said = (repr(structs.replace(each, uid="", where="", version=0)) for each in entries)
    return (
        f"{digest(entries[0].fields['title'], entries[0].fields['start'])} {digest(*sorted(said))}"
    )


def _differences(groups: dict[str, list[ImportedEvent]], known: dict[str, str]) -> list[Fetched]:
    # A name is a digest, since a UID may be very long.
    new = [Fetched(digest(uid), _etag(each), uid, each) for uid, each in groups.items()]
    gone, changed = dict(known), list[Fetched]()
    for match in MATCHES:
        candidates: defaultdict[object, list[str]] = defaultdict(list)
        for name, etag in gone.items():
            candidates[match(name, etag)].append(name)
        unmatched: list[Fetched] = []
        for each in new:
            if names := candidates.get(match(each.name, each.etag)):
                each.name = names.pop()
                if gone.pop(each.name) != each.etag:
                    changed.append(each)
            else:
                unmatched.append(each)
        new = unmatched
    for each in new:
        while each.name in known:  # an event that once had this UID has kept the name
            each.name = digest(each.name)
    return [*changed, *new, *(Fetched(name, "") for name in gone)]
