"""Real CalDAV servers on loopback, and a client for them that shares no code with duebook."""

import socket
import subprocess
import sys
import uuid
from base64 import b64encode
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import quote
from xml.etree import ElementTree

import vobject

from tests.support.postgres import free_port
from tests.support.waiting import eventually
from tests.support.web_servers import Site

PASSWORD = "pässword-0123"
USERS = 300
NOT_PASSED_ON = ("connection", "transfer-encoding", "server", "date", "content-length")


def calendar_text(*events):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:phone", *events, "END:VCALENDAR", ""]
    return "\n".join(lines).replace("\n", "\r\n")


def vevent(uid, title, *lines, start="20270104T100000Z", stamp="20270101T000000Z"):
    head = [f"UID:{uid}", f"DTSTAMP:{stamp}", f"SUMMARY:{title}", f"DTSTART:{start}"]
    return "\n".join(["BEGIN:VEVENT", *head, *lines, "END:VEVENT"])


class Server(ExitStack):
    """Radicale asks for a password, and has a user for each account. Xandikos has only one."""

    def __init__(self, kind, folder):
        super().__init__()
        self.kind, self.folder, self.port = kind, folder / "data", free_port()
        self._users = (f"user{number}" for number in range(USERS))
        options = ["serve", "--autocreate", "-d", self.folder, "-l", "127.0.0.1", "-p", self.port]
        if kind == "radicale":
            users = "".join(f"user{number}:{PASSWORD}\n" for number in range(USERS))
            (folder / "users").write_text(users, "utf-8")
            (folder / "config").write_text(
                f"[server]\nhosts = 127.0.0.1:{self.port}\n"
                f"[storage]\nfilesystem_folder = {self.folder}\nfilesystem_fsync = False\n"
                f"[auth]\ntype = htpasswd\nhtpasswd_filename = {folder / 'users'}\n"
                "htpasswd_encryption = plain\ndelay = 0\n"
            )
            options = ["--config", folder / "config"]
        log = self.enter_context((folder / "log").open("wb"))
        command = [sys.executable, "-m", kind, *map(str, options)]
        env = {"HOME": str(folder), "LANG": "C.UTF-8"}
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        self.enter_context(process)
        self.callback(process.kill)
        eventually(lambda: self._is_listening() or process.poll() is not None)
        assert process.poll() is None, (folder / "log").read_text()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def send(self, method, path, body, headers):
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            kept = {k: v for k, v in reply.getheaders() if k.lower() not in NOT_PASSED_ON}
            return reply.status, kept, reply.read()

    def new_phone(self, name="Home"):
        """A client with a new calendar of its own."""
        return Phone(self, next(self._users), name)


class Phone:
    def __init__(self, server, user, name, component="VEVENT"):
        self.server, self.user = server, user
        home = f"/{user}" if server.kind == "radicale" else "/user/calendars"
        self.path = f"{home}/{uuid.uuid4().hex}/"
        self.send(
            "MKCALENDAR",
            self.path,
            '<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><set><prop>'
            f"<displayname>{name}</displayname><c:supported-calendar-component-set>"
            f'<c:comp name="{component}"/></c:supported-calendar-component-set>'
            "</prop></set></c:mkcalendar>",
        )

    def another(self, name, component="VEVENT"):
        """A second calendar of the same account."""
        return Phone(self.server, self.user, name, component)

    def send(self, method, path, body=""):
        login = b64encode(f"{self.user}:{PASSWORD}".encode()).decode()
        kind = "text/calendar" if method == "PUT" else "application/xml"
        headers = {"Authorization": f"Basic {login}", "Content-Type": kind}
        if method == "REPORT":
            headers["Depth"] = "1"
        status, _, reply = self.server.send(method, path, body.encode(), headers)
        assert status < 300, (status, reply)
        return reply

    def put(self, name, *events):
        self.put_text(name, calendar_text(*events))

    def put_text(self, name, text):
        self.send("PUT", self.path + quote(name), text)

    def texts(self):
        """By path, all that the calendar holds."""
        query = (
            '<c:calendar-query xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><prop>'
            '<c:calendar-data/></prop><c:filter><c:comp-filter name="VCALENDAR"/></c:filter>'
            "</c:calendar-query>"
        )
        responses = ElementTree.fromstring(self.send("REPORT", self.path, query))
        return {e.findtext("{*}href"): e.findtext(".//{*}calendar-data") for e in responses}

    def titles(self):
        return sorted(_series(vobject.readOne(e)).summary.value for e in self.texts().values())

    def _find(self, title):
        parsed = {path: vobject.readOne(text) for path, text in self.texts().items()}
        (found,) = [each for each in parsed.items() if _series(each[1]).summary.value == title]
        return found

    def read(self, title):
        """The event with this title, then its changed occurrences."""
        return sorted(self._find(title)[1].vevent_list, key=lambda e: "recurrence-id" in e.contents)

    def edit(self, title, **values):
        path, calendar = self._find(title)
        event = _series(calendar)
        for name, value in values.items():
            (event.contents.get(name) or [event.add(name)])[0].value = value
        self.send("PUT", path, calendar.serialize())

    def delete(self, title):
        self.send("DELETE", self._find(title)[0])


def _series(calendar):
    return min(calendar.vevent_list, key=lambda event: "recurrence-id" in event.contents)


class Wire(Site):
    """Stands between duebook and a server, to count requests and to meddle with them."""

    def __init__(self, server):
        super().__init__(self._pass_on)
        self._server = server
        self.meddle = lambda method, body, send: send()

    def _pass_on(self, request):
        body = request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
        headers = {k[5:].replace("_", "-"): v for k, v in request.items() if k.startswith("HTTP_")}
        headers |= {"Content-Type": request["CONTENT_TYPE"], "ACCEPT-ENCODING": "identity"}
        method, path = request["REQUEST_METHOD"], quote(request["PATH_INFO"], encoding="latin-1")
        return self.meddle(
            method, body, lambda body=body: self._server.send(method, path, body, headers)
        )

    def once(self, wanted, action):
        """Hand the next request with this method to `action`, with the function that sends it."""

        def meddle(method, body, send):
            if method != wanted:
                return send()
            self.meddle = lambda method, body, send: send()
            return action(send)

        self.meddle = meddle

    def methods(self):
        """Those of the requests since the last call."""
        seen, self.requests = self.requests, []
        for each in seen:
            if each["REQUEST_METHOD"] in ("PUT", "DELETE"):
                assert each.get("HTTP_IF_MATCH", "*") != "*" or each["HTTP_IF_NONE_MATCH"] == "*"
        return [each["REQUEST_METHOD"] for each in seen]
