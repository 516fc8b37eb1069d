"""The one error that callers see, and its codes."""

from enum import StrEnum
from typing import Any


class Code(StrEnum):
    """Why a request was refused. `./dev reference` copies these docstrings into the manual."""

    # The request itself
    BAD_ARGUMENT = "BAD_ARGUMENT"
    """An argument is missing, unknown, or of the wrong type or range."""
    BAD_COLOR = "BAD_COLOR"
    """A colour is neither a known name nor `#rrggbb`."""
    BAD_DATE = "BAD_DATE"
    """A date could not be read, or reads two ways."""
    BAD_OP = "BAD_OP"
    """An operation's `op` is not one that the call takes."""
    BAD_RECURRENCE = "BAD_RECURRENCE"
    """A repeat rule could not be read, or does not fit the event."""
    BAD_REQUEST = "BAD_REQUEST"
    """An app's frame is not a request of its protocol."""
    BAD_START = "BAD_START"
    """An event's start or end could not be read, or the end is before the start."""
    BAD_URL = "BAD_URL"
    """A task's `url` is not an http or https address."""
    BAD_ZONE = "BAD_ZONE"
    """A time zone is not an IANA name."""
    EMPTY_PLAN = "EMPTY_PLAN"
    """The call holds no task, event or operation."""
    LIST_NAME_EMPTY = "LIST_NAME_EMPTY"
    """A list was to be created under an empty name."""
    METHOD_NOT_FOUND = "METHOD_NOT_FOUND"
    """An app called a method that duebook does not have."""
    NAME_EMPTY = "NAME_EMPTY"
    """A list was to be left with no name."""
    REPEAT_NEEDS_DATE = "REPEAT_NEEDS_DATE"
    """A task would repeat with no due date or start to count from."""
    START_AFTER_DUE = "START_AFTER_DUE"
    """A task would start after it is due."""
    TEXT_EMPTY = "TEXT_EMPTY"
    """A task or a note was to be left with no text."""
    TITLE_EMPTY = "TITLE_EMPTY"
    """An event was to be left with no title."""
    TOO_LONG = "TOO_LONG"
    """A text, request or file is over its limit."""
    TOO_MANY = "TOO_MANY"
    """There are more items than the limit allows."""
    VALIDATION = "VALIDATION"
    """A checklist item lacks a field, or has a wrong value."""

    # Something that was named is not there
    APP_NOT_FOUND = "APP_NOT_FOUND"
    """No app has that id."""
    CALENDAR_NOT_FOUND = "CALENDAR_NOT_FOUND"
    """No calendar has that name."""
    EVENT_NOT_FOUND = "EVENT_NOT_FOUND"
    """No event has that id, or it has no such occurrence."""
    LIST_NOT_FOUND = "LIST_NOT_FOUND"
    """No list has that name, or several have."""
    NOT_FOUND = "NOT_FOUND"
    """No route, reminder or conversation has that name."""
    NO_SUCH_LABEL = "NO_SUCH_LABEL"
    """A filter names a tag or an assignee that no task has."""
    PROJECT_NOT_FOUND = "PROJECT_NOT_FOUND"
    """No project has that name or folder."""
    TASK_NOT_FOUND = "TASK_NOT_FOUND"
    """The caller sees no task with that id."""
    TOKEN_NOT_FOUND = "TOKEN_NOT_FOUND"
    """No token has that name."""

    # The state of the book
    BLOCKED = "BLOCKED"
    """The task still waits for another task, an earlier step or its start, or is someone else's."""
    CONFLICT = "CONFLICT"
    """Someone else has changed the field, or the agent's task, since the caller read it."""
    HAS_CHECKLIST = "HAS_CHECKLIST"
    """The caller cannot resume a checklist while it has one of its own."""
    HELD = "HELD"
    """Another agent holds the task, or the session is still at work."""
    LIST_IS_BUILTIN = "LIST_IS_BUILTIN"
    """A built-in list cannot be removed."""
    LIST_NOT_EMPTY = "LIST_NOT_EMPTY"
    """The list still holds open or done tasks."""
    LOOP = "LOOP"
    """Tasks would wait for each other in a loop."""
    NAME_TAKEN = "NAME_TAKEN"
    """Another list, project, calendar or token has that name."""
    NOTHING_TO_RESUME = "NOTHING_TO_RESUME"
    """The session has no checklist or claim to take over."""
    NOTHING_TO_UNDO = "NOTHING_TO_UNDO"
    """The revision does not exist, is undone already, or is not the caller's to undo."""
    NOT_OPEN = "NOT_OPEN"
    """The task is done or archived."""
    NO_CHANGE = "NO_CHANGE"
    """It is already as asked. In a batch, this is no failure."""
    READ_ONLY = "READ_ONLY"
    """The event, or the calendar, can be changed only where it comes from."""
    REMOVES_MANY = "REMOVES_MANY"
    """An import would remove over ten records and a third of its source's without a yes."""
    UNDO_CONFLICT = "UNDO_CONFLICT"
    """Undoing the revision would destroy later work."""
    WIDENS_GRANT = "WIDENS_GRANT"
    """A merge would show a token or an app more than it sees, and the owner has not agreed."""
    WRONG_STATE = "WRONG_STATE"
    """The task waits for a person, or has no question to answer or no work to review."""

    # Access
    FORBIDDEN = "FORBIDDEN"
    """The request's host or origin is not allowed, or the system denied an action."""
    SCOPE_DENIED = "SCOPE_DENIED"
    """The token or app lacks a scope, or the command is the owner's alone."""
    UNAUTHORIZED = "UNAUTHORIZED"
    """The token or sign-in link is missing, used up or revoked."""

    # The database and the server
    BAD_SETTING = "BAD_SETTING"
    """A flag, variable or key of config.toml has a wrong value."""
    FAULT = "FAULT"
    """duebook had an internal error."""
    FOREIGN_DATABASE = "FOREIGN_DATABASE"
    """The database is not a duebook book."""
    NEWER_BOOK = "NEWER_BOOK"
    """A newer duebook wrote the book."""
    NOT_STARTED = "NOT_STARTED"
    """A server that was started stopped at once."""
    OUTCOME_UNKNOWN = "OUTCOME_UNKNOWN"
    """Memory ran out, or the connection was lost in the commit. A write may or may not be saved."""
    PORT_TAKEN = "PORT_TAKEN"
    """Another program listens on the port."""
    STORAGE = "STORAGE"
    """The database is busy, away, full or damaged."""

    # Files and conversations
    BAD_FILE = "BAD_FILE"
    """A file could not be read or written."""
    CANCELLED = "CANCELLED"
    """The caller went away before its request was finished, or did not answer yes."""
    MODEL_FAILED = "MODEL_FAILED"
    """The model gave no usable draft."""
    NO_CONVERSATION = "NO_CONVERSATION"
    """No conversation was found."""
    NO_TERMINAL = "NO_TERMINAL"
    """A review, or asking for a password, needs a terminal."""
    NOT_A_TASK_LIST = "NOT_A_TASK_LIST"
    """A file to import reads as a conversation or a document."""
    UNKNOWN_FORMAT = "UNKNOWN_FORMAT"
    """A file's format was not recognised."""
    WHICH_CONVERSATION = "WHICH_CONVERSATION"
    """The file holds several conversations, and none was chosen."""

    # Running a client
    CLIENT_FAILED = "CLIENT_FAILED"
    """The client ended with an error of its own."""
    CLIENT_MISSING = "CLIENT_MISSING"
    """The client's program is not on the PATH."""
    CLIENT_OVER_LIMIT = "CLIENT_OVER_LIMIT"
    """The client's account is over its usage or rate limit."""
    CLIENT_SIGNED_OUT = "CLIENT_SIGNED_OUT"
    """The client is not signed in, or its key was refused."""
    CLIENT_SILENT = "CLIENT_SILENT"
    """The client gave no answer within the time limit."""

    # Sharing through git
    GIT_FAILED = "GIT_FAILED"
    """Git is missing, could not reach the remote, or had its push refused."""
    NO_REMOTE = "NO_REMOTE"
    """There is no remote to share through, or the clone that named it is gone."""
    REMOTE_CHANGED = "REMOTE_CHANGED"
    """The remote leads to another repository than the one that the person agreed to."""
    REMOTE_TAKEN = "REMOTE_TAKEN"
    """Another project of the book is shared through that repository."""

    # Calendars and other servers
    BAD_ADDRESS = "BAD_ADDRESS"
    """A server's address cannot be read, or is plain http beyond loopback."""
    NO_REPLY = "NO_REPLY"
    """A server could not be reached, timed out, or answered with an error."""
    NOT_A_CALENDAR = "NOT_A_CALENDAR"
    """The address gives something other than a whole calendar, such as a login page."""
    REDIRECTED = "REDIRECTED"
    """A server would have a password or a private address sent to another host."""
    WHICH_CALENDAR = "WHICH_CALENDAR"
    """The account has several calendars, and none has the name that was given."""
    WRONG_PASSWORD = "WRONG_PASSWORD"
    """A calendar's server refused the user name or the password."""

    # Running agents
    CHECK_FAILED = "CHECK_FAILED"
    """The set-up command or the check fails before any agent has changed anything."""

    # Connecting a client
    BAD_CONFIG = "BAD_CONFIG"
    """A client's settings file cannot be read or changed safely."""
    NO_ANSWER = "NO_ANSWER"
    """The command in a client's settings did not answer."""
    NO_HTTP = "NO_HTTP"
    """The client has no settings file for one repository."""
    NO_REPOSITORY = "NO_REPOSITORY"
    """The command has to be run inside a git repository."""
    NO_TOKEN = "NO_TOKEN"
    """The variable that holds a client's token is not set."""
    OTHER_BOOK = "OTHER_BOOK"
    """A client is connected to another book."""


class Refusal(Exception):
    """A request that was not carried out, with a sentence that names the cause and the way out.

    `code` and `details` are for programs; `str(refusal)` is for people and models.
    """

    def __init__(self, code: Code, message: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.details = details


def describe_refusal(refusal: Refusal) -> dict[str, object]:
    """As the board is given it."""
    return {"code": refusal.code, "message": str(refusal), "details": refusal.details}


class UnknownOutcome(Refusal):
    """The database went away during a commit, so the write may or may not have been saved."""
