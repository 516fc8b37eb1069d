"""The secrets that open a served book: tokens, one-time sign-in codes and signed-in browsers."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256
from secrets import token_urlsafe

from msgspec import Struct, structs

from duebook.book.core.command import ANYONE, Command, Result, Write
from duebook.book.core.records import Record
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Transaction
from duebook.common.caller import OWNER, SCOPES, TODO_READ, TODO_WRITE, Grant, read_scopes
from duebook.common.errors import Code, Refusal
from duebook.common.text import name_key, one_line, quote

CODE_MINUTES = 15
NAME_LIMIT = 60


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


def bearer(headers: Mapping[str, str]) -> str:
    """The secret that a request came with, or nothing."""
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret if scheme.lower() == "bearer" else ""


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


class Issued(Result):
    token: str
    """The secret itself, which cannot be read again."""


def _issue(tx: Transaction, like: Token, kind: str) -> Issued:
    secret = f"duebook_{token_urlsafe(32)}"
    token = structs.replace(
        like, id=tx.new_id(Token), digest=_digest(secret), kind=kind, created_at=tx.now
    )
    table_of(Token).insert(tx.db, [token])
    return Issued(secret)


def _unknown() -> Refusal:
    return Refusal(
        Code.UNAUTHORIZED,
        "The token or link is missing, used up or revoked. Run `duebook open` to sign in, or send "
        "a token as `Authorization: Bearer TOKEN`.",
    )


class Found(Result):
    token: Token


class GetToken(Command[Found]):
    access = ANYONE  # only the server sends it

    secret: str
    kinds: tuple[str, str]

    def apply(self, tx: Transaction) -> Found:
        token = tx.first(Token, "digest = ? AND kind IN (?, ?)", _digest(self.secret), *self.kinds)
        if not token or (token.kind == "code" and token.created_at < _oldest_code(tx)):
            raise _unknown()
        return Found(token)


def _oldest_code(tx: Transaction) -> int:
    return tx.now - CODE_MINUTES * 60_000


class MakeCode(Write[Issued]):
    """A code that signs the owner in, once and soon."""

    def apply(self, tx: Transaction) -> Issued:
        tx.db.run("DELETE FROM tokens WHERE kind = 'code' AND created_at < ?", _oldest_code(tx))
        return _issue(tx, OWNERS_TOKEN, "code")


class SignIn(Write[Issued]):
    """Trade a code or a token for a browser's own token, with the same rights."""

    access = ANYONE  # only the server sends it

    token: Token

    def apply(self, tx: Transaction) -> Issued:
        if self.token != OWNERS_TOKEN and not tx.get(Token, self.token.id):
            raise _unknown()  # used or revoked since it was found
        tx.db.run("DELETE FROM tokens WHERE kind = 'code' AND id = ?", self.token.id)
        return _issue(tx, self.token, "browser")


class SignOut(Write[Result]):
    access = ANYONE  # only the server sends it

    token: Token

    def apply(self, tx: Transaction) -> Result:
        tx.db.run("DELETE FROM tokens WHERE kind = 'browser' AND id = ?", self.token.id)
        return Result()


class TokenInfo(Struct):
    name: str
    scopes: list[str]
    project: str | None
    personal: bool
    created_at: datetime
    browsers: int
    """How many are signed in with it."""


class Tokens(Result):
    tokens: list[TokenInfo]
    owners_browsers: int


class ListTokens(Command[Tokens]):
    def apply(self, tx: Transaction) -> Tokens:
        browsers = Counter(it.who for it in tx.find(Token, "kind = 'browser'"))
        shown = [
            TokenInfo(
                it.who,
                it.scopes,
                tx.visible.project_name(it.project_id),
                it.personal,
                tx.local(it.created_at),
                browsers[it.who],
            )
            for it in tx.find(Token, "kind = 'token' ORDER BY id")
        ]
        return Tokens(shown, browsers[OWNER])


def _held_by(tx: Transaction, name: str) -> list[Token]:
    return [it for it in tx.find(Token) if name_key(it.who) == name_key(name)]


class AddToken(Write[Issued]):
    name: str
    scopes: list[str] = []
    """By default, all that apply."""
    only: str | None = None
    """The one project, which is created if it is new."""
    personal: bool = False
    """Opens the owner's own lists, and the agenda."""

    def apply(self, tx: Transaction) -> Issued:
        name = one_line(self.name)
        if not 0 < len(name) <= NAME_LIMIT:
            raise Refusal(Code.BAD_ARGUMENT, f"A token's name has 1 to {NAME_LIMIT} characters.")
        if name_key(name) == OWNER or _held_by(tx, name):
            raise Refusal(
                Code.NAME_TAKEN,
                f"The name {quote(name)} is taken. Pick another, or revoke it first.",
            )
        allowed = SCOPES if self.personal else (TODO_READ, TODO_WRITE)
        scopes = [it for it in allowed if it in (read_scopes(self.scopes) or SCOPES)]
        project_id = None if self.only is None else self._project(tx, one_line(self.only))
        like = Token(0, who=name, scopes=scopes, project_id=project_id, personal=self.personal)
        return _issue(tx, like, "token")

    @staticmethod
    def _project(tx: Transaction, name: str) -> int:
        projects = tx.visible.projects
        project = (name and projects.chosen(name, may_create=True)) or projects.require(name)
        return projects.stored_id(project)


class RevokeToken(Write[Result]):
    """With it go the browsers that it signed in. The name `owner` stands for the owner's."""

    name: str

    def apply(self, tx: Transaction) -> Result:
        if not (held := _held_by(tx, self.name)):
            raise Refusal(
                Code.TOKEN_NOT_FOUND,
                f"No token is called {quote(self.name)}. See the list of tokens.",
            )
        table_of(Token).delete(tx.db, held)
        return Result()
