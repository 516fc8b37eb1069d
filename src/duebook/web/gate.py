"""From a secret to a caller, and from the event loop to the book."""

from hmac import compare_digest

from anyio import CapacityLimiter, to_thread
from starlette.requests import HTTPConnection

from duebook.book.book import READERS, Book
from duebook.book.caller import DEFAULT_LEASE, Caller
from duebook.book.command import Command, T
from duebook.book.errors import Refusal
from duebook.book.tokens import OWNERS_TOKEN, FindToken, Issued, SignIn, Token
from duebook.settings import Settings

SERVER = Caller(client="duebook serve")


class Gate:
    def __init__(self, book: Book, settings: Settings) -> None:
        self.book = book
        self.is_proxied = bool(settings.url)
        self._owners_secret = settings.token.encode()
        self._lease = settings.lease(DEFAULT_LEASE)
        # Threads of its own, so that live updates do not queue behind agents that wait to write.
        self._threads = CapacityLimiter(READERS)

    async def run(self, command: Command[T], caller: Caller = SERVER) -> T:
        return await to_thread.run_sync(self.book.run, command, caller, limiter=self._threads)

    async def token(self, request: HTTPConnection) -> Token:
        """Looked up for each request, so that a revocation holds at once on every server."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        return await self.find(secret if scheme.lower() == "bearer" else "")

    async def caller(self, request: HTTPConnection) -> Caller:
        token = await self.token(request)
        return Caller(
            client="board", who=token.who, grant=token.grant, remote=True, lease=self._lease
        )

    async def sign_in(self, secret: str) -> Issued:
        return await self.run(SignIn(await self.find(secret, "code")))

    async def find(self, secret: str, other_kind: str = "browser") -> Token:
        if compare_digest(secret.strip().encode(), self._owners_secret):
            return OWNERS_TOKEN
        try:
            return (await self.run(FindToken(secret.strip(), ("token", other_kind)))).token
        except Refusal as refusal:
            if refusal.code == "UNAUTHORIZED":
                raise
            # The cause names the database, and this may be anyone.
            raise Refusal("STORAGE", "The book cannot be read just now. Try again.") from None
