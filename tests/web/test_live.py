from tests.support.server import Server, until


def test_a_write_by_another_process_is_announced(machine):
    server = Server(machine)
    events = server.live()
    assert until(events, "revision") == {"revision": 0}
    machine.run("add", "Water the plants")
    assert until(events, "revision") == {"revision": 1}
    server.agent().call("backlog_add", tasks=["Feed the cat"])
    assert until(events, "revision") == {"revision": 2}
    token = server.call("sign-in", code=server.link.partition("=")[2])["token"]
    assert [task["id"] for task in server.call("tasks", token)["tasks"]] == ["t1", "t2"]
