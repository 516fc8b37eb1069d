"""Who is calling, through what, and from where."""

from collections.abc import Iterable
from zoneinfo import ZoneInfo

from msgspec import Struct, structs

from duebook.common.errors import Code, Refusal
from duebook.common.repository import Repository, find_repository
from duebook.common.text import quote

OWNER = "owner"
STDIO_LEASE = 120
DEFAULT_LEASE = 3600
SCOPES = ("todo:read", "todo:write", "agenda:read", "agenda:write")
TODO_READ, TODO_WRITE, AGENDA_READ, AGENDA_WRITE = SCOPES


class Grant(Struct, frozen=True):
    """What a token's holder, or an app, may do and see."""

    scopes: list[str]
    project_id: int | None = None
    """The one project that is visible, or None for all of them."""
    personal: bool = False
    """The owner's own lists are visible too."""
    token: str | None = None
    """The digest of the token that it was read from, if any."""
    app: str | None = None
    """The id of the app that it was read from, if any."""


class Caller(Struct, frozen=True, kw_only=True):
    client: str
    """The program, as history shows it: `Claude Code`, `command line`."""
    who: str = OWNER
    agent: bool = False
    """A person overrides claims, and their own never lapse."""
    session: str | None = None
    """The conversation. An agent without one is given a new handle when it needs one."""
    connection: str | None = None
    """If the call names its session: the one that its door gave it."""
    process: str | None = None
    """The process whose life keeps this session's claims alive."""
    lease: float = DEFAULT_LEASE
    project: str | None = None
    """The default project. Unlike the one that a call names, it need not exist yet."""
    repository: Repository | None = None
    """Where the caller works."""
    remote: bool = False
    """It calls over the network, so this process's working folder is not its own."""
    zone: ZoneInfo | None = None
    """Where its times are read and shown, if not in the book's zone."""
    grant: Grant | None = None
    """None for the owner, who may do anything."""
    task: str | None = None
    """For an agent that `duebook work` started: the one task that it is confined to."""

    def may(self, scope: str) -> bool:
        return self.grant is None or scope in self.grant.scopes


class Claimant(Struct, frozen=True):
    """Who holds a task for `duebook work`. Its agent finds this in `DUEBOOK_CLAIM`."""

    client: str
    session: str
    process: str
    worktree: str

    def caller(self, task: str, project: str | None) -> Caller:
        found = find_repository(self.worktree)
        return Caller(
            client=self.client,
            agent=True,
            session=self.session,
            process=self.process,
            project=project,
            # Its branch and its folder are named by a uid, which says less than `t12`.
            repository=found and structs.replace(found, branch=None, worktree=task),
        )


SERVER = Caller(client="duebook serve")
STRANGER = Caller(client=SERVER.client, grant=Grant([]))
"""The server, on behalf of someone whom it does not know yet."""
SYNC = Caller(client="duebook sync", who="sync")
"""What it writes was done on other machines, so the history does not say that the owner did it."""


def read_scopes(given: Iterable[str]) -> list[str]:
    """Check scope names. Each string may hold several, separated by commas or spaces."""
    scopes: list[str] = []
    for text in given:
        names = text.lower().replace(",", " ").split()
        scopes += names or [text]  # a blank string is kept, to be refused
    if unknown := [scope for scope in scopes if scope not in SCOPES]:
        raise Refusal(
            Code.BAD_ARGUMENT, f"A scope is {', '.join(SCOPES)}, not {quote(unknown[0])}."
        )
    return scopes


def author(who: str, client: str, agent: bool, label: str = "") -> str:
    """How notes, claims and history name a caller."""
    if not agent:
        return who
    name = f"{client} {label}" if label else client
    return name if who == OWNER else f"{name} ({who})"


def on_machine(name: str, machine: str | None) -> str:
    return f"{name} on {machine}" if machine else name
