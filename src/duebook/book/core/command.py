"""What all commands and their results have in common."""

from collections.abc import Collection, Sequence
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from msgspec import Struct, structs

from duebook.book.core.transaction import Transaction
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote

BATCH_LIMIT = 200
WORDLESS_DETAILS = ("field", "limit", "count")

Access = tuple[tuple[str, ...], ...]
"""Who may run a command: sets of scopes, of which any one is enough."""
OWNER_ONLY: Access = ()
ANYONE: Access = ((),)


def needs(*scopes: str) -> Access:
    """Access for a caller with all of these scopes. Add two with `+` for either of them."""
    return (scopes,)


class Notice(Struct):
    """One sentence of a result's `notice`, for a door that words it in another language."""

    code: Literal["REGROUPED", "SERVER_NEEDED", "UNDONE_SINCE"]
    """Tasks were moved to keep each step in one piece; a reminder rings only while a server runs;
    the first call with this `request_id` has been undone."""


class News(Struct):
    """What someone else did, in one revision, to a task that the caller holds or has handed in."""

    task: str
    revision: int
    author: str
    change: str
    """What they did, such as `edited it and noted`."""
    values: list[tuple[str, str]] = []
    """The stored texts that go with it, each after its name. An empty one was cleared."""
    advice: str = ""
    stop: bool = False
    """The task is not the caller's any more."""
    minor: bool = False
    """It changes where or how the task is shown, and not the work."""


class Result(Struct, kw_only=True):
    project: str | None = None
    """The project that the caller was in."""
    revision: int | None = None
    """The revision that was written, if any."""
    new_session: str | None = None
    """The handle given to a caller that needed a session and had none."""
    request_id_reused: bool = False
    """This is the answer to an earlier, different request with the same `request_id`."""
    undone_by: int | None = None
    """In the answer to a repeated `request_id`: the revision that has undone the first call."""
    notice: str | None = None
    """Something that the person should know, whatever the command was."""
    notices: list[Notice] = []
    news: list[News] = []
    """For an agent: what others have done to its tasks. Each piece is given once."""

    def without_words(self) -> Self:
        """The answer as it is kept for retries, where a permanent delete would not reach it."""
        return self


T = TypeVar("T", bound=Result)


class Command(Struct, Generic[T], kw_only=True):
    """One request. `Book.run` applies it in one transaction."""

    example: ClassVar[str] = "{}"
    """Valid arguments, for the refusal of unreadable ones."""
    access: ClassVar[Access] = OWNER_ONLY
    renews_session: ClassVar[bool] = True
    """Count the call as a sign of life of the caller's session."""
    in_books_zone: ClassVar[bool] = False
    """Use the book's time zone, not the caller's, so that a reminder rings at one instant."""

    project: str | None = None

    def writes(self) -> bool:
        return False

    def session_name(self) -> str | None:
        """The session that the call names, in place of the caller's own."""
        return None

    def retry_id(self) -> str | None:
        """The call's `request_id`. A second call with it gets the first one's answer."""
        return None

    def answer_again(self, tx: Transaction, first: T) -> T:
        """The answer to a repeated `request_id`, given what was kept of the first."""
        return first

    def operations(self) -> Sequence["Op"]:
        """The operations, if it is a batch."""
        return ()

    def compares_stored_values(self) -> bool:
        """Whether its outcome would confirm a guess at what is stored."""
        return any(op.compares_stored_values() for op in self.operations())

    def apply(self, tx: Transaction) -> T:
        raise NotImplementedError


class Write(Command[T]):
    def writes(self) -> bool:
        return True


class Retryable(Write[T], kw_only=True):
    """A write that is safe to send again. A result that quotes tasks defines `without_words`."""

    request_id: str | None = None

    def retry_id(self) -> str | None:
        return self.request_id


class Outcome(Struct, kw_only=True):
    """How one operation of a batch went."""

    op: str = ""
    ok: bool = True
    message: str
    """What happened, as a sentence."""
    id: str | None = None
    subject: str | None = None
    """The text of the task, event or list that the sentence names."""
    code: Code | None = None
    details: dict[str, Any] = {}

    def shortened(self, characters: int) -> str:
        """The sentence, with its subject cut to this length."""
        if self.subject is None:
            return self.message
        return self.message.replace(quote_subject(self.subject), quote(self.subject, characters), 1)

    def without_words(self) -> "Outcome":
        verdict = "applied" if self.ok else f"refused ({self.code})"
        message = (
            f"{self.op} was {verdict} for {self.id}" if self.id else f"{self.op} was {verdict}"
        )
        details = {name: self.details[name] for name in WORDLESS_DETAILS if name in self.details}
        return structs.replace(self, message=message, subject=None, details=details)


def quote_subject(text: str) -> str:
    """An outcome's subject, as its message must spell it for `Outcome.shortened` to find it."""
    return quote(text, 300)


class Op(Struct, tag_field="op"):
    """One operation of a batch. It refuses before it writes, so the others can go on."""

    @property
    def op(self) -> str:
        return str(self.__struct_config__.tag)

    def compares_stored_values(self) -> bool:
        """Whether its outcome would confirm a guess at what is stored."""
        return False

    def apply(self, tx: Transaction) -> Outcome:
        raise NotImplementedError


class UnreadableOp(Op):
    """Stands in a batch for an operation that could not be decoded."""

    name: str
    code: Code
    message: str

    @property
    def op(self) -> str:
        return self.name

    def apply(self, tx: Transaction) -> Outcome:
        raise Refusal(self.code, self.message)


class Batch(Result):
    outcomes: list[Outcome]

    def without_words(self) -> Self:
        return structs.replace(self, outcomes=[each.without_words() for each in self.outcomes])

    @property
    def applied(self) -> int:
        return sum(outcome.ok for outcome in self.outcomes)

    @property
    def refused(self) -> int:
        """Asking for what is already so is no failure."""
        return sum(not outcome.ok and outcome.code != Code.NO_CHANGE for outcome in self.outcomes)


def check_size(items: Collection[object], what: str, limit: int = BATCH_LIMIT) -> None:
    if len(items) > limit:
        raise Refusal(
            Code.TOO_MANY,
            f"{len(items):,} {what} were given, and the limit is {limit:,} a call. "
            "Send them in several calls.",
            count=len(items),
            limit=limit,
        )
