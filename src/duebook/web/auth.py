"""Authenticates requests, and runs their commands on worker threads."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from hmac import compare_digest

from starlette.requests import HTTPConnection

from duebook.book.auth.tokens import OWNERS_TOKEN, GetToken, Issued, SignIn, Token, bearer
from duebook.book.book import READERS, Book
from duebook.book.core.command import Command, T
from duebook.common.caller import DEFAULT_LEASE, SERVER, STRANGER, Caller
from duebook.common.dates import zone_or_none
from duebook.settings import Settings

GATHER_SECONDS = 0.03


class Auth:
    def __init__(self, book: Book, settings: Settings) -> None:
        self.book = book
        self.settings = settings
        self.is_proxied = bool(settings.url)
        self._owners_secret = settings.token.encode()
        self._lease = settings.lease(DEFAULT_LEASE)
        # Threads of its own, so that live updates do not queue behind agents that wait to write.
        self._threads = ThreadPoolExecutor(READERS)
        self._gathering: dict[str, asyncio.Task[Token]] = {}

    async def run(self, command: Command[T], caller: Caller = SERVER) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self.book.run, command, caller)

    async def token(self, request: HTTPConnection) -> Token:
        """Look up a request's token. Nothing is cached, so a revocation applies at once."""
        return await self.find_token(bearer(request.headers))

    async def caller(self, request: HTTPConnection, will_queue: bool = False) -> Caller:
        """`will_queue` says that the call has to wait for others anyway."""
        token = await (self._token_in_company(request) if will_queue else self.token(request))
        return Caller(
            client="board",
            who=token.who,
            grant=token.grant,
            remote=True,
            lease=self._lease,
            zone=zone_or_none(request.headers.get("duebook-zone", "")),
        )

    async def _token_in_company(self, request: HTTPConnection) -> Token:
        """Requests with one token share a lookup, which begins after the last of them has come."""
        secret = bearer(request.headers)

        async def gather_and_find() -> Token:
            await asyncio.sleep(GATHER_SECONDS)
            del self._gathering[secret]
            return await self.find_token(secret)

        if secret not in self._gathering:
            self._gathering[secret] = asyncio.create_task(gather_and_find())
        return await asyncio.shield(self._gathering[secret])

    async def sign_in(self, secret: str) -> Issued:
        return await self.run(SignIn(await self.find_token(secret, "code")), STRANGER)

    async def find_token(self, secret: str, other_kind: str = "browser") -> Token:
        if compare_digest(secret.strip().encode(), self._owners_secret):
            return OWNERS_TOKEN
        return (await self.run(GetToken(secret.strip(), ("token", other_kind)), STRANGER)).token
