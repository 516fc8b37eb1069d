import asyncio

from starlette.requests import HTTPConnection

from duebook.book.auth.tokens import AddToken, RevokeToken
from duebook.book.book import Book
from duebook.common.errors import Code
from duebook.settings import Settings
from duebook.web.auth import Auth


def test_queued_calls_share_a_lookup_and_none_outlasts_a_revocation(laptop, monkeypatch):
    monkeypatch.setenv("DUEBOOK_HOME", str(laptop.home))
    owner, lookups = laptop.open(), []
    secrets = {name: owner.call(AddToken, name=name).token for name in ("ann", "bob")}

    class SlowToAnswer(Auth):
        async def find_token(self, secret, other_kind="browser"):
            lookups.append(secret)
            token = await super().find_token(secret, other_kind)
            found.put_nowait(token)
            await answered.wait()
            return token

    def ask(name):
        headers = [(b"authorization", f"Bearer {secrets[name]}".encode())]
        request = HTTPConnection({"type": "http", "headers": headers})
        return asyncio.create_task(auth.caller(request, will_queue=True))

    async def play():
        early = [ask(name) for name in ("ann", "bob", "ann", "ann")]
        await found.get()
        await found.get()
        owner.call(RevokeToken, name="ann")
        late = ask("ann")
        await asyncio.sleep(0)
        answered.set()
        return await asyncio.gather(*early, late, return_exceptions=True)

    found, answered = asyncio.Queue(), asyncio.Event()
    with Book(laptop.address) as book:
        auth = SlowToAnswer(book, Settings())
        *early, late = asyncio.run(play())
    assert [caller.who for caller in early] == ["ann", "bob", "ann", "ann"]
    assert late.code == Code.UNAUTHORIZED
    assert len(lookups) == 3
