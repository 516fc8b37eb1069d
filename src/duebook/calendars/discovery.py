"""From any address of a CalDAV account to one of its calendars (RFC 6764, RFC 4791)."""

from typing import NamedTuple
from urllib.parse import unquote

from httpx2 import URL

from duebook.calendars.dav import CALDAV, DAV, Resource, ask
from duebook.calendars.replies import concerns_all, failure
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, name_key, one_line, quote
from duebook.network import Connection, host_of, origin, resolve

PROPERTIES = (
    "<d:prop><d:resourcetype/><d:displayname/><d:current-user-principal/><c:calendar-home-set/>"
    "<c:supported-calendar-component-set/><d:current-user-privilege-set/></d:prop>"
)
WRITING = ("all", "write", "write-content")
NOT_HERE = (Code.NOT_A_CALENDAR, Code.REDIRECTED)
"""After these, another address of the same server may still do."""


class Found(NamedTuple):
    url: URL
    name: str
    read_only: bool


def discover(connection: Connection, url: URL, name: str) -> Found:
    """The calendar at `url`, or the account's only one, or the one that has this name."""
    calendars = _Walk(connection, url).calendars()
    named = [each for each in calendars if name_key(each.name) == name_key(name)]
    if len(fitting := named or calendars) == 1:
        return fitting[0]
    if not calendars:
        message = f"{host_of(url)} has no calendar for events there. Make one, then add it."
        raise Refusal(Code.NOT_A_CALENDAR, message, is_caldav=True)
    names = [each.name for each in calendars]
    raise Refusal(
        Code.WHICH_CALENDAR,
        f"The account has several calendars: {join_limited([quote(each) for each in names])}. "
        "Use the name of one, or give that calendar's own address.",
        names=names,
    )


def may_follow(given: URL, url: URL) -> bool:
    """Whether the password may go where the server says that its calendars are.

    iCloud has them on another host of its domain, such as p42-caldav.icloud.com.
    """
    labels = given.host.split(".")
    domain = labels[1:] if len(labels) > 2 else labels
    is_shared = len(domain) == 2 and len(domain[0]) <= 3 and len(domain[1]) == 2  # as co.uk is
    suffix = "." + ".".join(labels if is_shared else domain)
    is_near = not labels[-1].isdecimal() and f".{url.host}".endswith(suffix)
    return origin(url) == origin(given) or (url.scheme == "https" and is_near)


class _Walk:
    def __init__(self, connection: Connection, url: URL) -> None:
        self._connection = connection
        self._given = url

    def calendars(self) -> list[Found]:
        url = self._given
        # A mistyped address of one calendar must not lead to another.
        paths = ["/.well-known/caldav"] if url.path == "/" else []
        paths.append(f"{url.path.rstrip('/')}/remote.php/dav/")  # Nextcloud's
        refusals: list[Refusal] = []
        for start in (url, *(url.copy_with(path=path) for path in paths)):
            try:
                return self._from(start)
            except Refusal as refusal:
                if refusal.code not in NOT_HERE:
                    raise
                refusals.append(refusal)
        redirects = [each for each in refusals if each.code == Code.REDIRECTED]
        raise redirects[min(1, len(redirects) - 1)] if redirects else refusals[0]

    def _from(self, start: URL) -> list[Found]:
        url, (itself, *_) = self._look(start, 0)
        if _is_calendar(itself):
            return self._among(url, [itself])
        homes = self._linked(url, itself, f"{CALDAV}calendar-home-set")
        for principal in [] if homes else self._linked(url, itself, f"{DAV}current-user-principal"):
            there, (about, *_) = self._look(principal, 0)
            homes = self._linked(there, about, f"{CALDAV}calendar-home-set")
        return [each for home in homes or [url] for each in self._among(*self._look(home, 1))]

    def _look(self, url: URL, depth: int) -> tuple[URL, list[Resource]]:
        reply, resources, _ = ask(self._connection, url, "d:propfind", PROPERTIES, depth)
        if resources and resources[0].status != 404:
            return reply.url, resources
        refusal = failure(reply)
        if not concerns_all(reply):  # a plain web server may answer PROPFIND with any status
            refusal.code = Code.NOT_A_CALENDAR
        raise refusal

    def _linked(self, base: URL, resource: Resource, name: str) -> list[URL]:
        hrefs = resource.inside(name, f"{DAV}href")[:5]
        return [self._follow(base, each.text.strip()) for each in hrefs if each.text]

    def _follow(self, base: URL, href: str) -> URL:
        url = resolve(base, href)
        if not may_follow(self._given, url):
            raise Refusal(
                Code.REDIRECTED,
                f"{host_of(base)} says that its calendars are on {host_of(url)}, and duebook takes "
                "no password to another domain. If you trust it, give its address there.",
                host=host_of(url),
            )
        return url

    def _among(self, base: URL, resources: list[Resource]) -> list[Found]:
        found: list[Found] = []
        for each in filter(_is_calendar, resources):
            kinds = each.inside(f"{CALDAV}supported-calendar-component-set", f"{CALDAV}comp")
            if kinds and "VEVENT" not in (kind.get("name") for kind in kinds):
                continue
            granted = each.inside(f"{DAV}current-user-privilege-set", f"{DAV}privilege")
            may_write = any(e.find(DAV + name) is not None for e in granted for name in WRITING)
            path = each.href.rstrip("/")
            name = one_line(each.text(f"{DAV}displayname") or unquote(path.rpartition("/")[2]))
            found.append(
                Found(self._follow(base, f"{path}/"), name, bool(granted) and not may_write)
            )
        return found


def _is_calendar(resource: Resource) -> bool:
    return bool(resource.inside(f"{DAV}resourcetype", f"{CALDAV}calendar"))
