import asyncio
from functools import partial

from anyio.from_thread import start_blocking_portal

from tests.support.machine import Machine


async def relay(port, cut, from_client, to_client):
    """Pass everything on to PostgreSQL, but hang up instead of confirming the next commit."""
    from_server, to_server = await asyncio.open_connection("127.0.0.1", port)

    async def copy(source, target):
        while data := await source.read(65536):
            if target is to_client and b"COMMIT" in data and cut:
                cut.clear()
                break
            target.write(data)
        target.close()

    await asyncio.gather(copy(from_client, to_server), copy(from_server, to_client))


def test_a_commit_whose_answer_is_lost_is_not_said_to_have_failed(tmp_path, postgres):
    cut = []
    with start_blocking_portal() as portal:
        between = portal.call(
            asyncio.start_server, partial(relay, postgres.port, cut), "127.0.0.1", 0
        )
        port = between.sockets[0].getsockname()[1]
        address = postgres.new_book().replace(f":{postgres.port}/", f":{port}/")
        with Machine(tmp_path, address) as machine:
            agent = machine.agent()
            agent.call("backlog_list")
            cut.append(True)
            reply = agent.refused("backlog_add", tasks=["One"], request_id="a")
            assert "may or may not have been saved" in reply
            assert "Nothing was written" not in reply
            assert "Ids: t1." in agent.call("backlog_add", tasks=["One"], request_id="a")
            assert len(machine.json("list")) == 1
        portal.call(between.close)
