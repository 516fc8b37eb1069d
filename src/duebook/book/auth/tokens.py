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
    """`token`, `code` (for one sign-in), or `browser` (a signed-in browser's own token)."""
    who: str = OWNER
    created_at: int = 0
    scopes: list[str] = []
    project_id: int | None = None
    personal: bool = False

    @property
    def grant(self) -> Grant | None:
        if self.who == OWNER:
            return None
        return Grant(self.scopes, self.project_id, self.personal, token=self.digest)


OWNERS_TOKEN = Token(0)
"""Stands for the token in the settings, which the book does not keep."""


def bearer(headers: Mapping[str, str]) -> str:
    """The secret that a request came with, or an empty string."""
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret if scheme.lower() == "bearer" else ""


def _digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


class Issued(Result):
    token: str
    """The secret itself, which cannot be read again."""


def _issue(tx: Transaction, template: Token, kind: str) -> Issued:
    """Store a new secret with the name and rights of `template`."""
    secret = f"duebook_{token_urlsafe(32)}"
    token = structs.replace(
        template, id=tx.new_id(Token), digest=_digest(secret), kind=kind, created_at=tx.now
    )
    table_of(Token).insert(tx.db, [token])
    return Issued(secret)


def _unauthorized() -> Refusal:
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
        if not token or (token.kind == "code" and _has_expired(tx, token)):
            raise _unauthorized()
        return Found(token)


def _has_expired(tx: Transaction, code: Token) -> bool:
    """A sign-in code that was made while the clock was ahead has expired too."""
    return abs(tx.now - code.created_at) > CODE_MINUTES * 60_000


class MakeCode(Write[Issued]):
    """Make a one-time code that signs the owner in. It expires after `CODE_MINUTES`."""

    def apply(self, tx: Transaction) -> Issued:
        codes = tx.find(Token, "kind = 'code'")
        table_of(Token).delete(tx.db, [code for code in codes if _has_expired(tx, code)])
        return _issue(tx, OWNERS_TOKEN, "code")


class SignIn(Write[Issued]):
    """Trade a code or a token for a browser's own token, with the same rights."""

    access = ANYONE  # only the server sends it

    token: Token

    def apply(self, tx: Transaction) -> Issued:
        # Since it was found, it may have been used or revoked, or its project renumbered.
        is_owners = self.token == OWNERS_TOKEN
        token = OWNERS_TOKEN if is_owners else tx.first(Token, "digest = ?", self.token.digest)
        if token is None:
            raise _unauthorized()
        tx.db.run("DELETE FROM tokens WHERE kind = 'code' AND id = ?", token.id)
        return _issue(tx, token, "browser")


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
        browsers = Counter(token.who for token in tx.find(Token, "kind = 'browser'"))
        tokens = [
            TokenInfo(
                name=token.who,
                scopes=token.scopes,
                project=tx.visible.project_name(token.project_id),
                personal=token.personal,
                created_at=tx.local(token.created_at),
                browsers=browsers[token.who],
            )
            for token in tx.find(Token, "kind = 'token' ORDER BY id")
        ]
        return Tokens(tokens, browsers[OWNER])


def _tokens_named(tx: Transaction, name: str) -> list[Token]:
    """The token with this name, and those of the browsers that it signed in."""
    return [token for token in tx.find(Token) if name_key(token.who) == name_key(name)]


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
        if name_key(name) == OWNER or _tokens_named(tx, name):
            raise Refusal(
                Code.NAME_TAKEN,
                f"The name {quote(name)} is taken. Pick another, or revoke it first.",
            )
        allowed = SCOPES if self.personal else (TODO_READ, TODO_WRITE)
        wanted = read_scopes(self.scopes) or SCOPES
        scopes = [scope for scope in allowed if scope in wanted]
        if not scopes:
            raise Refusal(
                Code.BAD_ARGUMENT,
                "That token could do nothing: the agenda's scopes need --personal. Add it.",
            )
        project_id = None if self.only is None else self._project_id(tx, one_line(self.only))
        template = Token(0, who=name, scopes=scopes, project_id=project_id, personal=self.personal)
        return _issue(tx, template, "token")

    @staticmethod
    def _project_id(tx: Transaction, name: str) -> int:
        projects = tx.visible.projects
        project = projects.chosen(name, may_create=True) if name else None
        # An empty name or `none` chooses no project, which `require` refuses.
        return projects.stored_id(project or projects.require(name))


class RevokeToken(Write[Result]):
    """Delete a token and sign out its browsers. The name `owner` signs out the owner's."""

    name: str

    def apply(self, tx: Transaction) -> Result:
        tokens = _tokens_named(tx, self.name)
        if not tokens:
            raise Refusal(
                Code.TOKEN_NOT_FOUND,
                f"No token is called {quote(self.name)}. See the list of tokens.",
            )
        table_of(Token).delete(tx.db, tokens)
        return Result()
