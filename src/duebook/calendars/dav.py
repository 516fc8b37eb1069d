"""WebDAV's requests, and the multi-status document that answers them (RFC 4918)."""

from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from httpx2 import URL

from duebook.calendars.replies import SIZE_LIMIT
from duebook.network import Connection, Reply

DAV, CALDAV = "{DAV:}", "{urn:ietf:params:xml:ns:caldav}"


class Resource(NamedTuple):
    href: str
    status: int
    properties: dict[str, Element]

    def text(self, name: str) -> str:
        return (self.properties[name].text or "").strip() if name in self.properties else ""

    def inside(self, name: str, tag: str) -> list[Element]:
        return list(self.properties[name].iter(tag)) if name in self.properties else []


class Answer(NamedTuple):
    reply: Reply
    resources: list[Resource] | None = None
    """None if the reply is not a multi-status."""
    token: str = ""


class _WithoutEntities(TreeBuilder):
    def doctype(self, *_: object) -> None:
        """Entities can be declared only there, and WebDAV has no use for them."""
        raise ParseError


def ask(connection: Connection, url: URL, root: str, content: str, depth: int | None) -> Answer:
    """Send a PROPFIND, or the REPORT whose element is `root`. `c:` is CalDAV's namespace."""
    namespaces = f'xmlns:d="{DAV[1:-1]}" xmlns:c="{CALDAV[1:-1]}"'
    body = f'<?xml version="1.0" encoding="utf-8"?><{root} {namespaces}>{content}</{root}>'
    headers = {"Content-Type": "application/xml; charset=utf-8"}
    if depth is not None:
        headers["Depth"] = str(depth)
    method = "PROPFIND" if root == "d:propfind" else "REPORT"
    reply = connection.request(
        method, url, headers=headers, content=body.encode(), limit=SIZE_LIMIT
    )
    if reply.status == 207:
        with suppress(ParseError, ValueError, LookupError):  # the last two for an odd encoding
            parser = XMLParser(target=_WithoutEntities())
            parser.feed(reply.body.lstrip())
            document: Element = parser.close()
            if document.tag == f"{DAV}multistatus":
                token = document.findtext(f"{DAV}sync-token", "").strip()
                return Answer(reply, _resources(document), token)
    return Answer(reply)


def _resources(document: Element) -> list[Resource]:
    found: list[Resource] = []
    for response in document.findall(f"{DAV}response"):
        properties = {
            each.tag: each
            for group in response.findall(f"{DAV}propstat")
            if _status(group) == 200
            for holder in group.findall(f"{DAV}prop")
            for each in holder
        }
        for href in response.findall(f"{DAV}href"):
            found.append(Resource((href.text or "").strip(), _status(response), properties))
    return found


def _status(element: Element) -> int:
    """From a line such as `HTTP/1.1 404 Not Found`."""
    return int((element.findtext(f"{DAV}status") or "HTTP/1.1 200").split()[1])
