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
from duebook.book.transfer.imported_event import group_by_uid
from duebook.calendars.replies import SIZE_LIMIT, check_event_count, failure
from duebook.common.errors import Code, Refusal
from duebook.formats.ical import read_events
from duebook.formats.reading import decode_file
from duebook.network import Connection

BEGIN, END = "\nBEGIN:VEVENT\n", "\nEND:VEVENT"
UNSTEADY = re.compile(r"\n(UID|DTSTAMP):.*(\n[ \t].*)*")
AS_A_BROWSER = {"User-Agent": "Mozilla/5.0 (Linux) Chrome/139 duebook"}
"""Outlook sends other programs from one error page to the next."""


class Feed:
    def __init__(self, connection: Connection, url: URL) -> None:
        self._connection = connection
        self._url = url

    def changes(self, known: Known) -> tuple[list[Fetched], str]:
        """What differs from `known`, and the token: the file's digest, then its ETag."""
        old_digest, _, etag = known.token.partition(" ")
        headers = {"If-None-Match": etag} if etag else {}
        if self._url.host.startswith("outlook."):
            headers |= AS_A_BROWSER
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
            fetched = _read(decode_file(body)[0], known.etags)
        except Refusal as refusal:
            raise (refusal if refusal.code == Code.TOO_MANY else failure(reply)) from None
        etag = reply.headers.get("etag", "")
        return fetched, f"{new_digest} {etag if etag.isascii() else ''}"


def _cut_up(text: str) -> tuple[str, dict[str, list[str]]]:
    """The text around the events, and by UID the text of each event. Nothing is parsed."""
    first, *pieces = text.split(BEGIN)
    frame, blocks = [first], defaultdict[str, list[str]](list)
    for piece in pieces:
        inside, end, after = piece.partition(END)
        if uid := end and re.search(r"(?m)^UID:(.*(?:\n[ \t].*)*)", inside):
            blocks[re.sub(r"\n.", "", uid[1])].append(BEGIN + inside + END)
        frame.append(after if uid else BEGIN + piece)
    return "".join(frame), blocks


def _read(text: str, known: dict[str, str]) -> list[Fetched]:
    """Parsing is slow, so events whose text is as it was are cut out first.

    An item's ETag is four digests: of its title, its start, all that it says, and its text.
    """
    frame, blocks = _cut_up(text)
    if text.upper().count("BEGIN:VCALENDAR") != 1:  # each has zones of its own
        frame, blocks = text, {}
    salt = digest(frame)
    texts = {
        uid: digest(salt, *(UNSTEADY.sub("", e) for e in each)) for uid, each in blocks.items()
    }
    names: defaultdict[str, list[str]] = defaultdict(list)
    for name, etag in known.items():
        names[etag.rpartition(" ")[2]].append(name)
    rest, unread = dict(known), list[str]()
    for uid, each in blocks.items():
        if same := names[texts[uid]]:
            del rest[same.pop()]
        else:
            unread += each
    head, end, tail = frame.rpartition("\nEND:VCALENDAR")
    groups = group_by_uid(read_events("".join([head, *unread, end, tail]) if end else text))
    check_event_count(len(known) - len(rest) + len(groups))
    new: list[Fetched] = []
    for uid, entries in groups.items():
        fields = entries[0].fields
        said = sorted(repr(structs.replace(e, uid="", where="", version=0)) for e in entries)
        whole = texts[uid] if len(entries) == len(blocks.get(uid, ())) else ""
        etag = f"{digest(fields['title'])} {digest(fields['start'])} {digest(*said)} {whole}"
        new.append(Fetched(digest(uid), etag, uid, entries))  # a UID may be too long for a name
    return _differences(new, rest, known)


def _differences(new: list[Fetched], old: dict[str, str], known: dict[str, str]) -> list[Fetched]:
    """Some feeds make up new UIDs at each fetch, so an event is also known by what it says."""
    gone, changed, no_start = dict(old), list[Fetched](), digest("")
    versions = (etag.split() for etag in (*old.values(), *(each.etag for each in new)))
    unreadable = {title for title, start, *_ in versions if start == no_start}
    matches: list[Callable[[str, list[str]], object]] = [
        lambda name, digests: (name, digests[2]),
        lambda name, digests: digests[2],
        lambda name, digests: name,
        lambda name, digests: (digests[0], digests[1]),
        lambda name, digests: digests[0] if digests[0] in unreadable else name,
    ]
    for match in matches:
        candidates: defaultdict[object, list[str]] = defaultdict(list)
        for name, etag in gone.items():
            candidates[match(name, etag.split())].append(name)
        unmatched: list[Fetched] = []
        for each in new:
            if names := candidates.get(match(each.name, each.etag.split())):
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
