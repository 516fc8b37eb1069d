"""One CalDAV calendar: what has changed in it (RFC 6578), and conditional writes (RFC 4791)."""

from urllib.parse import quote, unquote
from xml.sax.saxutils import escape

from httpx2 import URL
from msgspec import Struct

from duebook.book.calendars.exchange_in import Fetched
from duebook.book.calendars.exchange_items import Known
from duebook.book.core.calendar_items import UNSURE
from duebook.book.transfer.imported_event import ImportedEvent, group_by_uid
from duebook.calendars.dav import CALDAV, DAV, Answer, Resource, ask
from duebook.calendars.replies import (
    SIZE_LIMIT,
    check_event_count,
    concerns_all,
    failure,
    is_web_page,
)
from duebook.common.errors import Code, Refusal
from duebook.formats.ical import read_events
from duebook.network import Connection, host_of

NO_TOKENS = "none"
"""In place of a token: the server has none, so it is not asked for one again."""
PAGE_LIMIT = 1000
ITEMS_PER_FETCH = 200
ETAG = f"{DAV}getetag"
GONE = (404, 410)


class _Listing(Struct):
    is_whole: bool
    token: str
    etags: dict[str, str] = {}
    """By name. Empty for one that is gone."""


class Collection:
    def __init__(self, connection: Connection, url: URL) -> None:
        self._connection = connection
        self._url = url

    def changes(self, known: Known) -> tuple[list[Fetched], str]:
        """What differs from `known`, and the token from which to go on."""
        listing = self._list(known.token)
        now = listing.etags if listing.is_whole else known.etags | listing.etags
        gone = [name for name in known.etags if not now.get(name)]
        check_event_count(sum(map(bool, now.values())))
        wanted = [
            name
            for name, etag in now.items()
            if etag == UNSURE or etag not in ("", known.etags.get(name))
        ]
        fetched = [Fetched(name, "") for name in gone]
        for start in range(0, len(wanted), ITEMS_PER_FETCH):
            fetched += self._fetch(wanted[start : start + ITEMS_PER_FETCH])
        return fetched, listing.token

    def write(self, name: str, etag: str, text: str) -> int | None:
        """Replace the version with this ETag, or with no text delete it. Gives a failed status."""
        headers = {"If-Match": etag} if etag else {"If-None-Match": "*"}
        if text:
            headers["Content-Type"] = "text/calendar; charset=utf-8"
        reply = self._connection.request(
            "PUT" if text else "DELETE", self._at(name), headers=headers, content=text.encode()
        )
        if concerns_all(reply) or (reply.status < 300 and is_web_page(reply)):
            raise failure(reply)
        return None if reply.status in (200, 201, 204) else reply.status

    def _at(self, name: str) -> URL:
        return URL(f"{self._url}{quote(name, safe='@')}")

    def _members(self, resources: list[Resource]) -> dict[str, Resource]:
        """By name. Servers differ in what they escape, and some list the calendar itself."""
        own = self._url.path.rstrip("/") or "/"
        named = (each for each in resources if not unquote(each.href).endswith(("/", own)))
        return {unquote(each.href.rpartition("/")[2]): each for each in named}

    def _list(self, token: str) -> _Listing:
        if token == NO_TOKENS:
            return self._list_all(token)
        listing = _Listing(is_whole=not token, token=token)
        for _ in range(PAGE_LIMIT):
            request = (
                f"<d:sync-token>{escape(listing.token)}</d:sync-token>"
                "<d:sync-level>1</d:sync-level><d:prop><d:getetag/></d:prop>"
            )
            answer = ask(self._connection, self._url, "d:sync-collection", request, 0)
            reply = answer.reply
            if concerns_all(reply) or reply.status == 200:
                raise failure(reply)
            if not answer.token:  # servers differ in how they say that a token has expired
                may_pass = reply.status in (207, 404, 500, 507)
                return self._list("") if token else self._list_all("" if may_pass else NO_TOKENS)
            is_stuck = answer.token == listing.token
            listing.token = answer.token
            if self._add(listing, answer):
                return listing
            if is_stuck:
                break
        return self._list_all("")

    def _list_all(self, token: str) -> _Listing:
        answer = ask(self._connection, self._url, "d:propfind", "<d:prop><d:getetag/></d:prop>", 1)
        if not answer.resources:
            raise failure(answer.reply)
        if not self._add(listing := _Listing(is_whole=True, token=token), answer):
            message = f"{host_of(self._url)} lists only a part of it (507). Try again later."
            raise Refusal(Code.NO_REPLY, message)
        return listing

    def _add(self, listing: _Listing, answer: Answer) -> bool:
        """Add a page to a listing, and say whether it was the last."""
        resources = answer.resources or []
        for name, each in self._members(resources).items():
            listing.etags[name] = "" if each.status in GONE else each.text(ETAG) or UNSURE
        check_event_count(sum(map(bool, listing.etags.values())))
        return all(each.status != 507 for each in resources)

    def _fetch(self, names: list[str]) -> list[Fetched]:
        hrefs = (escape(self._at(name).raw_path.decode()) for name in names)
        request = "<d:prop><d:getetag/><c:calendar-data/></d:prop>"
        request += "".join(f"<d:href>{href}</d:href>" for href in hrefs)
        answer = ask(self._connection, self._url, "c:calendar-multiget", request, None)
        if concerns_all(answer.reply):
            raise failure(answer.reply)
        found = self._members(answer.resources or [])
        fetched: list[Fetched] = []
        for name in names:
            each = found.get(name)
            if each and (text := each.text(f"{CALDAV}calendar-data")):
                fetched.append(_read(name, each.text(ETAG), text))
            else:  # one broken event can spoil the answer for all
                fetched.append(self._fetch_one(name))
        return fetched

    def _fetch_one(self, name: str) -> Fetched:
        # A proxy that compresses makes the ETag weak, and no `If-Match` accepts a weak one.
        plain = {"Accept-Encoding": "identity"}
        reply = self._connection.request("GET", self._at(name), headers=plain, limit=SIZE_LIMIT)
        if reply.status in GONE:
            return Fetched(name, "")
        if concerns_all(reply) or (reply.status == 200 and is_web_page(reply)):
            raise failure(reply)
        if reply.status != 200:
            return Fetched(name, UNSURE, problem=f"an event, for which it answers {reply.status}")
        text = reply.body.decode("utf-8-sig", "replace").replace("\0", "")
        return _read(name, reply.headers.get("etag", ""), text)


def _read(name: str, etag: str, text: str) -> Fetched:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        groups = group_by_uid(read_events(text))
    except Refusal:
        return Fetched(name, etag or UNSURE, problem="an event whose text is damaged")
    uid, entries = next(iter(groups.items()), ("", list[ImportedEvent]()))
    # Without an ETag no write can be conditional.
    is_writable = len(groups) == 1 and etag.isascii() and etag.isprintable() and etag
    return Fetched(name, etag or UNSURE, uid, entries, text if is_writable else "")
