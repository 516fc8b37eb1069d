"""The secrets that open a served book: tokens, one-time sign-in codes and signed-in browsers."""

from hashlib import sha256
from secrets import token_urlsafe

from msgspec import structs

from duebook.book.caller import OWNER, Grant
from duebook.book.command import Command, Result, Write
from duebook.book.errors import Refusal
from duebook.book.records import Record
from duebook.book.tables import table_of
from duebook.book.work import Work

CODE_MINUTES = 15


class Token(Record, frozen=True):
    table = "tokens"
    noun = "token"

    digest: str = ""
    kind: str = "token"
    """`token`, or a one-time `code`, or the token that a `browser` got for one of those."""
    who: str = OWNER
    created_at: int = 0
    scopes: list[str] = []
    project_id: int | None = None
    personal: bool = False

    @property
    def grant(self) -> Grant | None:
        return None if self.who == OWNER else Grant(self.scopes, self.project_id, self.personal)


OWNERS_TOKEN = Token(0)
"""Stands for the token in the settings, which the book does not keep."""


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


class Issued(Result):
    token: str
    """The secret itself, which cannot be read again."""


def _issue(work: Work, like: Token, kind: str) -> Issued:
    secret = f"duebook_{token_urlsafe(32)}"
    token = structs.replace(
        like, id=work.new_id(Token), digest=_digest(secret), kind=kind, created_at=work.now
    )
    table_of(Token).insert(work.db, [token])
    return Issued(secret)


def _unknown() -> Refusal:
    return Refusal(
        "UNAUTHORIZED",
        "The token or link is missing, used up or revoked. Run `duebook open` to sign in, or send "
        "a token as `Authorization: Bearer TOKEN`.",
    )


class Found(Result):
    token: Token


class FindToken(Command[Found]):
    secret: str
    kinds: tuple[str, str]

    def apply(self, work: Work) -> Found:
        token = work.first(
            Token, "digest = ? AND kind IN (?, ?)", _digest(self.secret), *self.kinds
        )
        if not token or (token.kind == "code" and token.created_at < _oldest_code(work)):
            raise _unknown()
        return Found(token)


def _oldest_code(work: Work) -> int:
    return work.now - CODE_MINUTES * 60_000


class MakeCode(Write[Issued]):
    """A code that signs the owner in, once and soon."""

    def apply(self, work: Work) -> Issued:
        work.db.run("DELETE FROM tokens WHERE kind = 'code' AND created_at < ?", _oldest_code(work))
        return _issue(work, OWNERS_TOKEN, "code")


class SignIn(Write[Issued]):
    """Trade a code or a token for a browser's own token, with the same rights."""

    token: Token

    def apply(self, work: Work) -> Issued:
        if self.token != OWNERS_TOKEN and not work.get(Token, self.token.id):
            raise _unknown()  # used or revoked since it was found
        work.db.run("DELETE FROM tokens WHERE kind = 'code' AND id = ?", self.token.id)
        return _issue(work, self.token, "browser")


class SignOut(Write[Result]):
    token: Token

    def apply(self, work: Work) -> Result:
        work.db.run("DELETE FROM tokens WHERE kind = 'browser' AND id = ?", self.token.id)
        return Result()
