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


class Auth:
    def __init__(self, book: Book, settings: Settings) -> None:
        self.book = book
        self.settings = settings
        self.is_proxied = bool(settings.url)
        self._owners_secret = settings.token.encode()
        self._lease = settings.lease(DEFAULT_LEASE)
        # Threads of its own, so that live updates do not queue behind agents that wait to write.
        self._threads = ThreadPoolExecutor(READERS)

    async def run(self, command: Command[T], caller: Caller = SERVER) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, self.book.run, command, caller)

    async def token(self, request: HTTPConnection) -> Token:
        """Look up a request's token. Nothing is cached, so a revocation applies at once."""
        return await self.find_token(bearer(request.headers))

    async def caller(self, request: HTTPConnection) -> Caller:
        token = await self.token(request)
        return Caller(
            client="board",
            who=token.who,
            grant=token.grant,
            remote=True,
            lease=self._lease,
            zone=zone_or_none(request.headers.get("duebook-zone", "")),
        )

    async def sign_in(self, secret: str) -> Issued:
        return await self.run(SignIn(await self.find_token(secret, "code")), STRANGER)

    async def find_token(self, secret: str, other_kind: str = "browser") -> Token:
        if compare_digest(secret.strip().encode(), self._owners_secret):
            return OWNERS_TOKEN
        return (await self.run(GetToken(secret.strip(), ("token", other_kind)), STRANGER)).token
